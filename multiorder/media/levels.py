"""Frames of any depth and number of channels, as RGB of a known range."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from multiorder.errors import InputError

WHITES = (255, 1023, 4095, 16383, 65535)
"""The top values of 8, 10, 12, 14 and 16 bits. Cameras store all of them in 16."""
OVERSHOOT = 0.5
"""Floats, which noise or filtering may carry past black and white, may pass them by this share of the range."""


def white_level(frames: np.ndarray) -> int:
    """The value that stands for white in some frames, or in an array of their least and greatest values.

    It is 255 for ``uint8``, and 1 for floats from 0 to 1. Otherwise it is the first of ``WHITES`` that holds them.
    """
    if frames.dtype == np.uint8:
        return 255
    if frames.dtype.kind not in "biuf":
        raise InputError(f"frames must hold numbers, not {frames.dtype}")
    low, high = float(frames.min()), float(frames.max())
    if not np.isfinite([low, high]).all():
        raise InputError("the frames hold NaN or infinity")
    slack = OVERSHOOT * (frames.dtype.kind == "f")
    white = next((white for white in (1, *WHITES) if high <= white * (1 + slack)), None)
    if white is None or low < -slack * white or low < -high / 2:
        raise InputError(
            f"the frames run from {low:.4g} to {high:.4g}, so their black and white are unknown. "
            "Give floats from 0 to 1; for a contrast from -1 to 1, that is (frames + 1) / 2"
        )
    return white


def as_rgb(frame: ArrayLike, white: int | None = None) -> np.ndarray:
    """One frame as RGB ``(H, W, 3)``: ``uint8`` if it was, and otherwise ``float32`` from 0 to 1.

    Args:
        frame: Grey ``(H, W)``, or with 1 to 4 channels last. Alpha is ignored.
        white: The value that stands for white; by default, this frame's own ``white_level``.
    """
    frame = np.asarray(frame)
    if frame.ndim != 2 and not (frame.ndim == 3 and 1 <= frame.shape[2] <= 4):
        raise InputError(f"a frame must be grey (H, W) or RGB (H, W, 3), not the shape {frame.shape}")
    frame = np.atleast_3d(frame)
    frame = frame[..., :3] if frame.shape[2] >= 3 else frame[..., :1]
    if frame.dtype != np.uint8:
        own = white_level(frame)
        if white and own > white:
            raise InputError(
                f"a frame reaches {frame.max():.4g}, but white was {white} in the first; give floats from 0 to 1"
            )
        frame = frame.astype(np.float32) / np.float32(white or own)
    return np.ascontiguousarray(frame if frame.shape[2] == 3 else frame.repeat(3, axis=2))


def as_clip(frames: ArrayLike) -> np.ndarray:
    """``as_rgb`` for two or more frames, ``(T, H, W)`` or ``(T, H, W, C)``, which share one white level."""
    try:
        frames = np.asarray(frames)
    except ValueError as error:
        raise InputError("the frames differ in shape") from error
    if frames.ndim not in (3, 4) or len(frames) < 2 or not frames.size or (frames.ndim == 3 and frames.shape[2] <= 4):
        raise InputError(f"expected two or more frames as (T, H, W, 3) or (T, H, W), not the shape {frames.shape}")
    if frames.dtype == np.uint8 and frames.shape[3:] == (3,):
        return frames
    white = white_level(frames[..., :3] if frames.ndim == 4 and frames.shape[3] == 4 else frames)
    return np.stack([as_rgb(frame, white) for frame in frames])


def as_bytes(frames: np.ndarray) -> np.ndarray:
    """What ``as_rgb`` or ``as_clip`` gave, as ``uint8``."""
    if frames.dtype == np.uint8:
        return frames
    return np.asarray(cv2.convertScaleAbs(frames.clip(0).reshape(len(frames), -1), alpha=255).reshape(frames.shape))
