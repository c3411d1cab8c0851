"""Frames and flow from elsewhere: MPI-Sintel, Middlebury, or a user's own."""

from pathlib import Path
from typing import Any

import numpy as np

from generators.storage import layout
from multiorder.errors import InputError
from multiorder.media import pictures
from multiorder.media.numbering import frame_files
from multiorder.media.video import Video

VARIANTS = ("clean", "final", "frames", "images")
OTHER_NAMES = {"occlusions": "occlusion"}
INVALID = "invalid"
"""MPI-Sintel's folder of masks that mark where its flow is not to be trusted."""
LONE_SCENE = "."
"""The scene of a dataset whose ``flow`` holds files, and no folders."""
SUFFIXES = {"flow": (".flo",), "flow_backward": (".flo",), "depth": (".dpt", ".npy")}


class ForeignFolder:
    """Folders of numbered files, under any names and from any first number. It has no JSON."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings: dict[str, Any] = {}
        self.folders = {OTHER_NAMES.get(one.name.lower(), one.name.lower()): one for one in root.glob("[!.]*/")}
        self.listed: dict[tuple[str, str], list[Path]] = {}
        self.videos: dict[tuple[str, str], Video] = {}
        flow = self.folders.get("flow")
        self.scenes = sorted(folder.name for folder in flow.glob("[!.]*/")) if flow else []
        if flow and not self.scenes and frame_files(flow, SUFFIXES["flow"]):
            self.scenes = [LONE_SCENE]
        self.variants = [name for name in VARIANTS if name in self.folders]
        self.labels = [label for label in layout.LABELS if self._covers(label)]

    def record(self, scene: str) -> dict[str, Any]:
        """The scene's number of frames. Its folders must agree on that."""
        length = len(self._files("flow", scene)) + 1
        for folder in (*self.variants, *self.labels):
            found, wanted = len(self._files(folder, scene)), length - (folder in layout.BETWEEN_FRAMES)
            if found != wanted or length < 2:
                raise InputError(
                    f"{self.folders[folder] / scene} holds {found} files, but {self.folders['flow'] / scene} holds "
                    f"{length - 1}. N frames need N-1 .flo files, each from one frame to the next"
                )
        return {"frames": length}

    def path(self, folder: str, scene: str, frame: int) -> Path:
        """The file of one frame of a variant or a label."""
        return self._files(folder, scene)[frame]

    def read(self, folder: str, scene: str, frame: int) -> np.ndarray:
        """The array in that file. Frames of more than 8 bits come as floats."""
        path = self.path(folder, scene, frame)
        if folder not in layout.LABELS:
            if (folder, scene) not in self.videos:
                self.videos[folder, scene] = Video(path.parent, self._files(folder, scene))
            return self.videos[folder, scene].levelled(next(pictures.read_pages(path)))
        label = layout.LABELS[folder].read(path)
        if folder == "flow" and INVALID in self.folders and frame < len(self._files(INVALID, scene)):
            invalid = pictures.read_mask(self.path(INVALID, scene, frame)) > 0
            if invalid.shape != label.shape[:2]:
                raise InputError(f"{self.path(INVALID, scene, frame)} differs in size from {path}")
            label[invalid] = np.nan
        return label

    def _covers(self, label: str) -> bool:
        return label in self.folders and all((self.folders[label] / scene).is_dir() for scene in self.scenes)

    def _files(self, folder: str, scene: str) -> list[Path]:
        if (folder, scene) not in self.listed:
            suffixes = SUFFIXES.get(folder, pictures.PICTURE_SUFFIXES)
            self.listed[folder, scene] = frame_files(self.folders[folder] / scene, suffixes)
        return self.listed[folder, scene]
