"""The seven second-order modulations.

A modulation draws its settings for one carrier, and returns a function that gives a frame's
modulated colours within the carrier's box. Intensities in comments run from 0 to 1.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from generators.stimuli.second_order import warps
from generators.stimuli.stimulus import Box, Layer
from generators.warping import remap

Effect = Callable[[np.ndarray, int, Box], np.ndarray]
"""From the unmodulated frame, its number and the box, to ``uint8`` RGB for that box."""


@dataclass(frozen=True)
class Carrier:
    """The moving region within which a modulation shows."""

    layer: Layer
    across: float
    """Its longer side, in pixels."""
    centres: np.ndarray
    """(x, y) in each frame."""
    depth: float = 1.0
    """The strength of the modulation; the benchmark's is 1."""


def match_mean(modulated: np.ndarray, original: np.ndarray) -> np.ndarray:
    """Restore each channel's mean, so that the carrier is no brighter or darker than its ground."""
    for _ in range(2):  # Clipping moves the mean again.
        modulated = np.clip(
            modulated + np.subtract(cv2.mean(original), cv2.mean(modulated))[:3].astype(np.float32), 0, 255
        )
    return np.asarray(modulated + 0.5).astype(np.uint8)


def noise(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """Fresh, slightly blurred colour noise on most samples."""
    deviation, grain, share = rng.uniform(0.75, 0.95), rng.uniform(1, 2), rng.uniform(0.7, 0.9)

    def effect(ground: np.ndarray, frame: int, box: Box) -> np.ndarray:
        shape = ground[box].shape
        sparse = rng.standard_normal(shape, np.float32) * (rng.random(shape, np.float32) < share)
        added = np.float32(255 * deviation) * cv2.GaussianBlur(sparse, (0, 0), grain)
        return match_mean(ground[box] + added, ground[box])

    return effect


def blur(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """The ground, out of focus."""
    sigma = rng.uniform(12, 14)

    def effect(ground: np.ndarray, frame: int, box: Box) -> np.ndarray:
        return match_mean(cv2.GaussianBlur(ground[box].astype(np.float32), (0, 0), sigma), ground[box])

    return effect


def _warp(carrier: Carrier, make_fields: Callable[[int, int], np.ndarray], peak: float) -> Effect:
    """Displace the ground by fields that live in a square which travels with the carrier."""
    side = int(1.2 * carrier.across)
    fields = make_fields(len(carrier.centres), side) * np.float32(peak * carrier.across)

    def effect(ground: np.ndarray, frame: int, box: Box) -> np.ndarray:
        rows, columns = (np.arange(edge.start, edge.stop, dtype=np.float32) for edge in box)
        pixels = np.dstack(np.meshgrid(columns, rows))
        within = pixels - (carrier.centres[frame] - (side - 1) / 2).astype(np.float32)
        shifts = remap(np.ascontiguousarray(fields[frame]), within)
        return remap(ground, pixels + shifts, cv2.BORDER_REFLECT)

    return effect


def water_wave(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """The ground seen through rippling water."""
    return _warp(carrier, lambda *shape: warps.ripples(rng, *shape), rng.uniform(0.25, 0.75))


def phase_shuffle(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """The value channel keeps its Fourier amplitudes, while its phases are stirred."""

    def effect(ground: np.ndarray, frame: int, box: Box) -> np.ndarray:
        colours = cv2.cvtColor(ground[box], cv2.COLOR_RGB2HSV_FULL).astype(np.float32)
        shape = colours.shape[:2]
        spectrum = np.fft.fft2(colours[..., 2] - colours[..., 2].mean())
        stir = cv2.GaussianBlur(rng.standard_normal((*shape, 2), np.float32), (0, 0), 2)
        y, x = np.indices(shape, np.float32) + np.moveaxis(stir, -1, 0) * (max(shape) / np.abs(stir).max())
        phases = remap(np.angle(spectrum).astype(np.float32), np.dstack([x, y]), cv2.BORDER_WRAP)
        shuffled = np.fft.ifft2(np.abs(spectrum) * np.exp(1j * phases)).real
        colours[..., 2] = np.clip(colours[..., 2].mean() + shuffled, 0, 255)
        return match_mean(cv2.cvtColor(colours.astype(np.uint8), cv2.COLOR_HSV2RGB_FULL), ground[box])

    return effect


def pixel_shuffle(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """The ground scattered by a fresh random warp. Despite its name, it is no permutation."""
    return _warp(carrier, lambda *shape: warps.turbulence(rng, *shape), rng.uniform(0.25, 0.75))


def swirl(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """The ground stirred by short-lived vortices."""
    return _warp(carrier, lambda *shape: warps.vortices(rng, *shape), rng.uniform(0.4, 1.2))


def white_noise(rng: np.random.Generator, shape: tuple[int, ...], grain: float) -> np.ndarray:
    """Uniform ``uint8`` noise, blurred with sd ``grain``."""
    values = np.frombuffer(rng.bytes(int(np.prod(shape))), np.uint8).reshape(shape)
    return cv2.GaussianBlur(values, (0, 0), max(grain, 0.01))


def drift_balanced(rng: np.random.Generator, carrier: Carrier, grain: float) -> Effect:
    """The ground is itself ``white_noise`` of this ``grain``; the carrier redraws it."""
    return lambda ground, frame, box: white_noise(rng, ground[box].shape, grain)


OVER_PHOTOGRAPHS = {
    modulation.__name__: modulation for modulation in (noise, blur, water_wave, phase_shuffle, pixel_shuffle, swirl)
}
MODULATIONS = (*OVER_PHOTOGRAPHS, "drift_balanced")
