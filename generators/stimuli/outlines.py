"""The outlines of layers, as square ``float32`` alpha maps of odd side."""

import cv2
import numpy as np


def _fill(corners: np.ndarray, feather: float) -> np.ndarray:
    """Fill a polygon, with its centre of area on the central pixel."""
    moments = cv2.moments(corners.astype(np.float32))
    corners = corners - np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    half = int(np.abs(corners).max() + 3 * feather) + 2
    alpha = np.zeros((2 * half + 1, 2 * half + 1), np.uint8)
    cv2.fillPoly(alpha, [np.round((corners + half) * 16).astype(np.int32)], (255,), shift=4)
    return cv2.GaussianBlur(alpha.astype(np.float32) / 255, (0, 0), feather)


def _trace(angles: np.ndarray, radii: np.ndarray, across: float) -> np.ndarray:
    corners = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(corners * across / np.ptp(corners, axis=0).max())


def blob(rng: np.random.Generator, across: float, feather: float, lumpiness: float = 0.16) -> np.ndarray:
    """A rounded blob whose longer side is ``across`` pixels, blurred with sd ``feather``."""
    angles, harmonics = np.linspace(0, 2 * np.pi, 96, endpoint=False), np.arange(2, 8)
    waves = np.cos(angles[:, None] * harmonics + rng.uniform(0, 2 * np.pi, len(harmonics)))
    radii = np.exp(waves @ rng.normal(0, lumpiness / harmonics))
    return _fill(_trace(angles, radii, across), feather)


def polygon(rng: np.random.Generator, across: float, feather: float) -> np.ndarray:
    """A polygon of three to six corners."""
    count = rng.integers(3, 7)
    angles = (np.arange(count) + rng.uniform(-0.25, 0.25, count)) * 2 * np.pi / count
    return _fill(_trace(angles + rng.uniform(0, 2 * np.pi), rng.uniform(0.6, 1, count), across), feather)


def pole(rng: np.random.Generator, length: float, breadth: float, feather: float) -> np.ndarray:
    """A long, thin rectangle at any slant."""
    return _fill(cv2.boxPoints(((0, 0), (length, breadth), rng.uniform(0, 180))), feather)
