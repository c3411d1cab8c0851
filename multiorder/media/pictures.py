"""Reads and writes picture files."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from multiorder.errors import InputError
from multiorder.media.levels import as_bytes, as_rgb

STACK_SUFFIXES = (".tif", ".tiff")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp", ".ppm", ".pgm", *STACK_SUFFIXES)
AS_STORED = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
PAGES_AT_ONCE = 8
OPENCV_LOG: Any = getattr(cv2.utils, "logging", cv2)
"""Where OpenCV keeps its log level. In 4.11, which the render worker has, it is at the top."""


@contextmanager
def _quietly() -> Iterator[None]:
    """Or OpenCV warns of every private tag that a microscope writes."""
    level = OPENCV_LOG.setLogLevel(0)
    try:
        yield
    finally:
        OPENCV_LOG.setLogLevel(level)


def decode_picture(
    data: bytes, name: object, convert: Callable[[Image.Image], Image.Image] = lambda image: image.convert("RGB")
) -> np.ndarray:
    """Decode an 8-bit picture's bytes; ``name`` is for the error message."""
    try:
        image = Image.open(io.BytesIO(data))
        ImageOps.exif_transpose(image, in_place=True)
        return np.array(convert(image))
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is not a readable picture") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{name} is not a readable picture: {error}") from error


@_quietly()
def count_pages(path: Path) -> int:
    """How many pictures a file holds: more than one in a TIFF stack."""
    return max(1, cv2.imcount(str(path), AS_STORED)) if path.suffix.lower() in STACK_SUFFIXES else 1


def read_pages(path: Path) -> Iterator[np.ndarray]:
    """Each picture of a file, in the numbers that it was stored in: grey ``(H, W)`` or RGB ``(H, W, 3)``."""
    data = np.memmap(path, mode="r") if path.stat().st_size else np.zeros(1, np.uint8)
    # Pillow notices a truncated file, but keeps only 8 bits of a colour. A PNG states its bits at byte 24.
    if (
        path.suffix.lower() not in (".ppm", ".pgm", *STACK_SUFFIXES)
        and bytes(data[1:4]) + bytes(data[24:25]) != b"PNG\x10"
    ):
        yield decode_picture(data.tobytes(), path)
        return
    count = count_pages(path)
    for first in range(0, count, PAGES_AT_ONCE):
        wanted = range(first, min(count, first + PAGES_AT_ONCE))
        try:
            with _quietly():
                decoded = [cv2.imdecode(data, AS_STORED)] if count == 1 else _stacked(data, wanted)
        except cv2.error as error:
            raise InputError(f"{path} is not a readable picture: {error.err}") from error
        pages = [page for page in decoded if page is not None]
        if len(pages) < len(wanted):
            raise InputError(f"{path} is not a readable picture: it is truncated, damaged or of another kind")
        yield from (page if page.ndim == 2 else cv2.merge(cv2.split(page)[2::-1]) for page in pages)


def _stacked(data: np.ndarray, pages: range) -> list[np.ndarray]:
    return list(cv2.imdecodemulti(data, AS_STORED, None, (pages.start, pages.stop))[1])


def read_picture(path: Path) -> np.ndarray:
    """Read a picture of any depth as ``uint8`` RGB ``(H, W, 3)``."""
    return as_bytes(as_rgb(next(read_pages(path))))


def picture_size(path: Path) -> tuple[int, int]:
    """Width and height as the picture is shown; but for a TIFF, from the header alone."""
    if path.suffix.lower() in STACK_SUFFIXES:
        height, width = next(read_pages(path)).shape[:2]
        return width, height
    try:
        with Image.open(path) as image:
            turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
            return (image.height, image.width) if turned else image.size
    except (UnidentifiedImageError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a readable picture") from error


def read_mask(path: Path) -> np.ndarray:
    """Read a grey or palette picture's numbers as ``uint8`` ``(H, W)``."""
    return decode_picture(path.read_bytes(), path, lambda image: image if image.mode == "P" else image.convert("L"))


def read_annotation(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Where a DAVIS mask marks an object, and where it is void: index 255 of a palette, but not white among greys."""
    numbers = read_mask(path)
    with Image.open(path) as image:
        # A palette in which 255 is the only mark is a grey mask that an editor saved with a palette.
        void = (numbers == 255) & (image.mode == "P" and (numbers % 255).any())
    return (numbers > 0) & ~void, void


def encode_png(picture: np.ndarray) -> bytes:
    """Encode ``uint8`` RGB ``(H, W, 3)`` or grey ``(H, W)``."""
    stored = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture
    return cv2.imencode(".png", stored)[1].tobytes()
