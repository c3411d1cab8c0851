"""The ideal observer of Weiss, Simoncelli and Adelson (2002): noisy measurements, and a prior for slow motion."""

import cv2
import numpy as np

from benchmark.adapters.coarse_to_fine import coarse_to_fine

NOISE = 0.02
"""The sd of each pixel's measured change, as a share of the range of intensities."""
PRIOR = 2.0
"""The prior's sd, in pixels a frame."""
WINDOW = 8.0
"""The sd of the region that is taken to move as one, in pixels."""


def slow_prior(frames: np.ndarray) -> np.ndarray:
    """The most probable velocity around each pixel: the paper's equation 1, solved again on each level of a pyramid."""
    return coarse_to_fine(frames, 0, 2, _posterior, passes=2)


def _posterior(pair: list[np.ndarray], flow: np.ndarray, level: int) -> np.ndarray:
    def total(values: np.ndarray) -> np.ndarray:
        return np.asarray(2 * np.pi * WINDOW**2 * cv2.GaussianBlur(values, (0, 0), WINDOW))

    y, x = np.gradient((pair[0] + pair[1]) / 2)
    change = pair[1] - pair[0] - x * flow[..., 0] - y * flow[..., 1]
    # A coarser pixel averages four, so its noise halves, as does the prior's width in such pixels.
    ratio = (NOISE / PRIOR) ** 2
    xx, yy, xy, xt, yt = total(x * x) + ratio, total(y * y) + ratio, total(x * y), total(x * change), total(y * change)
    determinant = np.maximum(xx * yy - xy * xy, ratio**2)
    return np.dstack([xy * yt - yy * xt, xy * xt - xx * yt]).astype(np.float32) / determinant[..., None].astype(
        np.float32
    )
