"""Videos, GIFs, TIFF stacks and folders of frames, read one frame at a time."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np

from multiorder.errors import InputError
from multiorder.media import container, pictures
from multiorder.media.clips import middle_frame
from multiorder.media.levels import WHITES, as_bytes, as_rgb, white_level
from multiorder.media.numbering import frame_files

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".wmv", ".gif", *pictures.STACK_SUFFIXES)
"""What counts as a clip in a folder of them. Alone, any file that FFmpeg reads will do."""


class Video:
    """Iterates over two or more RGB frames of one size: ``uint8``, or ``float32`` from 0 to 1 if they have more bits.

    Args:
        path: A video file, a TIFF stack, or a folder of pictures or stacks.
        files: Those of the folder's pictures to take, in order; by default all.
    """

    def __init__(self, path: Path | str, files: Sequence[Path] = ()) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise InputError(f"there is no file or folder {path}")
        self.files = list(files) or (frame_files(self.path) if self.path.is_dir() else [self.path])
        self.encoded = self.path.is_file() and self.path.suffix.lower() not in pictures.STACK_SUFFIXES
        if self.encoded:
            self.length, self.rate = container.survey(self.path)
        else:
            self.length, self.rate = sum(map(pictures.count_pages, self.files)), container.FRAME_RATE
            sizes = {pictures.picture_size(file): file.name for file in self.files}
            if len(sizes) > 1:
                some = [f"{name} is {width}×{height}" for (width, height), name in sizes.items()]
                raise InputError(f"the frames in {path} differ in size: {some[0]}, but {some[1]}")
        if self.length < 2:
            raise InputError(f"{path} holds {self.length} frame{'' if self.length else 's'}; motion needs at least two")

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[np.ndarray]:
        size = None
        for number, frame in enumerate(self._stored()):
            if frame.shape[:2] != (size := size or frame.shape[:2]):
                raise InputError(f"the frames in {self.path} change their size at frame {number}")
            yield self.levelled(frame)

    def middle(self, reach: int = 8) -> np.ndarray:
        """The middle pair of frames and up to ``reach`` on each side, as one clip with the same middle."""
        skipped = max(0, middle_frame(self.length) - reach)
        return np.stack(list(islice(self, skipped, self.length - skipped)))

    def levelled(self, frame: np.ndarray) -> np.ndarray:
        """One of this video's frames, from the numbers that it was stored in to RGB of the known range."""
        if self._white is None:
            return as_bytes(as_rgb(frame, WHITES[-1] if frame.dtype == np.uint16 else None))
        return as_rgb(frame.astype(np.float32), 255) if frame.dtype == np.uint8 else as_rgb(frame, self._white)

    @cached_property
    def _white(self) -> int | None:
        """One white level for all frames, since a 12-bit camera stores them in 16. ``None`` among 8-bit frames."""
        white = 0
        for frame in self._stored():
            if frame.dtype == np.uint8:
                return None
            try:
                white = max(white, white_level(frame))
            except InputError as error:
                raise InputError(f"{self.path}: {error}") from error
            if white == WHITES[-1]:
                break
        return white

    def _stored(self) -> Iterator[np.ndarray]:
        return (
            container.decode(self.path) if self.encoded else chain.from_iterable(map(pictures.read_pages, self.files))
        )
