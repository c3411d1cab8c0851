"""Reads and writes flow fields and depth maps."""

import io
import struct
from pathlib import Path

import numpy as np

from multiorder.errors import InputError

FLO_HEADER = struct.Struct("<4sii")
UNKNOWN = 1e9
"""By Middlebury's convention, a component this large marks a pixel whose flow is not known."""


def _read_grid(path: Path, channels: int) -> np.ndarray:
    data = bytearray(path.read_bytes())
    tag, width, height = FLO_HEADER.unpack_from(data.ljust(FLO_HEADER.size))
    if tag != b"PIEH" or min(width, height) < 1 or len(data) != FLO_HEADER.size + 4 * channels * width * height:
        raise InputError(f"{path} is not a whole {path.suffix} file")
    return np.frombuffer(data, "<f4", offset=FLO_HEADER.size).reshape(height, width, channels)


def read_flow(path: Path) -> np.ndarray:
    """Read a Middlebury ``.flo`` as ``float32`` ``(H, W, 2)``, with NaN where it marks the flow as unknown.

    OpenCV's own pair is not used, since it reports neither truncation nor a full disk.
    """
    flow = _read_grid(path, 2)
    if not -UNKNOWN < flow.min() <= flow.max() < UNKNOWN:
        flow[~(np.abs(flow) < UNKNOWN).all(axis=2)] = np.nan
    return flow


def encode_flow(flow: np.ndarray) -> bytes:
    """Encode ``(H, W, 2)`` as a Middlebury ``.flo``."""
    return FLO_HEADER.pack(b"PIEH", flow.shape[1], flow.shape[0]) + flow.astype("<f4").tobytes()


def read_depth(path: Path) -> np.ndarray:
    """Read MPI-Sintel's ``.dpt`` or a ``.npy``, never through pickle, as ``(H, W)``."""
    if path.suffix.lower() == ".dpt":
        return _read_grid(path, 1)[..., 0]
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
