"""Random-dot kinematograms."""

from functools import partial

import cv2
import numpy as np

from generators.stimuli.psychophysics.classics import Drift
from generators.stimuli.stimulus import Canvas, Stimulus

SUBPIXELS = 4
"""Bits of each dot's position below a pixel."""


def random_dots(
    rng: np.random.Generator,
    canvas: Canvas,
    *,
    coherence: float = 1,
    size: float = 4,
    density: float = 0.05,
    contrast: float = 1,
    direction: float | None = None,
) -> Stimulus:
    """Bright dots, ``size`` across, that cover the share ``density`` of a grey frame.

    At each step the share ``coherence`` of them, drawn afresh, moves with the signal. The others jump to a
    ``random_position`` (Britten and colleagues, 1992), or take a step of the same length in a ``random_direction``.
    """
    drift, extent = Drift(rng, canvas, direction), np.array([canvas.width, canvas.height]) + 2 * size
    count = max(1, round(density * extent.prod() / (np.pi * size**2 / 4)))
    anywhere = rng.uniform(0, 1, (canvas.frames, count, 2)) * extent
    signal = rng.random((canvas.frames, count, 1)) < coherence
    headings = rng.uniform(0, 2 * np.pi, (canvas.frames, count, 1)) - (0, np.pi / 2)

    def places(noise: np.ndarray) -> np.ndarray:
        return np.asarray(
            (anywhere[0] + np.where(signal, drift.speed * drift.heading, noise).cumsum(axis=0)) % extent - size
        )

    def picture(places: np.ndarray, t: int) -> np.ndarray:
        frame = np.zeros((canvas.height, canvas.width), np.uint8)
        for centre in np.round(places[t] * 2**SUBPIXELS).astype(int).tolist():
            cv2.circle(frame, centre, round(size / 2 * 2**SUBPIXELS), (255,), -1, cv2.LINE_AA, SUBPIXELS)
        return np.asarray(frame * np.float32(contrast / 255))

    jumps = rng.uniform(0, 1, anywhere.shape) * extent
    return drift.stimulus({
        "random_position": partial(picture, places(jumps)),
        "random_direction": partial(picture, places(drift.speed * np.cos(headings))),
    })  # fmt: skip
