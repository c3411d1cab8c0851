"""Where training samples come from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import cv2
import numpy as np

from generators import textures
from generators.dataset import Dataset
from generators.stimuli.training import Canvas, Stimulus, layers, lines, optics, plain
from model.inference.window import window
from model.network import WINDOW
from multiorder.errors import InputError


@dataclass(frozen=True)
class Sample:
    """A window of frames, and the labels at its middle."""

    frames: np.ndarray
    flow: np.ndarray
    objects: np.ndarray
    """``uint8`` ``(H, W)``, above zero on objects."""
    matte: bool
    """Whether nothing in it refracts or reflects."""


class Source(Protocol):
    """Draws square samples. Validation samples share no scene with training samples."""

    def draw(self, rng: np.random.Generator, crop: int, validation: bool) -> Sample: ...


@dataclass(frozen=True)
class Painted:
    """Stimuli made as they are needed."""

    family: Callable[[np.random.Generator, Canvas], Stimulus]
    speed: tuple[float, float] = (0.3, 11)
    snow: bool = False
    """Heavy, coarse noise over the whole frame, as on a poor signal."""
    behind: bool = False
    """Whether the object, which weighs more in the loss, is the background."""

    def draw(self, rng: np.random.Generator, crop: int, validation: bool) -> Sample:
        """A new scene."""
        photos = textures.SPLIT_PHOTOS["validation" if validation else "train"]
        canvas = Canvas(crop, crop, WINDOW, self.speed, photos)
        stimulus = self.family(rng, canvas)
        (paint,) = stimulus.variants.values()
        mask = stimulus.mask(canvas.middle)
        labels = stimulus.flow(canvas.middle, canvas.middle + 1), (mask == 0).view(np.uint8) if self.behind else mask
        frames = _snowy(rng, paint()) if self.snow else paint()
        return Sample(frames, *labels, matte="specular" not in stimulus.parameters.get("looks", ()))


def _snowy(rng: np.random.Generator, frames: np.ndarray) -> np.ndarray:
    strength, grain = rng.uniform(0.2, 1) * frames[0].std(axis=(0, 1)).mean(), rng.uniform(1, 6)
    snow = np.stack([textures.smooth_noise(rng, len(frame), grain, 1) for frame in frames])
    return np.asarray((frames + np.float32(strength) * snow).clip(0, 255), np.uint8)


PAINTED = {
    "layers": Painted(layers.layers),
    "matte-layers": Painted(partial(layers.layers, specular=0)),
    "snowy-layers": Painted(partial(layers.layers, specular=0), (0.3, 6), snow=True),
    "panes": Painted(partial(layers.layers, specular=1, surface=optics.flat)),
    "spinning-layers": Painted(partial(layers.layers, specular=1, surface=partial(optics.bumpy, slowest=0.2))),
    "travel": Painted(lines.travel, (0.5, 13)),
    "screens": Painted(lines.screens, (0.7, 3), behind=True),
    "sticks": Painted(lines.sticks, (0.7, 3)),
    "idle-sticks": Painted(lines.sticks, (0.05, 2)),
    "shapes": Painted(plain.shapes),
    "gratings": Painted(plain.gratings, (0, 6)),
}
PLAIN = ("shapes", "gratings")


class Stored:
    """A dataset's folder. Every twentieth scene is kept for validation."""

    def __init__(self, dataset: Dataset) -> None:
        if dataset.settings.get("stimuli", "").startswith("second-order"):
            raise InputError(f"{dataset.root} holds second-order stimuli, which are for testing alone")
        self.dataset = dataset
        scenes = [(scene, dataset.length(scene)) for scene in dataset.scenes]
        self.held_out = scenes[::20]
        self.scenes = [scene for number, scene in enumerate(scenes) if number % 20] or scenes

    def draw(self, rng: np.random.Generator, crop: int, validation: bool) -> Sample:
        """A random place, time and orientation, played backwards half of the time where the labels allow."""
        data, scenes = self.dataset, self.held_out if validation else self.scenes
        scene, length = scenes[rng.integers(len(scenes))]
        variant = data.variants[rng.integers(len(data.variants))]
        margin = min(5, (length - 2) // 2)
        t = int(rng.integers(margin, length - 1 - margin))
        backward = "flow_backward" in data.labels and rng.random() < 0.5
        flow = data.read("flow_backward" if backward else "flow", scene, t)
        has_mask = "mask" in data.labels
        mask = data.read("mask", scene, t + backward) if has_mask else np.zeros(flow.shape[:2], np.uint8)

        # Large frames are halved, as they are for prediction.
        side = 2 * crop if min(mask.shape) >= 2 * crop else min(crop, *mask.shape)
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
        frames = np.stack([cut(data.read(variant, scene, i), smooth) for i in window(t, length)])
        labels = cv2.transform(cut(flow, cv2.INTER_NEAREST_EXACT), vectors), cut(mask, cv2.INTER_NEAREST_EXACT)
        return Sample(frames[::-1] if backward else frames, *labels, matte=variant.startswith("diffuse"))
