"""Matte, glass and metal blobs over a textured backdrop: cheap stand-ins for natural video."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from generators import textures
from generators.stimuli import outlines, paths
from generators.stimuli.stimulus import Canvas, Layer, Stimulus, blend
from generators.stimuli.training import optics


def layers(
    rng: np.random.Generator,
    canvas: Canvas,
    specular: float = 0.7,
    surface: Callable[..., optics.Look] = optics.bumpy,
    lit: float = 0,
) -> Stimulus:
    """Up to three blobs, of which the share ``specular`` refract or reflect through ``surface``.

    Of the others, the share ``lit`` are in a light that changes.
    """
    extent = np.array([canvas.width, canvas.height])
    side = int(1.5 * extent.max())
    backdrop = textures.random_texture(rng, side, canvas.photos)
    count = rng.choice(4, p=[0.12, 0.43, 0.33, 0.12])
    background = _background(rng, canvas, side, alone=count == 0, fastest=canvas.speed[1])
    blobs: list[tuple[Layer, optics.Look]] = []
    for _ in range(count):
        layer = _blob(rng, canvas, extent)
        assert layer.alpha is not None
        if rng.random() >= specular:
            texture = textures.random_texture(rng, len(layer.alpha), canvas.photos)
            blobs.append(
                (layer, optics.lit(rng, layer, texture) if lit and rng.random() < lit else optics.Matte(texture))
            )
        else:
            mirrored = textures.random_texture(rng, 96, canvas.photos) if rng.random() < 0.2 else None
            blobs.append((layer, surface(rng, layer, mirrored)))
    looks = [type(look).__name__.lower() for _, look in blobs]
    return composite("layers", canvas, background, backdrop, blobs, looks=looks)


def composite(
    name: str,
    canvas: Canvas,
    background: Layer,
    backdrop: np.ndarray,
    nearer: Sequence[tuple[Layer, optics.Look]] = (),
    **parameters: object,
) -> Stimulus:
    """One variant: the ``nearer`` layers, from back to front, over a background that carries ``backdrop``."""

    def paint() -> np.ndarray:
        whole = slice(0, canvas.height), slice(0, canvas.width)
        frames = np.empty((canvas.frames, canvas.height, canvas.width, 3), np.uint8)
        for t, frame in enumerate(frames):
            frame[:] = background.place(backdrop, t, whole, cv2.BORDER_REFLECT)
            for layer, look in nearer:
                if covered := layer.cover(t, canvas.width, canvas.height):
                    blend(frame, *covered, look.show(layer, t, covered[0], frame))
        return frames

    return Stimulus(canvas, (background, *(layer for layer, _ in nearer)), {name: paint}, parameters)


def _background(rng: np.random.Generator, canvas: Canvas, side: int, alone: bool, fastest: float) -> Layer:
    """Still, drifting, or swept along by a camera that may also turn and approach."""
    kind = rng.uniform(0.33, 1) if alone else rng.uniform(0, 0.85)
    if kind < 0.38:
        return Layer(paths.poses(canvas, side // 2, canvas.centre))
    speed = rng.uniform(0, 0.25 * fastest) if kind < 0.7 else rng.uniform(0, 1.5 * fastest)
    path = paths.markov_path(rng, canvas, paths.random_velocity(rng, speed), rng.uniform(0, 0.02) * speed)
    turn, growth = rng.normal(0, (0.001, 0.003)) * (1 + speed) if rng.random() < 0.35 else (0, 0)
    brevity = min(1, 16 / canvas.frames)  # A long clip zooms no further than a short one.
    return Layer(paths.poses(canvas, side // 2, canvas.centre + path, turn, growth * brevity))


def _blob(rng: np.random.Generator, canvas: Canvas, extent: np.ndarray) -> Layer:
    across = rng.uniform(0.22, 0.65) * extent.min()
    feather = 0.5 if rng.random() < 0.3 else rng.uniform(0.5, 4)
    if rng.random() < 0.15:
        alpha = outlines.polygon(rng, across, feather)
    else:
        alpha = outlines.blob(rng, across, feather, rng.uniform(0.1, 0.35))
    velocity = paths.random_velocity(rng, rng.uniform(*canvas.speed))
    path = rng.uniform(0.15, 0.85, 2) * extent + paths.markov_path(rng, canvas, velocity, rng.uniform(0, 0.2))
    return Layer(paths.poses(canvas, len(alpha) // 2, path, rng.normal(0, 0.008)), alpha)


def sheets(rng: np.random.Generator, canvas: Canvas) -> Stimulus:
    """A cloudy or frosted sheet, as a blob or over the whole frame, that drifts across solid ground or water."""
    extent = np.array([canvas.width, canvas.height])
    side = int(1.5 * extent.max())
    backdrop = textures.random_texture(rng, side, canvas.photos)
    background = _background(rng, canvas, side, alone=False, fastest=0.3 * canvas.speed[1])
    nearer: list[tuple[Layer, optics.Look]] = []
    whole = np.ones((4 * side + 1,) * 2, np.float32)
    if rng.random() < 0.3:
        water = Layer(background.poses @ [[1, 0, -1.5 * side], [0, 1, -1.5 * side], [0, 0, 1]], whole)
        nearer.append((water, replace(optics.bumpy(rng, water, None, slowest=0.05), curvature=0, frost=0)))
    sheet = _blob(rng, canvas, extent)
    if rng.random() < 0.6:
        velocity = paths.random_velocity(rng, rng.uniform(canvas.speed[0], 0.7 * canvas.speed[1]))
        sheet = Layer(paths.poses(canvas, 2 * side, paths.markov_path(rng, canvas, velocity, 0.05)), whole)
    nearer.append((sheet, optics.cloudy(rng, sheet)))
    return composite("sheets", canvas, background, backdrop, nearer, looks=["translucent"])
