"""Reads datasets: ours, MPI-Sintel's, whose layout ours follows, and any folder of frames and flow."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from generators.storage import layout
from generators.storage.foreign import VARIANTS, ForeignFolder
from generators.storage.own import OwnFolder
from generators.windows import Windows
from multiorder.errors import InputError, choose


@dataclass(frozen=True)
class Clip:
    """One variant of one scene. A label that the dataset lacks is ``None``."""

    scene: str
    variant: str
    frames: np.ndarray
    """RGB ``(T, H, W, 3)``: ``uint8``, or ``float32`` from 0 to 1 where the files have more than 8 bits."""
    flow: np.ndarray
    """``float32`` ``(T-1, H, W, 2)``: ``flow[t]`` leads from frame t to t+1. It is NaN where it is unknown."""
    flow_backward: np.ndarray | None = None
    """``flow_backward[t]`` leads from frame t+1 to t."""
    mask: np.ndarray | None = None
    """``uint8`` ``(T, H, W)``: object ids, and 0 on the background."""
    occlusion: np.ndarray | None = None
    """``uint8`` ``(T-1, H, W)``: 255 where a pixel cannot be seen in the next frame."""
    depth: np.ndarray | None = None
    """``float32`` ``(T, H, W)``, in metres."""


def find_root(path: Path) -> Path | None:
    """The dataset's folder, if ``path`` is that or the folder of a variant within it."""
    parent = path.absolute().parent
    for root in (path, parent):
        if (root / layout.MANIFEST).exists():
            return root
        if any(root.glob("[Ff]low/")) and (root is path or path.name.lower() in VARIANTS):
            return root
    return None


class Dataset:
    """A sequence of ``Clip``: each variant of each scene.

    Args:
        path: A dataset's folder, or the folder of one variant within it.

    Attributes:
        scenes: The names of the finished scenes.
        variants: The names of the renderings that share the labels.
        labels: Those of flow, flow_backward, mask, occlusion and depth that it has.
        settings: What it was generated with; empty if it comes from elsewhere.
    """

    def __init__(self, path: Path | str) -> None:
        path = Path(path)
        if not path.is_dir():
            raise InputError(f"{path} is not a folder")
        self.root = find_root(path) or path
        self.folder = OwnFolder(self.root) if (self.root / layout.MANIFEST).exists() else ForeignFolder(self.root)
        self.settings, self.scenes, self.labels = self.folder.settings, self.folder.scenes, self.folder.labels
        self.variants = self.folder.variants
        if not self.scenes or not self.variants:
            raise InputError(
                f"{path} holds no finished scene. Your own needs pictures in frames/ and .flo files in flow/, "
                "with a folder for each scene in both if there are several"
            )
        if self.root != path:
            self.variants = [choose({name: name for name in self.variants}, path.name.lower(), "variant")]

    def __len__(self) -> int:
        return len(self.scenes) * len(self.variants)

    def __getitem__(self, index: int) -> Clip:
        scene, variant = divmod(range(len(self))[index], len(self.variants))
        return self.clip(self.scenes[scene], self.variants[variant])

    def __iter__(self) -> Iterator[Clip]:
        return (self[index] for index in range(len(self)))

    def record(self, scene: str) -> dict[str, Any]:
        """The scene's parameters and poses, as its JSON file has them."""
        return self.folder.record(scene)

    def length(self, scene: str) -> int:
        """The scene's number of frames."""
        return int(self.record(scene)["frames"])

    def path(self, folder: str, scene: str, frame: int) -> Path:
        """The file that ``read`` reads."""
        return self.folder.path(folder, scene, frame)

    def read(self, folder: str, scene: str, frame: int) -> np.ndarray:
        """Read one frame.

        Args:
            folder: One of ``variants`` or of ``labels``.
            scene: One of ``scenes``.
            frame: Counted from 0.

        Returns:
            That frame's part of the ``Clip``'s field.
        """
        try:
            return self.folder.read(folder, scene, frame)
        except FileNotFoundError as error:
            raise InputError(f"the dataset lacks {error.filename}") from error

    def clip(self, scene: str, variant: str) -> Clip:
        """Read a whole scene, in one of ``variants``, with all its labels."""
        return Clip(scene, variant, **self.run(scene, variant, 0, self.length(scene)))

    def run(self, scene: str, variant: str, first: int, length: int) -> dict[str, np.ndarray]:
        """Read ``length`` frames from frame ``first`` on: ``frames`` and each label, by name."""

        def stack(folder: str) -> np.ndarray:
            count = length - (folder in layout.BETWEEN_FRAMES)
            return np.stack([self.read(folder, scene, first + frame) for frame in range(count)])

        return {"frames": stack(variant), **{label: stack(label) for label in self.labels}}

    def windows(self, length: int) -> Windows:
        """Every run of ``length`` frames with its labels, for PyTorch's ``DataLoader``.

        Example:
            >>> batch = next(iter(DataLoader(Dataset("glass").windows(2), batch_size=8, shuffle=True)))
            >>> batch["frames"].shape, batch["flow"].shape  # (8, 2, H, W, 3) and (8, 1, H, W, 2)
        """
        return Windows(self, length)
