"""The psychophysicist's stimuli. Each label is the physical motion, whatever people see.

Lengths are pixels, speeds pixels a frame, contrasts Michelson, and directions degrees clockwise
from rightward. A direction of ``None`` is drawn at random.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from generators.stimuli import paths
from generators.stimuli.stimulus import Canvas, Layer, Stimulus

Picture = Callable[[int], np.ndarray]
"""A frame's contrast, from −1 to 1, ``(H, W)``."""


class Drift:
    """A velocity, and the frame's coordinates along and across it."""

    def __init__(self, rng: np.random.Generator, canvas: Canvas, direction: float | None) -> None:
        self.canvas = canvas
        self.speed, drawn = rng.uniform(*canvas.speed), rng.uniform(0, 360)
        self.direction = drawn if direction is None else direction
        self.heading = np.array([np.cos(np.radians(self.direction)), np.sin(np.radians(self.direction))])
        self.y, self.x = (np.indices((canvas.height, canvas.width)) - canvas.centre[::-1, None, None]).astype(
            np.float32
        )
        self.along, self.across = self.axis(0), self.axis(90)

    def axis(self, turn: float) -> np.ndarray:
        """Each pixel's position along the direction ``turn`` degrees from the drift's."""
        angle = np.radians(self.direction + turn)
        return np.asarray(self.x * np.float32(np.cos(angle)) + self.y * np.float32(np.sin(angle)))

    def stimulus(self, pictures: dict[str, Picture], path: np.ndarray | None = None, **parameters: Any) -> Stimulus:
        """Grey variants that are labelled with this drift, or with the positions ``path``."""
        velocity = self.speed * self.heading
        path = np.arange(self.canvas.frames)[:, None] * velocity if path is None else path

        def painter(picture: Picture) -> Callable[[], np.ndarray]:
            def paint() -> np.ndarray:
                return grey_frames(self.canvas, picture)

            return paint

        variants = {name: painter(picture) for name, picture in pictures.items()}
        record = {"velocity": velocity.tolist(), "probe": self.canvas.centre.tolist(), **parameters}
        return Stimulus(self.canvas, (Layer(paths.poses(self.canvas, 0, path)),), variants, record)


def grey_frames(canvas: Canvas, picture: Picture) -> np.ndarray:
    """Paint each frame's contrast about mid-grey: ``uint8`` RGB ``(T, H, W, 3)``."""
    frames = np.empty((canvas.frames, canvas.height, canvas.width, 3), np.uint8)
    for t, frame in enumerate(frames):
        frame[:] = (128.5 + 127 * picture(t).clip(-1, 1)).astype(np.uint8)[..., None]
    return frames


def wave(position: np.ndarray, wavelength: float, phase: float = 0) -> np.ndarray:
    """A sine."""
    return np.asarray(np.sin(position * np.float32(2 * np.pi / wavelength) + np.float32(phase)))


def _dots(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, size: float) -> np.ndarray:
    """Black and white squares, which repeat after 256."""
    squares = rng.choice(np.array([-1, 1], np.float32), (256, 256))
    return np.asarray(squares[(y // size).astype(int) % 256, (x // size).astype(int) % 256])


def reverse_phi(
    rng: np.random.Generator, canvas: Canvas, *, size: float = 8, contrast: float = 0.5, direction: float | None = None
) -> Stimulus:
    """Random squares that step along. In ``reverse_phi``, contrast inverts at each step."""
    drift, seed = Drift(rng, canvas, direction), rng.integers(2**63)

    def phi(t: int) -> np.ndarray:
        return contrast * _dots(np.random.default_rng(seed), drift.along - drift.speed * t, drift.across, size)

    return drift.stimulus({"phi": phi, "reverse_phi": lambda t: (-1) ** t * phi(t)})


def missing_fundamental(
    rng: np.random.Generator, canvas: Canvas, *, contrast: float = 0.5, direction: float | None = None
) -> Stimulus:
    """A square wave in quarter-cycle steps, with and without its first harmonic."""
    drift, phase = Drift(rng, canvas, direction), rng.uniform(0, 2 * np.pi)
    period = max(4 * drift.speed, 1)

    def fundamental(t: int) -> np.ndarray:
        return contrast * wave(drift.along - drift.speed * t, period, phase)

    def square(t: int) -> np.ndarray:
        return np.asarray(contrast * np.sign(fundamental(t)))

    return drift.stimulus(
        {"square_wave": square, "missing_fundamental": lambda t: square(t) - 4 / np.pi * fundamental(t)}
    )


def gabor_array(
    rng: np.random.Generator,
    canvas: Canvas,
    *,
    size: float = 40,
    wavelength: float = 16,
    contrast: float = 0.8,
    coherence: float = 1,
    direction: float | None = None,
) -> Stimulus:
    """Still patches, ``size`` apart, of randomly oriented Gabors or of plaids.

    The share ``coherence`` of them fit the one velocity; each of the others fits its own.
    """
    drift = Drift(rng, canvas, direction)
    y, x = np.indices((canvas.height, canvas.width), np.float32)
    cell = (y // size).astype(int), (x // size).astype(int)
    shape = cell[0].max() + 1, cell[1].max() + 1
    x, y = x % size - size / 2, y % size - size / 2
    envelope = contrast * np.exp(-(x**2 + y**2) / (2 * (size / 6) ** 2))
    orientation, phase, stray = rng.uniform(0, 2 * np.pi, (3, *shape))
    heading = np.where(rng.random(shape) < coherence, np.radians(drift.direction), stray)

    def gabors(t: int, turn: float = 0) -> np.ndarray:
        normal = orientation + turn
        travelled = drift.speed * t * np.cos(normal - heading) + phase * wavelength
        return np.asarray(
            envelope * wave(x * np.cos(normal)[cell] + y * np.sin(normal)[cell] - travelled[cell], wavelength)
        )

    whole = canvas.height // size, canvas.width // size
    patches = [[(c + 0.5) * size, (r + 0.5) * size, np.degrees(heading[r, c])] for r, c in np.ndindex(*map(int, whole))]
    return drift.stimulus(
        {"gabors": gabors, "plaids": lambda t: (gabors(t) + gabors(t, np.pi / 2)) / 2}, patches=patches
    )


def diamond(
    rng: np.random.Generator, canvas: Canvas, *, size: float = 96, radius: float = 12, contrast: float = 0.8
) -> Stimulus:
    """A diamond's outline, ``size`` from centre to corner, on a circular path.

    It is ``whole``, or its corners lie behind ``visible`` or ``invisible`` occluders.
    """
    drift = Drift(rng, canvas, None)
    angles = np.radians(drift.direction) + np.arange(canvas.frames) * drift.speed / radius
    path = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    # Four windows along the sides, which no corner ever enters.
    windows = (np.abs(np.abs(drift.x) - np.abs(drift.y)) < size - 2.5 * radius - size / 4) & (
        np.abs(np.abs(drift.x) + np.abs(drift.y) - size) < 1.5 * radius + 8
    )

    def outline(t: int) -> np.ndarray:
        distance = np.abs(np.abs(drift.x - path[t, 0]) + np.abs(drift.y - path[t, 1]) - size) / np.sqrt(2)
        return np.asarray(contrast * np.clip(2.5 - distance, 0, 1))

    pictures: dict[str, Picture] = {
        "whole": outline,
        "visible": lambda t: np.where(windows, outline(t), -contrast / 2),
        "invisible": lambda t: windows * outline(t),
    }
    sides = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * size / 2
    return drift.stimulus(pictures, path, sides=(canvas.centre + sides + path[:, None]).tolist())


def barber_pole(
    rng: np.random.Generator,
    canvas: Canvas,
    *,
    size: float = 192,
    width: float = 48,
    wavelength: float = 24,
    contrast: float = 0.8,
    direction: float | None = None,
) -> Stimulus:
    """A grating in a long aperture, whose long side lies 45° clockwise of the grating's motion."""
    drift, phase = Drift(rng, canvas, direction), rng.uniform(0, 2 * np.pi)
    aperture = contrast * ((np.abs(drift.axis(45)) < size / 2) & (np.abs(drift.axis(135)) < width / 2))
    return drift.stimulus({"barber_pole": lambda t: aperture * wave(drift.along - drift.speed * t, wavelength, phase)})


def gabor(
    rng: np.random.Generator,
    canvas: Canvas,
    *,
    size: float = 64,
    wavelength: float = 32,
    contrast: float = 1,
    direction: float | None = None,
) -> Stimulus:
    """A grating under a Gaussian of sd ``size``, and two more ways to show it.

    ``plaid`` sums two gratings at ±30°. ``drift_balanced`` reveals fresh noise along its crests.
    """
    drift, phase, seed = Drift(rng, canvas, direction), rng.uniform(0, 2 * np.pi), int(rng.integers(2**63))
    envelope = np.float32(contrast) * np.exp(-(drift.x**2 + drift.y**2) / np.float32(2 * size**2))

    def grating(t: int, turn: float = 0) -> np.ndarray:
        return wave(drift.axis(turn) - np.float32(drift.speed * t), wavelength, phase)

    def drift_balanced(t: int) -> np.ndarray:
        still, fresh = (_dots(np.random.default_rng([seed, n]), drift.x, drift.y, 2) for n in (0, t + 1))
        return np.asarray(envelope * np.where(grating(t) > 0, fresh, still))

    return drift.stimulus({
        "gabor": lambda t: envelope * grating(t),
        "plaid": lambda t: envelope * (grating(t, 30) + grating(t, -30)) / 2,
        "drift_balanced": drift_balanced,
    })  # fmt: skip


def contrast_modulated(
    rng: np.random.Generator,
    canvas: Canvas,
    *,
    depth: float = 1,
    wavelength: float = 96,
    size: float = 2,
    contrast: float = 0.5,
    direction: float | None = None,
) -> Stimulus:
    """Binary noise of grain ``size`` whose contrast is a drifting sine of modulation ``depth``.

    The noise is ``static``, or ``dynamic``: redrawn each frame.
    """
    drift, phase, seed = Drift(rng, canvas, direction), rng.uniform(0, 2 * np.pi), int(rng.integers(2**63))

    def modulated(t: int, draw: int = 0) -> np.ndarray:
        envelope = 1 + depth * wave(drift.along - drift.speed * t, wavelength, phase)
        return np.asarray(contrast * envelope * _dots(np.random.default_rng([seed, draw]), drift.x, drift.y, size))

    return drift.stimulus({"static": modulated, "dynamic": lambda t: modulated(t, t)})


def plaid(
    rng: np.random.Generator,
    canvas: Canvas,
    *,
    size: float = 192,
    wavelength: float = 32,
    contrast: float = 0.8,
    direction: float | None = None,
) -> Stimulus:
    """Two gratings that move as one pattern, in a round window ``size`` across.

    In ``type_1`` they move 45° to either side of the pattern. In ``type_2`` both lie clockwise of it, by 48° and 71°
    (Ferrera and Wilson, 1990), so the mean of their velocities points 55° away from the pattern's.
    """
    drift, phases = Drift(rng, canvas, direction), rng.uniform(0, 2 * np.pi, 2)
    window = contrast / 2 * np.clip((size / 2 - np.hypot(drift.x, drift.y)) / (size / 16), 0, 1)

    def gratings(turns: tuple[float, float], t: int) -> np.ndarray:
        travelled = drift.speed * t * np.cos(np.radians(turns))
        waves = (wave(drift.axis(turns[n]) - np.float32(travelled[n]), wavelength, phases[n]) for n in (0, 1))
        return np.asarray(window * sum(waves))

    return drift.stimulus({"type_1": partial(gratings, (-45, 45)), "type_2": partial(gratings, (48.2, 70.5))})
