"""How layers move."""

import numpy as np

from generators.stimuli.stimulus import Canvas


def random_velocity(rng: np.random.Generator, speed: float) -> np.ndarray:
    """``speed`` in a random direction."""
    angle = rng.uniform(0, 2 * np.pi)
    return speed * np.array([np.cos(angle), np.sin(angle)])


def markov_path(rng: np.random.Generator, canvas: Canvas, velocity: np.ndarray, step: float) -> np.ndarray:
    """Positions ``(T, 2)`` that leave the origin with ``velocity`` at the middle frame.

    Before and after it, each component of the velocity takes Gaussian steps of sd ``step``.
    """
    drift = rng.normal(0, step, (canvas.frames - 1, 2)).cumsum(axis=0)
    positions = np.vstack([(0, 0), (velocity + drift - drift[canvas.middle]).cumsum(axis=0)])
    return np.asarray(positions - positions[canvas.middle])


def poses(
    canvas: Canvas,
    pivot: np.ndarray | float,
    positions: np.ndarray,
    turn: float = 0,
    growth: float = 0,
) -> np.ndarray:
    """Poses ``(T, 3, 3)`` that put a layer's ``pivot`` at ``positions``.

    The layer turns by ``turn`` radians a frame, and grows by the fraction ``growth``.
    """
    spin = np.exp((growth + 1j * turn) * (np.arange(canvas.frames) - canvas.middle))
    matrices = np.tile(np.eye(3), (canvas.frames, 1, 1))
    matrices[:, 0, 0] = matrices[:, 1, 1] = spin.real
    matrices[:, 0, 1], matrices[:, 1, 0] = -spin.imag, spin.imag
    matrices[:, :2, 2] = positions - matrices[:, :2, :2] @ np.broadcast_to(pivot, 2)
    return matrices
