"""Video files, through FFmpeg."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from multiorder import atomic
from multiorder.errors import InputError

FRAME_RATE = Fraction(30)


@contextmanager
def _open(path: Path) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
    try:
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            if not isinstance(stream := container.streams.best("video"), av.VideoStream):
                raise InputError(f"{path} holds no video")
            yield container, stream
    except (av.FFmpegError, EOFError) as error:
        raise InputError(f"{path} is truncated, damaged or no video: {getattr(error, 'strerror', error)}") from error


def decode(path: Path) -> Iterator[np.ndarray]:
    """The RGB frames as a player shows them: ``uint8``, or ``uint16`` where the file has more than 8 bits."""
    with _open(path) as (container, stream):
        for frame in container.decode(stream):
            if frame.is_corrupt:
                raise InputError(f"{path} is damaged at {frame.time:.2f} s")
            pixels = frame.to_ndarray(format="rgb48le" if frame.format.components[0].bits > 8 else "rgb24")
            matrix = frame.side_data.get("DISPLAYMATRIX")
            yield _displayed(pixels, np.frombuffer(bytes(matrix), np.int32)) if matrix else pixels


def _displayed(pixels: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Phones store a video as the sensor saw it, with a matrix that turns or mirrors it."""
    a, b, _, c, d = matrix[:5]
    pixels, across, down = (pixels.swapaxes(0, 1), c, b) if abs(b) > abs(a) else (pixels, a, d)
    return np.ascontiguousarray(pixels[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1])


def survey(path: Path) -> tuple[int, Fraction]:
    """The number of frames and their rate. A truncated file, which FFmpeg ends quietly, is refused."""
    with _open(path) as (container, stream):
        times, end, cut = [], 0.0, False
        for packet in container.demux():
            if packet.size:
                time = float(((packet.dts or 0) if packet.pts is None else packet.pts) * packet.time_base)
                # A file that was trimmed without re-encoding keeps frames that only serve to decode others.
                times += [time] * (packet.stream is stream and not packet.is_discard)
                cut |= packet.is_corrupt
                end = max(end, time + float((packet.duration or 0) * packet.time_base))
        stated = stream.average_rate or FRAME_RATE
        rate = Fraction(stated.numerator, stated.denominator)
        if (span := max(times, default=0) - min(times, default=0)) and abs(
            span * float(rate) / (len(times) - 1) - 1
        ) > 0.1:
            rate = Fraction((len(times) - 1) / span)
        if cut or _promises_more(path, container, stream, end + 1.5 / rate):
            raise InputError(f"{path} is truncated: it ends after {len(times)} frames, before its declared end")
    return len(times), rate


def _promises_more(path: Path, container: av.container.InputContainer, stream: av.VideoStream, seconds: float) -> bool:
    """Whether the file's own header or index points past its end."""
    kind, size = container.format.name, path.stat().st_size
    if kind == "gif":
        return not path.read_bytes().rstrip(b"\0").endswith(b"\0;")
    if "matroska" in kind:
        return seconds < (container.duration or 0) / av.time_base
    if kind == "avi":
        with path.open("rb") as file:
            (declared,) = struct.unpack("<4xI", file.read(8))
        if size < declared + 8 < 2**32:  # A recorder that streams leaves all ones there.
            return True
    return any(entry.pos + entry.size > size for entry in stream.index_entries)


@contextmanager
def video_writer(path: Path, rate: Fraction = FRAME_RATE) -> Iterator[Callable[[np.ndarray], None]]:
    """Yield a function that appends an RGB frame. The H.264 file appears once it is whole."""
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
