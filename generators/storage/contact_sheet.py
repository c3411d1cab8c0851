"""A dataset at a glance: its variants side by side, with the flow in colour."""

from pathlib import Path

import cv2
import numpy as np

from generators.dataset import Dataset
from multiorder import atomic
from multiorder.media import pictures
from multiorder.media.clips import middle_frame
from multiorder.media.colour import caption, colour_flow, colour_key
from multiorder.media.container import video_writer
from multiorder.media.levels import as_bytes

TILE = 256
"""Pixels that each picture is wide."""


class ContactSheet:
    """The first ``scenes`` scenes of a dataset, on one scale of colour."""

    def __init__(self, dataset: Dataset, scenes: int) -> None:
        self.dataset = dataset
        self.lengths = {scene: dataset.length(scene) for scene in dataset.scenes[:scenes]}
        speeds = (np.linalg.norm(dataset.read("flow", s, middle_frame(n)), axis=2) for s, n in self.lengths.items())
        self.fastest = max(0.5, *(float(np.percentile(np.nan_to_num(speed), 99.9)) for speed in speeds))

    def row(self, scene: str, frame: int) -> np.ndarray:
        """One frame of every variant, its flow, and the key."""
        pictures = {variant: as_bytes(self.dataset.read(variant, scene, frame)) for variant in self.dataset.variants}
        pictures[f"flow of {scene}"] = colour_flow(self.dataset.read("flow", scene, frame), self.fastest)
        height, width = next(iter(pictures.values())).shape[:2]
        size = TILE, max(1, round(TILE * height / width))
        tiles = [
            caption(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), name) for name, picture in pictures.items()
        ]
        return np.hstack([*tiles, colour_key(size[1], self.fastest)])

    def write_picture(self, path: Path) -> None:
        """A contact sheet: a row for each scene's middle frame."""
        sheet = np.vstack([self.row(scene, middle_frame(length)) for scene, length in self.lengths.items()])
        with atomic.replacing(path) as scratch:
            scratch.write_bytes(pictures.encode_png(sheet))

    def write_video(self, path: Path) -> None:
        """The scenes, one after another."""
        with video_writer(path) as append:
            for scene, length in self.lengths.items():
                for frame in range(length - 1):
                    append(self.row(scene, frame))
