"""Videos, GIFs and folders of frames, read and written one frame at a time."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from multiorder import atomic
from multiorder.errors import InputError
from multiorder.media import pictures

FRAME_RATE = Fraction(30)


def frame_files(folder: Path) -> list[Path]:
    """A folder's pictures, with frame_2 before frame_10."""

    def order(path: Path) -> list[str | int]:
        return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", path.stem.casefold()))]

    found = (path for path in folder.glob("[!.]*") if path.suffix.lower() in pictures.PICTURE_SUFFIXES)
    return sorted(found, key=lambda path: (order(path), path.name))


class Video:
    """Iterates over ``uint8`` RGB frames, which are at least two and all of one size."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise InputError(f"there is no file or folder {path}")
        self.rate = FRAME_RATE
        if self.path.is_dir():
            self.files = frame_files(self.path)
            self.length = len(self.files)
            sizes = {pictures.picture_size(file): file.name for file in self.files}
            if len(sizes) > 1:
                some = [f"{name} is {width}×{height}" for (width, height), name in sizes.items()]
                raise InputError(f"the frames in {path} differ in size: {some[0]}, but {some[1]}")
        else:
            self.files = [self.path]
            self.length = self._count_packets()
        if self.length < 2:
            raise InputError(f"{path} holds {self.length} frame{'' if self.length else 's'}; motion needs at least two")

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[np.ndarray]:
        if self.path.is_dir():
            yield from map(pictures.read_picture, self.files)
            return
        with self._open() as container:
            for frame in container.decode(video=0):
                if frame.is_corrupt:
                    raise InputError(f"{self.path} is damaged at {frame.time:.2f} s")
                # Phones store an upright video sideways, with a note of the turn.
                yield np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90)))

    @contextmanager
    def _open(self) -> Iterator[av.container.InputContainer]:
        try:
            with self.path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
                if not container.streams.video:
                    raise InputError(f"{self.path} holds no video")
                yield container
        except (av.FFmpegError, EOFError) as error:
            raise InputError(
                f"{self.path} is truncated, damaged or no video: {getattr(error, 'strerror', error)}"
            ) from error

    def _count_packets(self) -> int:
        """A pass without decoding. FFmpeg ends a truncated file quietly, so its promises are checked."""
        with self._open() as container:
            stream = container.streams.video[0]
            rate = stream.average_rate or FRAME_RATE
            self.rate = Fraction(rate.numerator, rate.denominator)
            count, start, end, cut = 0, float("inf"), 0.0, False
            for packet in container.demux():
                if packet.size:
                    count += packet.stream is stream
                    cut |= packet.is_corrupt
                    time = float((packet.pts or packet.dts or 0) * packet.time_base)
                    start, end = min(start, time), max(end, time + float((packet.duration or 0) * packet.time_base))
            kind, promised = container.format.name, (container.duration or 0) / av.time_base
            if kind == "gif":
                cut |= not self.path.read_bytes().rstrip(b"\0").endswith(b"\0;")
            elif "matroska" in kind:
                cut |= end < promised - 1.5 / self.rate
            elif kind == "avi":
                cut |= end - start < (stream.frames - 1.5) * (stream.time_base or 0)
            else:
                cut |= count < stream.frames
        if cut:
            raise InputError(f"{self.path} is truncated: it ends after {count} frames, before its declared end")
        return count


@contextmanager
def video_writer(path: Path, rate: Fraction = FRAME_RATE) -> Iterator[Callable[[np.ndarray], None]]:
    """Yield a function that appends a frame. The H.264 file appears once it is whole."""
    with atomic.replacing(path) as scratch, scratch.open("wb") as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream(
            "libx264", rate.limit_denominator(1001), options={"crf": "18", "preset": "veryfast"}
        )

        def append(frame: np.ndarray) -> None:
            even = np.pad(frame, ((0, len(frame) % 2), (0, frame.shape[1] % 2), (0, 0)), mode="edge")
            if not stream.cctx.is_open:
                stream.cctx.height, stream.cctx.width = even.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(even, format="rgb24")))

        yield append
        container.mux(stream.encode())
