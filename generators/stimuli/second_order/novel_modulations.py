"""Second-order motion outside the paper's seven kinds, to test how far a model generalises."""

import cv2
import numpy as np

from generators.stimuli.second_order.modulations import Carrier, Effect, match_mean
from generators.stimuli.stimulus import Box


def _scaled(ground: np.ndarray, factor: float | np.ndarray) -> np.ndarray:
    """Multiply the contrast about the local mean."""
    local = cv2.GaussianBlur(ground.astype(np.float32), (0, 0), 8)
    return match_mean(local + factor * (ground - local), ground)


def contrast(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """The ground's contrast is raised."""
    factor = rng.uniform(2.5, 3.5)
    return lambda ground, frame, box: _scaled(ground[box], factor)


def flicker(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """The ground's contrast reverses at every other frame."""
    return lambda ground, frame, box: _scaled(ground[box], (-1) ** frame)


def orientation(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """Fine stripes of a new orientation and phase in each frame."""
    wavelength = rng.uniform(6, 12)

    def effect(ground: np.ndarray, frame: int, box: Box) -> np.ndarray:
        angle, phase = rng.uniform(0, 2 * np.pi, 2)
        y, x = np.indices(ground[box].shape[:2])
        stripes = 40 * np.sin(2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / wavelength + phase)
        return match_mean(ground[box] + np.atleast_3d(stripes).astype(np.float32), ground[box])

    return effect


def mosaic(rng: np.random.Generator, carrier: Carrier) -> Effect:
    """The ground in coarse tiles, which do not move with the carrier."""
    tile = int(rng.integers(8, 15))

    def effect(ground: np.ndarray, frame: int, box: Box) -> np.ndarray:
        rows, columns = (np.arange(edge.start, edge.stop) // tile * tile for edge in box)
        return match_mean(ground[np.ix_(rows, columns)].astype(np.float32), ground[box])

    return effect


NOVEL = {modulation.__name__: modulation for modulation in (contrast, flicker, orientation, mosaic)}
