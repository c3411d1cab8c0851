"""Writes a video's segmentation, or scores the segmentation of an annotated dataset."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from generators.dataset import Dataset, find_root
from generators.storage import layout
from model.segmentation.graph import affinity_map
from model.segmentation.segmenter import MAX_OBJECTS, Segmenter
from multiorder import atomic
from multiorder.command import progress_bar
from multiorder.errors import InputError
from multiorder.media import pictures
from multiorder.media.colour import heat_map
from multiorder.media.container import video_writer
from multiorder.media.levels import as_bytes
from multiorder.media.numbering import frame_files
from multiorder.media.video import Video

_HUES = np.array([[(number * 158 % 256, 255, 255) for number in range(MAX_OBJECTS)]], np.uint8)
PALETTE = np.pad(cv2.cvtColor(_HUES, cv2.COLOR_HSV2RGB_FULL)[0], ((1, 0), (0, 0)))


@dataclass(frozen=True)
class Annotated:
    """A sequence, and the file of each frame's true mask."""

    group: str
    name: str
    video: Video
    masks: list[Path]


def write_segmentation(segmenter: Segmenter, video: Video, out: Path, point: tuple[int, int] | None = None) -> None:
    """Fill the new folder ``out`` with a mask for each frame, ``overlay.mp4``, and a point's ``affinity.mp4``."""
    height, width = next(iter(video)).shape[:2]
    if point and not (0 <= point[0] < width and 0 <= point[1] < height):
        raise InputError(f"the point {point} lies outside the {width}×{height} frame")
    with atomic.new_folder(out) as folder, progress_bar("Segmenting", video.length) as advance, ExitStack() as stack:
        overlay = stack.enter_context(video_writer(folder / "overlay.mp4", video.rate))
        if point:
            links = stack.enter_context(video_writer(folder / "affinity.mp4", video.rate))
        for t, (frame, found) in enumerate(zip(map(as_bytes, video), segmenter.stream(video), strict=True)):
            mask = Image.fromarray(found.labels)
            mask.putpalette(PALETTE.tobytes())
            mask.save(folder / f"frame_{t:04d}.png", compress_level=1)
            tinted = cv2.addWeighted(frame, 0.5, np.asarray(mask.convert("RGB")), 0.5, 0)
            overlay(cv2.copyTo(tinted, found.labels, frame.copy()))
            if point:
                heat = heat_map(affinity_map(segmenter.model, found.nodes, point, (height, width)))
                links(cv2.drawMarker(cv2.addWeighted(frame, 0.3, heat, 0.7, 0), point, (0, 255, 255), thickness=2))
            advance(1)


def find_annotated(path: Path) -> list[Annotated]:
    """The sequences of a DAVIS-layout folder or of one of our datasets; none for anything else."""
    if (path / "JPEGImages").is_dir():
        return list(_davis(path))
    if not (root := find_root(path)) or not (root / layout.MANIFEST).exists() or not path.is_dir():
        return []
    dataset = Dataset(path)
    return [
        Annotated(variant, scene, Video(root / variant / scene), frame_files(root / "mask" / scene))
        for variant in dataset.variants
        for scene in dataset.scenes
    ]


def _davis(root: Path) -> Iterable[Annotated]:
    """The first resolution and kind of annotation that the folder has, 480p and the semi-supervised kind first."""
    images = root / "JPEGImages"
    places = [
        (images / resolution, root / kind / resolution)
        for resolution in ("480p", "Full-Resolution", "1080p", "")
        for kind in ("Annotations", "Annotations_unsupervised")
    ]
    frames, annotations = next((pair for pair in places if all(map(Path.is_dir, pair))), (images, None))
    folders = sorted(frames.glob("[!.]*/"))
    if not annotations or not folders:
        raise InputError(
            f"{root} needs sequences in JPEGImages, and their masks in Annotations or Annotations_unsupervised"
        )
    for folder in folders:
        video = Video(folder)
        masks = [annotations / folder.name / f"{file.stem}.png" for file in video.files]
        if missing := [mask for mask in masks if not mask.exists()]:
            raise InputError(f"the annotation {missing[0]} is missing")
        yield Annotated("DAVIS", folder.name, video, masks)


def iou(found: np.ndarray, truth: np.ndarray) -> float:
    """Intersection over union; 1 where both are empty."""
    return float((found & truth).sum() / union) if (union := (found | truth).sum()) else 1.0


def _overlaps(segmenter: Segmenter, sequence: Annotated) -> Iterator[tuple[float, float]]:
    for file, found in zip(sequence.masks, segmenter.stream(sequence.video), strict=False):
        (truth, void), foreground = pictures.read_annotation(file), found.labels > 0
        if truth.shape != foreground.shape:
            raise InputError(f"{file} differs in size from its frame")
        if truth.any():
            yield (own := iou(foreground & ~void, truth)), max(own, iou(~foreground & ~void, truth))


def score_segmentation(segmenter: Segmenter, sequences: list[Annotated], out: Path) -> dict[str, list[float]]:
    """Each group's mean IoU, picking foreground itself and with the polarity that suits the truth.

    Void pixels, and frames with nothing annotated, are left out. ``out/iou.json`` gets every sequence's figures.
    """
    groups: dict[str, dict[str, list[float]]] = {}
    with atomic.new_folder(out) as folder, progress_bar("Segmenting", len(sequences)) as advance:
        for sequence in sequences:
            if frames := list(_overlaps(segmenter, sequence)):
                groups.setdefault(sequence.group, {})[sequence.name] = np.mean(frames, axis=0).tolist()
            advance(1)
        if not groups:
            raise InputError("no frame has an annotated object")
        means = {group: np.mean(list(scores.values()), axis=0).tolist() for group, scores in groups.items()}
        record = {"format": 1, "columns": ["iou", "iou_best_polarity"], "means": means, "sequences": groups}
        atomic.write_text(folder / "iou.json", json.dumps(record, indent=1))
    return means
