"""The conventions that every clip follows."""

import numpy as np

GREY = 128


def middle_frame(length: int) -> int:
    """The frame of a clip of ``length`` frames whose flow, to the next frame, a model reports."""
    return (length - 1) // 2


def around_middle(length: int, first: int, count: int) -> np.ndarray:
    """The indices of ``count`` frames, starting ``first`` after the middle one. A clip's ends are held still."""
    return np.clip(np.arange(count) + first + middle_frame(length), 0, length - 1)


def crop_around(frames: np.ndarray, x: int, y: int, side: int) -> np.ndarray:
    """The square of ``uint8`` frames ``(T, H, W, 3)`` whose central pixel is (x, y); grey beyond the frame."""
    margin = side // 2, side // 2
    return np.pad(frames, ((0, 0), margin, margin, (0, 0)), constant_values=GREY)[:, y : y + side, x : x + side]
