"""Which frames one flow field draws on."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from model.network import WINDOW
from multiorder.errors import InputError
from multiorder.media.clips import middle_frame
from multiorder.media.levels import as_clip, as_rgb, white_level
from multiorder.media.video import Video

Frames = str | Path | Iterable[ArrayLike]
"""A video's path, or frames that ``as_rgb`` takes."""


def window(frame: int, length: int, size: int = WINDOW) -> np.ndarray:
    """The ``size`` indices around the flow from ``frame`` to the next. A clip's ends are held still."""
    return np.clip(np.arange(size) + frame - middle_frame(size), 0, length - 1)


def middle_window(frames: ArrayLike, size: int) -> list[np.ndarray]:
    """The ``size`` RGB frames around the middle of a clip."""
    if isinstance(frames, str | Path | Video):
        raise InputError("this takes one clip as an array; for a video, use .stream(video)")
    clip = as_clip(frames)
    return [clip[t] for t in window(middle_frame(len(clip)), len(clip), size)]


def with_ends_held(source: Frames, size: int) -> Iterator[np.ndarray]:
    """A video's RGB frames, with its ends repeated so that each run of ``size`` is the window of one pair."""
    source = Video(source) if isinstance(source, str | Path) else source
    frames = map(np.array, source)  # Copies, since a camera may fill one array again and again.
    opening = list(islice(frames, 2))
    if len(opening) < 2:
        raise InputError("motion needs at least two frames")
    # A whole array or list shows its white level at once. Of anything else, only the opening is known.
    known = source if isinstance(source, np.ndarray | Sequence) else opening
    white = max(white_level(np.asarray(frame)) for frame in known)
    for number, frame in enumerate(chain(opening, frames)):
        if frame.shape != opening[0].shape:
            raise InputError(f"frame {number} has the shape {frame.shape}, but frame 0 has {opening[0].shape}")
        rgb = as_rgb(frame, white)
        yield from [rgb] * (1 if number else 1 + middle_frame(size))
    yield from [rgb] * (size - middle_frame(size) - 2)
