"""Square matte scenes for training, of straight lines. A line shows only the motion across itself."""

import cv2
import numpy as np
from scipy.linalg import expm

from generators import textures
from generators.stimuli import outlines, paths
from generators.stimuli.stimulus import Canvas, Layer, Stimulus
from generators.stimuli.training.layers import composite
from generators.stimuli.training.optics import Matte


def travel(rng: np.random.Generator, canvas: Canvas) -> Stimulus:
    """Ground that looms and shears as a road does: partly faint, and often marked along the way."""
    side, speed = 2 * canvas.width, rng.uniform(*canvas.speed)
    velocity = paths.random_velocity(rng, speed)
    ground = textures.random_texture(rng, side, canvas.photos).astype(np.float32)
    contrast = np.exp(rng.uniform(-2, 0.5) + textures.smooth_noise(rng, side, side / 4, 1)).clip(0.04, 1)
    ground = (rng.uniform(30, 200) + contrast * (ground - ground.mean())).clip(0, 255).astype(np.uint8)
    heading, spread = np.arctan2(velocity[1], velocity[0]), rng.choice([0.15, 2])
    for angle in rng.normal(heading, spread, rng.integers(7)):
        _rule(rng, ground, rng.uniform(0.25, 0.75, 2) * side, angle, 3 * side, rng.integers(0, 256, 3))

    # The velocity is an affine function of place, which holds all through the clip.
    field = np.zeros((3, 3))
    field[:2, :2] = (rng.normal(0, 0.012) * np.eye(2) + rng.normal(0, 0.01, (2, 2))) * (0.3 + speed / 5)
    field[:2, 2] = velocity - field[:2, :2] @ canvas.centre
    times = np.arange(canvas.frames) - canvas.middle
    poses = expm(field * times[:, None, None]) @ paths.poses(canvas, side // 2, canvas.centre)
    return composite("travel", canvas, Layer(poses), ground)


def screens(rng: np.random.Generator, canvas: Canvas) -> Stimulus:
    """A line drawing that swerves behind a still screen, whose holes hide the ends of its lines."""
    extent = canvas.width
    paper, ink, screen = _colours(rng)
    drawing, holes = np.tile(paper, (2 * extent, 2 * extent, 1)), np.zeros((extent, extent), np.float32)
    for place in _places(rng, extent):
        _rule(rng, drawing, place + extent / 2 + rng.normal(0, 2, 2), rng.uniform(0, np.pi), 0.45 * extent, ink)
        hole = outlines.polygon(rng, rng.uniform(0.2, 0.32) * extent, 0.5)
        if covered := Layer(paths.poses(canvas, len(hole) // 2, place), hole).cover(0, extent, extent):
            holes[covered[0]] = np.maximum(holes[covered[0]], covered[1])
    behind = Layer(paths.poses(canvas, extent, canvas.centre + _swerve(rng, canvas)))
    before = Layer(paths.poses(canvas, 0, np.zeros(2)), 1 - holes)
    return composite("screens", canvas, behind, drawing, [(before, Matte(np.tile(screen, (extent, extent, 1))))])


def sticks(rng: np.random.Generator, canvas: Canvas) -> Stimulus:
    """Lines like those of ``screens``, but their ends are real, and each goes its own way on a card of paper."""
    extent = canvas.width
    paper, ink, _ = _colours(rng)
    cards = []
    for place in _places(rng, extent):
        length, angle = rng.uniform(0.14, 0.3) * extent, rng.uniform(0, np.pi)
        side = int(1.5 * length) + 6
        alpha, card = np.zeros((side, side), np.float32), np.tile(paper, (side, side, 1))
        cv2.fillConvexPoly(alpha, _bar(side / 2, angle, length + 4, 0.14 * extent), (1,), shift=4)
        _rule(rng, card, side / 2, angle, length, ink)
        cards.append((Layer(paths.poses(canvas, side // 2, place + _swerve(rng, canvas)), alpha), Matte(card)))
    ground = Layer(paths.poses(canvas, 0, np.zeros(2)))
    return composite("sticks", canvas, ground, np.tile(paper, (extent, extent, 1)), cards)


def _colours(rng: np.random.Generator) -> np.ndarray:
    """Three, which differ in brightness."""
    greys = rng.permutation(20 + np.sort(rng.uniform(0, 135, 3)) + (0, 40, 80))
    return np.asarray((greys[:, None] + rng.normal(0, rng.uniform(0, 25), (3, 3))).clip(0, 255), np.uint8)


def _places(rng: np.random.Generator, extent: int) -> np.ndarray:
    """A few points, well apart."""
    cells = np.column_stack(np.divmod(rng.permutation(9)[: rng.integers(4, 9)], 3))
    return np.asarray((cells + rng.uniform(0.35, 0.65, cells.shape)) * extent / 3)


def _bar(centre: np.ndarray | float, angle: float, length: float, breadth: float) -> np.ndarray:
    """A rectangle's corners, in sixteenths of a pixel."""
    box = tuple(np.broadcast_to(centre, 2).tolist()), (length, breadth), float(np.degrees(angle))
    return np.asarray(16 * cv2.boxPoints(box), np.int32)


def _rule(
    rng: np.random.Generator,
    picture: np.ndarray,
    centre: np.ndarray | float,
    angle: float,
    length: float,
    ink: np.ndarray,
) -> None:
    line = _bar(centre, angle, length, np.exp(rng.uniform(-0.7, 1.4)))
    cv2.fillConvexPoly(picture, line, ink.tolist(), cv2.LINE_AA, 4)


def _swerve(rng: np.random.Generator, canvas: Canvas) -> np.ndarray:
    speed = np.exp(rng.uniform(*np.log(canvas.speed)))
    return paths.markov_path(rng, canvas, paths.random_velocity(rng, speed), rng.uniform(0, 0.25) * speed)
