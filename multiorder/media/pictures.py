"""Reads and writes single pictures."""

import io
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from multiorder.errors import InputError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")


def to_rgb(image: Image.Image) -> np.ndarray:
    """``uint8`` RGB ``(H, W, 3)``, be the picture grey, RGBA or 16-bit."""
    if image.mode == "F":
        raise ValueError("floating-point pictures have no agreed range; save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def decode_picture(data: bytes, name: object, convert: Callable[[Image.Image], np.ndarray] = to_rgb) -> np.ndarray:
    """Decode a picture's bytes; ``name`` is for the error message."""
    try:
        image = Image.open(io.BytesIO(data))
        ImageOps.exif_transpose(image, in_place=True)
        return convert(image)
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is not a readable picture") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{name} is not a readable picture: {error}") from error


def read_picture(path: Path) -> np.ndarray:
    """Read a picture as ``uint8`` RGB ``(H, W, 3)``."""
    return decode_picture(path.read_bytes(), path)


def picture_size(path: Path) -> tuple[int, int]:
    """Width and height, from the header alone."""
    try:
        with Image.open(path) as image:
            return image.size
    except (UnidentifiedImageError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a readable picture") from error


def read_mask(path: Path) -> np.ndarray:
    """Read a grey or palette picture's numbers as ``uint8`` ``(H, W)``."""
    return decode_picture(
        path.read_bytes(), path, lambda image: np.array(image if image.mode == "P" else image.convert("L"))
    )


def encode_png(picture: np.ndarray) -> bytes:
    """Encode ``uint8`` RGB ``(H, W, 3)`` or grey ``(H, W)``."""
    stored = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture
    return cv2.imencode(".png", stored)[1].tobytes()
