"""The displacement fields of the three warping modulations.

Each returns ``(T, N, N, 2)`` over the carrier's square, whose coordinates span ±π, with a
largest displacement of 1 in every frame.
"""

from collections.abc import Callable

import cv2
import numpy as np

AGEING = 2 * np.pi / 15
"""A source's age grows by 0.5 to 3.6 times this a frame."""
BATCH = 16
"""Sources whose fields are held in memory together."""

Profile = Callable[[slice, np.ndarray], np.ndarray]


def _axis(side: int) -> np.ndarray:
    return np.linspace(-np.pi, np.pi, side, dtype=np.float32)


def _ages(rng: np.random.Generator, frames: int, initial: int) -> np.ndarray:
    """The age of every source in every frame, ``(T, sources)``; infinite before it is born."""
    newborn = rng.integers(1, initial // 3 + 2, frames - 1) * (rng.random(frames - 1) < 0.8)
    births = np.repeat(np.arange(frames), [initial, *newborn])
    lived = np.arange(frames)[:, None] - births
    return np.where(lived >= 0, lived * AGEING * rng.uniform(0.5, 3.6, len(births)), np.inf)


def _superpose(rng: np.random.Generator, side: int, strengths: np.ndarray, radial: Profile) -> np.ndarray:
    """Sum the sources' fields, each ``radial(r)`` times its offset from the source.

    A source's shape never changes, so it is computed once, and weighted for the frames it lives in.
    """
    frames, count = strengths.shape
    scales = rng.uniform(0, 2 * np.pi, (count, 1, 1)).astype(np.float32)
    offsets = rng.uniform(-np.pi, np.pi, (2, count, 1, 1)).astype(np.float32)
    x, y = scales * _axis(side) + offsets[0], scales * _axis(side)[:, None] + offsets[1]
    weights = np.where(np.abs(strengths) < 1e-6, 0, strengths).astype(np.float32)
    field = np.zeros((2, frames, side * side), np.float32)
    for first in range(0, count, BATCH):
        some = slice(first, first + BATCH)
        alive = np.flatnonzero(np.abs(weights[:, some]).max(axis=1) > 1e-3)
        profile = radial(some, x[some] ** 2 + y[some] ** 2)
        for component, offset in zip(field, (x, y), strict=True):
            component[alive] += weights[alive, some] @ (profile * offset[some]).reshape(len(profile), -1)
    return field.reshape(2, frames, side, side)


def _windowed(field: np.ndarray, width: float) -> np.ndarray:
    """Fade ``(2, T, N, N)`` towards the square's edge, and scale each frame's peak to 1."""
    fade = np.exp(-(_axis(field.shape[-1]) ** 2) / np.float32(width * np.pi**2))
    field = field * (fade * fade[:, None])
    peaks = np.abs(field).max(axis=(0, 2, 3), keepdims=True)
    return np.moveaxis(field / np.maximum(peaks, np.float32(1e-12)), 0, -1)


def ripples(rng: np.random.Generator, frames: int, side: int) -> np.ndarray:
    """The gradient of a sum of a·cos(fr)·exp(−γr²)·cos(ωτ)·exp(−δτ²), with a redrawn each frame."""
    ages = np.minimum(_ages(rng, frames, int(rng.integers(30, 151))), 30)
    count = ages.shape[1]
    f = rng.uniform(0, rng.uniform(2, 5), (count, 1, 1)).astype(np.float32)
    gamma = rng.uniform(0, 0.5, (count, 1, 1)).astype(np.float32)
    omega, delta = rng.uniform(0, rng.uniform(0.5, 2), count), rng.uniform(0.1, 1, count)
    strengths = rng.normal(size=ages.shape) * np.cos(omega * ages) * np.exp(-delta * ages**2)

    def slope_over_radius(some: slice, squared: np.ndarray) -> np.ndarray:
        radius = np.sqrt(squared + np.float32(1e-6))
        phase = f[some] * radius
        # The floor keeps the far field clear of denormal numbers, which are slow.
        envelope = np.exp(np.maximum(-gamma[some] * squared, -30))
        return np.asarray(-envelope * (f[some] * np.sin(phase) / radius + 2 * gamma[some] * np.cos(phase)))

    return _windowed(_superpose(rng, side, strengths, slope_over_radius), 0.25)


def vortices(rng: np.random.Generator, frames: int, side: int) -> np.ndarray:
    """A sum of S·(y, −x)/(r²+R²)·exp(−τ²/2)."""
    ages = _ages(rng, frames, 200)
    cores = rng.uniform(0.1, 1.1, (ages.shape[1], 1, 1)).astype(np.float32)
    strengths = rng.uniform(1, 6, ages.shape[1]) * rng.choice([-1, 1], ages.shape[1]) * np.exp(-(ages**2) / 2)
    x, y = _superpose(rng, side, strengths, lambda some, squared: 1 / (squared + cores[some] ** 2))
    return _windowed(np.stack([y, -x]), 0.5)


def turbulence(rng: np.random.Generator, frames: int, side: int) -> np.ndarray:
    """The gradient of fresh, blurred white noise."""
    grain = rng.uniform(0.5, 7)
    heights = np.stack(
        [cv2.GaussianBlur(noise, (0, 0), grain) for noise in rng.standard_normal((frames, side, side), np.float32)]
    )
    return _windowed(np.stack(np.gradient(heights, axis=(2, 1))), 0.25)
