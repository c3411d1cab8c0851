"""Reads datasets: ours, and MPI-Sintel's, whose layout ours follows."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from generators.storage import layout
from multiorder import run_folder
from multiorder.errors import InputError, choose

SINTEL_PASSES = ("clean", "final")


@dataclass(frozen=True)
class Clip:
    """One variant of one scene. A label that the dataset lacks is ``None``."""

    scene: str
    variant: str
    frames: np.ndarray
    """``uint8`` RGB ``(T, H, W, 3)``."""
    flow: np.ndarray
    """``float32`` ``(T-1, H, W, 2)``: ``flow[t]`` leads from frame t to t+1."""
    flow_backward: np.ndarray | None = None
    """``flow_backward[t]`` leads from frame t+1 to t."""
    mask: np.ndarray | None = None
    occlusion: np.ndarray | None = None
    depth: np.ndarray | None = None


class Dataset:
    """A sequence of ``Clip``, which also serves as a map-style PyTorch dataset.

    ``path`` is a dataset's folder, or the folder of one variant within it.
    """

    def __init__(self, path: Path | str) -> None:
        path = Path(path)
        if not path.is_dir():
            raise InputError(f"{path} is not a folder")
        whole = (path / "flow").is_dir() or (path / layout.MANIFEST).exists()
        self.root = path if whole else path.absolute().parent
        folders = sorted(entry.name for entry in self.root.glob("[!.]*/"))
        self.settings: dict[str, Any] = {}
        if (self.root / layout.MANIFEST).exists():
            self.settings = run_folder.read_record(self.root / layout.MANIFEST)
            self.first_frame = 0
            self.scenes = sorted(record.stem for record in self.root.glob("scenes/[!.]*.json"))
            self.variants = [f for f in folders if f not in (*layout.LABELS, *layout.BOOKKEEPING)]
        else:
            self.first_frame = 1
            self.scenes = sorted(folder.name for folder in self.root.glob("flow/[!.]*/"))
            self.variants = [folder for folder in folders if folder in SINTEL_PASSES]
        if not self.scenes or not self.variants:
            raise InputError(f"{path} holds no finished scene, of ours or in MPI-Sintel's layout")
        if not whole:
            self.variants = [choose({name: name for name in self.variants}, path.name, "variant")]
        self.labels = [label for label in layout.LABELS if label in folders]

    def __len__(self) -> int:
        return len(self.scenes) * len(self.variants)

    def __getitem__(self, index: int) -> Clip:
        scene, variant = divmod(range(len(self))[index], len(self.variants))
        return self.clip(self.scenes[scene], self.variants[variant])

    def __iter__(self) -> Iterator[Clip]:
        return (self[index] for index in range(len(self)))

    def record(self, scene: str) -> dict[str, Any]:
        """The scene's parameters and poses."""
        if not self.settings:
            return {"frames": len(list((self.root / "flow" / scene).glob("*.flo"))) + 1}
        path = layout.scene_record(self.root, scene)
        try:
            record = dict(json.loads(path.read_bytes()))
            return record | {"frames": int(record["frames"])}
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged: {error!r}") from error

    def length(self, scene: str) -> int:
        """The scene's number of frames."""
        return int(self.record(scene)["frames"])

    def path(self, folder: str, scene: str, frame: int) -> Path:
        """The file of one frame of a variant or a label."""
        return layout.frame_path(self.root, folder, scene, frame + self.first_frame)

    def read(self, folder: str, scene: str, frame: int) -> np.ndarray:
        """One frame of a variant or a label."""
        try:
            return layout.read_frame(self.root, folder, scene, frame + self.first_frame)
        except FileNotFoundError as error:
            raise InputError(f"the dataset lacks {error.filename}") from error

    def clip(self, scene: str, variant: str) -> Clip:
        """A whole scene, in memory."""
        length = self.length(scene)

        def stack(folder: str) -> np.ndarray:
            count = length - (folder in layout.BETWEEN_FRAMES)
            return np.stack([self.read(folder, scene, frame) for frame in range(count)])

        return Clip(scene, variant, stack(variant), **{label: stack(label) for label in self.labels})
