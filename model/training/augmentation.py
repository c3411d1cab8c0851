"""Changes to a sample that leave its motion as it was."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from model.network import MIDDLE, WINDOW
from model.training.sources import Sample


def augment(rng: np.random.Generator, sample: Sample) -> Sample:
    """Shuffle and invert the colours, add sensor noise, and cut the clip short."""
    colours = np.eye(4)[rng.permutation(3)]
    if rng.random() < 0.5:
        colours = (0, 0, 0, 255) - colours
    pixels = cv2.transform(sample.frames.reshape(WINDOW, -1, 3), colours)
    if rng.random() < 0.45:
        pixels = _add_sensor_noise(rng, pixels)
    return replace(sample, frames=pixels[_shortened(rng)].reshape(sample.frames.shape))


@cache
def _noise(size: int) -> np.ndarray:
    """Slices of one long draw cost far less than fresh draws."""
    return (32 * np.random.default_rng(0).standard_normal(2 * size, np.float32)).clip(-127, 127).astype(np.int8)


def _add_sensor_noise(rng: np.random.Generator, frames: np.ndarray) -> np.ndarray:
    """The same strength on every pixel of the clip."""
    start = rng.integers(frames.size)
    noise = _noise(frames.size)[start : start + frames.size].reshape(WINDOW, -1)
    noisy = cv2.addWeighted(frames.reshape(WINDOW, -1), 1, noise, rng.uniform(0.5, 8) / 32, 0, dtype=cv2.CV_8U)
    return noisy.reshape(frames.shape)


def _shortened(rng: np.random.Generator) -> np.ndarray:
    """Now and then, the window as it is at a video's ends or around a lone pair of frames."""
    ends = [
        (0, WINDOW - 1),
        (MIDDLE, MIDDLE + 1),
        (rng.integers(MIDDLE - 3, MIDDLE + 1), WINDOW - 1),
        (0, rng.integers(MIDDLE + 1, MIDDLE + 5)),
        (rng.integers(MIDDLE + 1), rng.integers(MIDDLE + 1, WINDOW)),
    ]
    return np.clip(np.arange(WINDOW), *ends[rng.choice(5, p=[0.84, 0.06, 0.035, 0.035, 0.03])])
