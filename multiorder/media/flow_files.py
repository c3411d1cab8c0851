"""Reads and writes flow fields and depth maps."""

import io
import struct
from pathlib import Path

import numpy as np

from multiorder.errors import InputError

FLO_HEADER = struct.Struct("<4sii")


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
