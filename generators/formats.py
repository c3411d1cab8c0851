"""Reading and writing single pictures, flow fields and depth maps."""

import io
import struct
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from generators.errors import InputError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
FLO_HEADER = struct.Struct("<4sii")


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


def read_flow(path: Path) -> np.ndarray:
    """Read a Middlebury ``.flo`` as ``float32`` ``(H, W, 2)``.

    OpenCV's own pair is not used, since it reports neither truncation nor a full disk.
    """
    data = bytearray(path.read_bytes())
    tag, width, height = FLO_HEADER.unpack_from(data.ljust(FLO_HEADER.size))
    if tag != b"PIEH" or min(width, height) < 1 or len(data) != FLO_HEADER.size + 8 * width * height:
        raise InputError(f"{path} is not a whole .flo file")
    return np.frombuffer(data, "<f4", offset=FLO_HEADER.size).reshape(height, width, 2)


def encode_flow(flow: np.ndarray) -> bytes:
    """Encode ``(H, W, 2)`` as a Middlebury ``.flo``."""
    return FLO_HEADER.pack(b"PIEH", flow.shape[1], flow.shape[0]) + flow.astype("<f4").tobytes()


def read_depth(path: Path) -> np.ndarray:
    """Read a ``.npy`` depth map, never through pickle."""
    try:
        depth: np.ndarray = np.load(path, allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is not a whole depth map: {error}") from error
    return depth


def encode_depth(depth: np.ndarray) -> bytes:
    """Encode ``(H, W)`` as a ``float32`` ``.npy``."""
    buffer = io.BytesIO()
    np.save(buffer, depth.astype(np.float32))
    return buffer.getvalue()
