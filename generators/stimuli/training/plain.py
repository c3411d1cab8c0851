"""Untextured shapes and drifting gratings: the paper's datasets B and C."""

from dataclasses import replace

import cv2
import numpy as np

from generators import textures
from generators.stimuli import outlines, paths
from generators.stimuli.stimulus import Canvas, Layer, Stimulus
from generators.stimuli.training.layers import composite
from generators.stimuli.training.optics import Matte


def shapes(rng: np.random.Generator, canvas: Canvas) -> Stimulus:
    """Up to three flat-coloured shapes over a flat, still background."""
    extent = np.array([canvas.width, canvas.height])
    layers = [Layer(paths.poses(canvas, 0, np.zeros(2)))]
    for _ in range(rng.choice(4, p=[0.07, 0.31, 0.31, 0.31])):
        outline = outlines.polygon if rng.random() < 0.7 else outlines.blob
        alpha = outline(rng, rng.uniform(0.15, 0.6) * extent.min(), 0.6)
        velocity = paths.random_velocity(rng, rng.uniform(*canvas.speed))
        path = rng.uniform(0.2, 0.8, 2) * extent + paths.markov_path(rng, canvas, velocity, 0.05)
        layers.append(Layer(paths.poses(canvas, len(alpha) // 2, path, rng.normal(0, 0.01)), alpha))
    colours = rng.integers(0, 256, (len(layers), 3), np.uint8)
    backdrop, *fills = (np.tile(colour, (*extent[::-1], 1)) for colour in colours)
    return composite("shapes", canvas, layers[0], backdrop, list(zip(layers[1:], map(Matte, fills), strict=True)))


def gratings(rng: np.random.Generator, canvas: Canvas) -> Stimulus:
    """A sine grating that fills the frame. Its label is its normal velocity."""
    speed, normal = rng.uniform(*canvas.speed), paths.random_velocity(rng, 1)
    # At least four frames to a cycle, or the direction would be in doubt.
    wavelength = max(5, 4 * speed) * np.exp(rng.uniform(0, 1.5))
    contrast, phase = np.exp(rng.uniform(np.log(0.1), 0)), rng.uniform(0, 2 * np.pi)
    background = Layer(paths.poses(canvas, 0, paths.markov_path(rng, canvas, speed * normal, 0)))

    def paint() -> np.ndarray:
        y, x = np.indices((canvas.height, canvas.width), sparse=True)
        along = (x * normal[0] + y * normal[1]).astype(np.float32)
        frames = np.empty((canvas.frames, canvas.height, canvas.width, 3), np.uint8)
        for t, frame in enumerate(frames):
            wave = np.sin((along - np.float32(speed * t)) * np.float32(2 * np.pi / wavelength) + np.float32(phase))
            cv2.cvtColor((128 + np.float32(127 * contrast) * wave).astype(np.uint8), cv2.COLOR_GRAY2RGB, frame)
        return frames

    return Stimulus(canvas, (background,), {"gratings": paint}, {"wavelength": wavelength, "contrast": contrast})


def _view(rng: np.random.Generator, canvas: Canvas) -> Stimulus:
    """A texture, sharp or smeared, as through a train's window or a microscope: up to twice as fast as a grating."""
    side = 2 * max(canvas.width, canvas.height)
    across, down = np.exp(rng.uniform(np.log(0.3), np.log(12), 2)).tolist()
    texture = cv2.GaussianBlur(textures.random_texture(rng, side, canvas.photos), (0, 0), across, sigmaY=down)
    velocity = paths.random_velocity(rng, 2 * rng.uniform(*canvas.speed))
    ground = Layer(paths.poses(canvas, side // 2, canvas.centre + paths.markov_path(rng, canvas, velocity, 0)))
    return composite("view", canvas, ground, texture)


def apertures(rng: np.random.Generator, canvas: Canvas) -> Stimulus:
    """A grating or a drifting view behind a still, plain wall that has a roundish hole, hard-edged or soft."""
    slow = replace(canvas, speed=(canvas.speed[0], canvas.speed[1] * rng.uniform(0.2, 1)))
    behind = gratings(rng, slow) if rng.random() < 0.35 else _view(rng, canvas)
    extent = np.array([canvas.width, canvas.height])
    across = rng.uniform(0.25, 1) * extent.min()
    feather = 0.6 if rng.random() < 0.4 else rng.uniform(0.02, 0.2) * across
    hole = outlines.blob(rng, across, feather, lumpiness=0.04)
    still = paths.poses(canvas, 0, np.zeros(2))
    whole = slice(0, canvas.height), slice(0, canvas.width)
    placed = Layer(paths.poses(canvas, len(hole) // 2, rng.uniform(0.3, 0.7, 2) * extent))
    open_share = placed.place(hole, 0, whole, cv2.BORDER_CONSTANT)
    wall = np.full((canvas.height, canvas.width, 3), 128 if rng.random() < 0.7 else rng.integers(256), np.uint8)

    (paint_behind,) = behind.variants.values()

    def paint() -> np.ndarray:
        frames = paint_behind()
        return np.stack([cv2.blendLinear(frame, wall, open_share, 1 - open_share) for frame in frames])

    # What lies behind is the label for as far as it shows at all.
    opaque = Layer(still, (open_share < 0.05).astype(np.float32))
    return Stimulus(canvas, (*behind.layers, opaque), {"apertures": paint}, behind.parameters)
