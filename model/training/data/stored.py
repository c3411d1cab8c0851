"""Training samples from a dataset's folder."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from generators.dataset import Dataset
from generators.stimuli import training
from generators.storage import layout
from model.inference.window import window
from model.training.data.sample import Request, Sample
from multiorder import run_folder
from multiorder.errors import InputError
from multiorder.media.levels import as_bytes


class Span(NamedTuple):
    """Some successive frames of a scene."""

    scene: str
    first: int
    length: int


def require_training_data(path: Path) -> None:
    """Refuse a dataset that is for testing, and any part of one, down to a scene's folder of frames."""
    path = path.resolve()
    for root in (path, *path.parents[:2]):
        if (root / layout.MANIFEST).exists():
            settings = run_folder.read_record(root / layout.MANIFEST)
            stimuli = settings.get("stimuli")
            if stimuli and stimuli not in training.STIMULI and ".py:" not in stimuli:
                raise InputError(f"{root} holds {stimuli} stimuli, which are for testing alone")
            if settings.get("split") == "test":
                raise InputError(f"{root} was made with --split test, so it is for testing alone")


class Stored:
    """A dataset, as a source. Every twentieth scene is kept for validation; of a lone scene, the last fifth."""

    def __init__(self, dataset: Dataset) -> None:
        require_training_data(dataset.root)
        self.dataset = dataset
        spans = [Span(scene, 0, dataset.length(scene)) for scene in dataset.scenes]
        self.held_out, self.spans = spans[::20], [span for number, span in enumerate(spans) if number % 20]
        if not self.spans:
            scene, _, length = spans[0]
            if length < 4:
                raise InputError(f"one scene of {length} frames leaves none to validate on; four are the least")
            cut = length - max(2, length // 5)
            self.spans, self.held_out = [Span(scene, 0, cut)], [Span(scene, cut, length - cut)]

    def draw(self, rng: np.random.Generator, request: Request) -> Sample:
        """A random place, time and orientation, played backwards half of the time where the labels allow."""
        data, spans, crop = self.dataset, self.held_out if request.validation else self.spans, request.side
        scene, first, length = spans[rng.integers(len(spans))]
        variant = data.variants[rng.integers(len(data.variants))]
        margin = max(0, min(request.frames // 2 - 3, (length - 2) // 2))
        t = int(rng.integers(margin, length - 1 - margin))
        # An odd window has no mirror image in time.
        backward = "flow_backward" in data.labels and request.frames % 2 == 0 and rng.random() < 0.5
        flow = data.read("flow_backward" if backward else "flow", scene, first + t)
        has_mask = "mask" in data.labels
        mask = data.read("mask", scene, first + t + backward) if has_mask else np.zeros(flow.shape[:2], np.uint8)

        # Large frames are reduced, as they are for prediction.
        wide = round(2 * crop / request.zoom)
        side = wide if min(mask.shape) >= wide else min(crop, *mask.shape)
        top, left = (rng.integers(extent - side + 1) for extent in mask.shape)
        mirrored, turns = rng.random() < 0.5, int(rng.integers(4))
        turn = np.linalg.matrix_power([[0, -1], [1, 0]], turns)  # Clockwise, as y points down.
        vectors = turn @ np.diag([-1 if mirrored else 1, 1]) * crop / side

        def cut(array: np.ndarray, interpolation: int) -> np.ndarray:
            if array.shape[:2] != mask.shape:
                raise InputError(f"the frames and labels of {scene} in {data.root} differ in size")
            part = cv2.resize(array[top : top + side, left : left + side], (crop, crop), interpolation=interpolation)
            part = cv2.flip(part, 1) if mirrored else part
            return cv2.rotate(part, turns - 1) if turns else part

        smooth = cv2.INTER_AREA if side > crop else cv2.INTER_LINEAR
        times = first + window(t, length, request.frames)
        frames = np.stack([as_bytes(cut(data.read(variant, scene, time), smooth)) for time in times])
        labels = cv2.transform(cut(flow, cv2.INTER_NEAREST_EXACT), vectors), cut(mask, cv2.INTER_NEAREST_EXACT)
        return Sample(frames[::-1] if backward else frames, *labels, matte=variant.startswith("diffuse"))

    def files(self) -> list[Path]:
        """A frame of each clip and a flow of each scene, by which to tell that the dataset was replaced."""
        data = self.dataset
        return [data.path(folder, scene, 0) for scene in data.scenes for folder in (*data.variants, "flow")]
