"""A dataset that ``generate`` wrote."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from generators.storage import layout
from multiorder import run_folder
from multiorder.errors import InputError


class OwnFolder:
    """Its manifest names its variants, and a JSON file marks each finished scene."""

    def __init__(self, root: Path) -> None:
        self.root, self.settings = root, run_folder.read_record(root / layout.MANIFEST)
        self.scenes = sorted(record.stem for record in root.glob("scenes/[!.]*.json"))
        held = sorted(folder.parent.name for scene in self.scenes[:1] for folder in root.glob(f"[!.]*/{scene}/"))
        named = layout.variants(self.settings) or set(held) - set(layout.LABELS)
        self.variants = [folder for folder in held if folder in named]
        self.labels = [label for label in layout.LABELS if label in held]

    def record(self, scene: str) -> dict[str, Any]:
        """The scene's parameters and poses."""
        path = layout.scene_record(self.root, scene)
        try:
            record = dict(json.loads(path.read_bytes()))
            return record | {"frames": int(record["frames"])}
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged: {error!r}") from error

    def path(self, folder: str, scene: str, frame: int) -> Path:
        """The file of one frame of a variant or a label."""
        return layout.frame_path(self.root, folder, scene, frame)

    def read(self, folder: str, scene: str, frame: int) -> np.ndarray:
        """The array in that file."""
        return layout.LABELS.get(folder, layout.PICTURES).read(self.path(folder, scene, frame))
