"""The second-order benchmark's scenes: a carrier on a Markov path, over a photograph."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import NormalDist

import cv2
import numpy as np

from generators import textures
from generators.stimuli import outlines, paths
from generators.stimuli.second_order import modulations
from generators.stimuli.second_order.modulations import Carrier, Effect
from generators.stimuli.second_order.novel_modulations import NOVEL
from generators.stimuli.stimulus import Canvas, Layer, Stimulus, blend
from multiorder.errors import InputError

SPEEDS = (4.0, 15.0)
VELOCITY_STEP = 0.25
FULL_SIDE = 512
"""In smaller frames the carrier shrinks in proportion."""
PIXEL_NOISE = 0.04

Modulation = Callable[[np.random.Generator, Carrier], Effect]


def shrinkage(size: tuple[int, int]) -> float:
    """The scale of the carrier, and of its default speeds, in frames of this size."""
    return min(1.0, min(size) / FULL_SIDE)


def second_order(
    rng: np.random.Generator,
    canvas: Canvas,
    velocity: np.ndarray | None = None,
    hard: bool = False,
    kinds: Mapping[str, Modulation] = modulations.OVER_PHOTOGRAPHS,
    panning: bool = False,
    *,
    depth: float = 1,
    size: float | None = None,
) -> Stimulus:
    """One scene in all seven modulations.

    At the middle frame the carrier's centre is on the central pixel and moves at ``velocity``,
    which is drawn if not given. ``hard`` adds a panning ground, pixel noise and two rivals.
    ``depth`` is how much of the modulation shows, and ``size`` the carrier's longer side.
    """
    scale = shrinkage((canvas.width, canvas.height))
    drawn = paths.random_velocity(rng, rng.uniform(*canvas.speed))
    velocity = drawn if velocity is None else velocity
    carriers = [_carrier(rng, canvas, scale, canvas.centre, velocity, depth, size)]
    _keep_inside(canvas, carriers[0])
    shift = _textured_place(rng, canvas, carriers[0], photo := _photograph(rng, canvas))
    seeds = rng.integers(2**63, size=len(kinds) + 1).tolist()
    pan = paths.random_velocity(rng, rng.uniform(1, 4)) if hard or panning else np.zeros(2)
    ground = Layer(paths.poses(canvas, shift, canvas.centre + paths.markov_path(rng, canvas, pan, 0)))
    if hard:
        bearing = paths.random_velocity(rng, 150 * scale)
        for side in (1, -1):
            heading = paths.random_velocity(rng, rng.uniform(*canvas.speed))
            start = canvas.centre + side * bearing + rng.normal(0, 8 * scale, 2)
            carriers.insert(0, _carrier(rng, canvas, scale, start, heading, depth, size))
    scene = _Scene(canvas, ground, carriers, hard)
    variants = {
        name: partial(scene.over_photograph, seed, photo, modulation)
        for seed, (name, modulation) in zip(seeds, kinds.items(), strict=False)
    }
    variants["drift_balanced"] = partial(scene.over_noise, seeds[-1])
    parameters = {
        "probe": canvas.centre.tolist(),
        "velocity": velocity.tolist(),
        "carrier_across": carriers[-1].across,
        "pan": pan.tolist(),
    }
    return Stimulus(canvas, (ground, *(carrier.layer for carrier in carriers)), variants, parameters)


def novel(rng: np.random.Generator, canvas: Canvas, panning: bool = False) -> Stimulus:
    """One scene in the modulations that lie outside the paper's seven."""
    scene = second_order(rng, canvas, kinds=NOVEL, panning=panning)
    return replace(scene, variants={name: scene.variants[name] for name in NOVEL})


@dataclass(frozen=True)
class _Scene:
    canvas: Canvas
    ground: Layer
    carriers: list[Carrier]
    hard: bool

    def over_photograph(self, seed: int, photo: np.ndarray, modulation: Modulation) -> np.ndarray:
        return self._paint(np.random.default_rng(seed), photo, modulation)

    def over_noise(self, seed: int) -> np.ndarray:
        rng = np.random.default_rng(seed)
        grain = rng.uniform(0, 2)
        noise = modulations.white_noise(rng, (self.canvas.height, self.canvas.width, 3), grain)
        return self._paint(rng, noise, partial(modulations.drift_balanced, grain=grain), cv2.BORDER_WRAP)

    def _paint(
        self, rng: np.random.Generator, picture: np.ndarray, modulation: Modulation, border: int = cv2.BORDER_REFLECT
    ) -> np.ndarray:
        canvas = self.canvas
        whole = slice(0, canvas.height), slice(0, canvas.width)
        effects = [modulation(rng, carrier) for carrier in self.carriers]
        frames = np.empty((canvas.frames, canvas.height, canvas.width, 3), np.uint8)
        for t, frame in enumerate(frames):
            if t == 0 or (self.ground.poses[t] != self.ground.poses[0]).any():
                ground = self.ground.place(picture, t, whole, border)
            frame[:] = ground
            for carrier, effect in zip(self.carriers, effects, strict=True):
                if covered := carrier.layer.cover(t, canvas.width, canvas.height):
                    blend(frame, covered[0], covered[1] * carrier.depth, effect(ground, t, covered[0]))
            if self.hard:
                noise = np.take(_gaussian_levels(), modulations.white_noise(rng, frame.shape, 0))
                frame[:] = cv2.add(frame, noise, dtype=cv2.CV_8U)
        return frames


@cache
def _gaussian_levels() -> np.ndarray:
    """The 256 quantiles of the pixel noise. Looking random bytes up in them is the quickest draw."""
    return np.round([NormalDist(0, 255 * PIXEL_NOISE).inv_cdf((level + 0.5) / 256) for level in range(256)]).astype(
        np.int8
    )


def _carrier(
    rng: np.random.Generator,
    canvas: Canvas,
    scale: float,
    start: np.ndarray,
    velocity: np.ndarray,
    depth: float,
    size: float | None,
) -> Carrier:
    drawn = rng.uniform(85, 135) * scale
    across = size or drawn
    alpha = outlines.blob(rng, across, rng.uniform(2.7, 5.9) * scale)
    centres = start + paths.markov_path(rng, canvas, velocity, VELOCITY_STEP * scale)
    turn = np.radians(rng.uniform(-1, 1))
    return Carrier(Layer(paths.poses(canvas, len(alpha) // 2, centres, turn), alpha), across, centres, depth)


def _keep_inside(canvas: Canvas, carrier: Carrier) -> None:
    if (np.abs(carrier.centres - canvas.centre) + 0.6 * carrier.across > canvas.centre).any():
        raise InputError(
            f"in {canvas.frames} frames the carrier would leave a {canvas.width}×{canvas.height} frame; "
            "use fewer frames, a larger size or a lower speed"
        )


def _photograph(rng: np.random.Generator, canvas: Canvas) -> np.ndarray:
    """Near its own resolution, which keeps its fine texture. Larger frames see it mirrored."""
    photo = textures.load_photo(canvas.photos[rng.integers(len(canvas.photos))])
    zoom = rng.uniform(1, 1.4)
    return cv2.resize(np.rot90(photo, rng.integers(4)), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)


def _textured_place(rng: np.random.Generator, canvas: Canvas, carrier: Carrier, photo: np.ndarray) -> np.ndarray:
    """The photograph's pixel to put in the centre: of twelve, that with most texture under the path."""
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY).astype(np.float32)
    texture = cv2.blur(np.minimum(np.abs(grey - cv2.blur(grey, (15, 15))), 12), (41, 41))
    extent = np.array(grey.shape[::-1])
    places = (rng.uniform(0.25, 0.75, (12, 1, 2)) * extent).astype(int)
    x, y = np.clip(places + carrier.centres - canvas.centre, 0, extent - 1).astype(int).transpose(2, 0, 1)
    return np.asarray(places[texture[y, x].min(axis=1).argmax(), 0])
