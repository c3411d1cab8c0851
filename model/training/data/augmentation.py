"""Changes to a sample that leave its motion as it was."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from model.network import MIDDLE, WINDOW
from model.training.data.sample import Sample


def augment(rng: np.random.Generator, sample: Sample) -> Sample:
    """Shuffle and invert the colours, add a camera's faults, and cut a whole window short."""
    frames = sample.frames
    if rng.random() < 0.2:
        defocus = rng.uniform(0.4, 1.1)
        frames = np.stack([cv2.GaussianBlur(frame, (0, 0), defocus) for frame in frames])
    colours = np.eye(4)[rng.permutation(3)]
    if rng.random() < 0.5:
        colours = (0, 0, 0, 255) - colours
    flicker = np.exp(rng.uniform(np.log(0.004), np.log(0.06))) if rng.random() < 0.3 else 0
    exposures = rng.normal(1, flicker, len(frames))
    frames = np.stack([cv2.transform(frame, gain * colours) for frame, gain in zip(frames, exposures, strict=True)])
    if rng.random() < 0.6:
        frames = _add_sensor_noise(rng, frames)
    return replace(sample, frames=frames[_shortened(rng)] if len(frames) == WINDOW else frames)


@cache
def _noise(size: int) -> np.ndarray:
    """One long draw of noise, whose slices cost far less than fresh draws."""
    return (32 * np.random.default_rng(0).standard_normal(2 * size, np.float32)).clip(-127, 127).astype(np.int8)


def _add_sensor_noise(rng: np.random.Generator, frames: np.ndarray) -> np.ndarray:
    """The same strength on every pixel of the clip: mostly slight, and up to an sd of 10 levels."""
    start, strength = rng.integers(frames.size), 0.4 + 10 * rng.random() ** 2
    noise = _noise(frames.size)[start : start + frames.size].reshape(len(frames), -1)
    noisy = cv2.addWeighted(frames.reshape(noise.shape), 1, noise, strength / 32, 0, dtype=cv2.CV_8U)
    return noisy.reshape(frames.shape)


def _shortened(rng: np.random.Generator) -> np.ndarray:
    """Now and then, the window as it is at a video's ends or around a lone pair of frames."""
    ends = np.array(
        [
            (0, WINDOW - 1),
            (MIDDLE, MIDDLE + 1),
            (rng.integers(MIDDLE - 3, MIDDLE + 1), WINDOW - 1),
            (0, rng.integers(MIDDLE + 1, MIDDLE + 5)),
            (rng.integers(MIDDLE + 1), rng.integers(MIDDLE + 1, WINDOW)),
        ]
    )
    return np.clip(np.arange(WINDOW), *ends[rng.choice(5, p=[0.84, 0.06, 0.035, 0.035, 0.03])])
