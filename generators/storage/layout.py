"""Where each file of a dataset lives, and how it is encoded."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from multiorder.media import flow_files, pictures

MANIFEST = "dataset.json"
BOOKKEEPING = ("scenes", "failed", "lost+found")
BETWEEN_FRAMES = ("flow", "flow_backward", "occlusion")
"""The labels of which a scene has one fewer than it has frames."""


@dataclass(frozen=True)
class Codec:
    """How the arrays of one folder are stored."""

    suffix: str
    encode: Callable[[np.ndarray], bytes]
    read: Callable[[Path], np.ndarray]


PICTURES = Codec(".png", pictures.encode_png, pictures.read_picture)
LABELS = {
    "flow": Codec(".flo", flow_files.encode_flow, flow_files.read_flow),
    "flow_backward": Codec(".flo", flow_files.encode_flow, flow_files.read_flow),
    "mask": Codec(".png", pictures.encode_png, pictures.read_mask),
    "occlusion": Codec(".png", pictures.encode_png, pictures.read_mask),
    "depth": Codec(".npy", flow_files.encode_depth, flow_files.read_depth),
}


def scene_name(index: int) -> str:
    """The name of scene ``index``."""
    return f"scene_{index:05d}"


def scene_record(root: Path, scene: str) -> Path:
    """The JSON file whose presence marks ``scene`` as finished."""
    return root / "scenes" / f"{scene}.json"


def frame_path(root: Path, folder: str, scene: str, frame: int) -> Path:
    """The file of one frame; ``folder`` is a variant or a label."""
    return root / folder / scene / f"frame_{frame:04d}{LABELS.get(folder, PICTURES).suffix}"


def write_frame(root: Path, folder: str, scene: str, frame: int, array: np.ndarray) -> None:
    """Store one frame of a variant or a label."""
    path = frame_path(root, folder, scene, frame)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(LABELS.get(folder, PICTURES).encode(array))


def read_frame(root: Path, folder: str, scene: str, frame: int) -> np.ndarray:
    """Load one frame of a variant or a label."""
    return LABELS.get(folder, PICTURES).read(frame_path(root, folder, scene, frame))
