"""Bilinear warps at 1/32 of a pixel, as the suites are pinned.

OpenCV's own warps place their samples differently from one version to the next. Its fixed-point maps do not.
"""

import cv2
import numpy as np

FRACTION, GUARD = 5, 5
"""Bits of a position below the pixel, and further bits that an affine map is summed with."""


def remap(picture: np.ndarray, places: np.ndarray, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
    """``picture`` at ``places``, which are ``float32`` ``(H, W, 2)``: x, then y."""
    pixels, fractions = cv2.convertMaps(places, np.empty(0), cv2.CV_16SC2)
    return cv2.remap(picture, pixels, fractions, cv2.INTER_LINEAR, borderMode=border)


def warp_affine(picture: np.ndarray, matrix: np.ndarray, size: tuple[int, int], border: int) -> np.ndarray:
    """``picture`` carried by the 2×3 ``matrix`` into a frame of ``size``: width, then height."""
    inverse = cv2.invertAffineTransform(matrix) * 2 ** (FRACTION + GUARD)
    across = np.rint(np.outer(np.arange(size[0]), inverse[:, 0])).astype(np.int32)
    down = np.rint(np.outer(np.arange(size[1]), inverse[:, 1]) + inverse[:, 2]).astype(np.int32) + 2 ** (GUARD - 1)
    places = cv2.merge([(down[:, axis, None] + across[:, axis]) >> GUARD for axis in (0, 1)])
    return remap(picture, np.multiply(places, 2**-FRACTION, dtype=np.float32), border)
