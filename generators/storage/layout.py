"""Where each file of a dataset lives, and how it is encoded."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from multiorder.media import flow_files, pictures

MANIFEST = "dataset.json"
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

_MODULATIONS = "noise blur water_wave phase_shuffle pixel_shuffle swirl drift_balanced"
IMPLIED_VARIANTS = {
    "second-order": _MODULATIONS,
    "second-order-hard": _MODULATIONS,
    "second-order-novel": "contrast flicker orientation mosaic",
    "shapes": "shapes",
    "gratings": "gratings",
    "layers": "layers",
    "reverse-phi": "phi reverse_phi",
    "missing-fundamental": "square_wave missing_fundamental",
    "gabor-array": "gabors plaids",
    "diamond": "whole visible invisible",
    "barber-pole": "barber_pole",
    "gabor": "gabor plaid drift_balanced",
    "contrast-modulated": "static dynamic",
}
"""The stimuli whose manifests, in format 1, name no variants. Any others' do."""


def variants(settings: dict[str, Any]) -> list[str]:
    """The variants that a manifest's settings call for."""
    return list(settings.get("variants") or IMPLIED_VARIANTS.get(settings.get("stimuli", ""), "").split())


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
