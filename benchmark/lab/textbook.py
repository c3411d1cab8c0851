"""Textbook stimuli with one right answer, which any model of motion should give."""

import cmath
import math

import numpy as np

from benchmark.adapters import Predict
from benchmark.evaluation.metrics import Correlations
from benchmark.lab.percepts import read
from generators import textures
from generators.stimuli.painter import StimulusSettings

WAVELENGTHS = (8, 12, 16, 24, 32, 48, 64)
SIDE, FRAMES = 256, 16


def _grey(contrast: np.ndarray) -> np.ndarray:
    return np.asarray((128.5 + 127 * contrast.clip(-1, 1)).astype(np.uint8)[..., None].repeat(3, axis=3))


def _velocity(rng: np.random.Generator, slowest: float, fastest: float) -> complex:
    return complex(rng.uniform(slowest, fastest) * np.exp(2j * np.pi * rng.random()))


def grating_errors(model: Predict, trials: int = 4) -> dict[int, float]:
    """The mean error of direction, in degrees, at the centre of a drifting grating in a round window, by wavelength.

    Windows are hard-edged and Gaussian in turn. A grating moves a twentieth to a sixth of a cycle a frame.
    """
    rng, (t, y, x) = np.random.default_rng(0), np.indices((FRAMES, SIDE, SIDE), sparse=True)
    place = (x - SIDE // 2) + 1j * (y - SIDE // 2)
    errors: dict[int, list[float]] = {wavelength: [] for wavelength in WAVELENGTHS}
    for wavelength, trial in ((wavelength, trial) for wavelength in WAVELENGTHS for trial in range(trials)):
        velocity, radius = _velocity(rng, wavelength / 20, min(6, wavelength / 6)), rng.uniform(64, 112)
        window = np.exp(-2 * np.abs(place / radius) ** 2) if trial % 2 else np.abs(place) < radius
        along = (place * np.conj(velocity)).real / abs(velocity) - abs(velocity) * t
        frames = _grey(rng.uniform(0.3, 1) * window * np.sin(2 * np.pi * (along / wavelength + rng.random())))
        turn = cmath.phase(read(model(frames), (SIDE // 2, SIDE // 2), 8) / velocity)
        errors[wavelength].append(abs(math.degrees(turn)))
    return {wavelength: float(np.mean(angles)) for wavelength, angles in errors.items()}


def seen(
    model: Predict, stimuli: str, variant: str, trials: int = 20, **parameters: float | None
) -> tuple[float, float]:
    """The share of trials seen within 45° of their direction, and the mean gain, at a lab stimulus's centre."""
    settings = StimulusSettings(stimuli=stimuli, split="test", parameters=parameters)
    ratios = np.array(
        [
            read(model(trial.variants[variant]()), trial.parameters["probe"], 16)
            / complex(*trial.parameters["velocity"])
            for trial in map(settings.draw, range(trials))
        ]
    )
    return float(np.mean(np.abs(ratios.imag) < ratios.real)), float(ratios.real.mean())


def quiet_window(model: Predict, trials: int = 20) -> float:
    """The correlation with the truth for a disc of still noise that travels over flickering noise."""
    rng, (t, y, x) = np.random.default_rng(0), np.indices((FRAMES, SIDE, SIDE), sparse=True)
    velocities, answers = [_velocity(rng, 2, 8) for _ in range(trials)], []
    for velocity in velocities:
        inside = np.abs((x - SIDE // 2) + 1j * (y - SIDE // 2) - (t - 7) * velocity) < rng.uniform(25, 50)
        noise = rng.uniform(-0.7, 0.7, (FRAMES + 1, SIDE // 2, SIDE // 2)).repeat(2, 1).repeat(2, 2)
        answers.append(read(model(_grey(np.where(inside, noise[0], noise[1:]))), (SIDE // 2, SIDE // 2)))
    reported, true = (np.array(vectors).view(float).reshape(-1, 2) for vectors in (answers, velocities))
    return float(Correlations(np.ones(trials), reported=reported, true=true)("reported", "true"))


def still(model: Predict, trials: int = 6) -> float:
    """The greatest mean speed, in pixels a frame, that is reported for a picture which does not move."""
    rng, photos = np.random.default_rng(0), textures.SPLIT_PHOTOS["test"]
    pictures = [textures.random_texture(rng, SIDE, photos) for _ in range(trials)] + [
        np.zeros((SIDE, SIDE, 3), np.uint8)
    ]
    return max(float(np.linalg.norm(model(np.stack([picture] * FRAMES)), axis=2).mean()) for picture in pictures)
