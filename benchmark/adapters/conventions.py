"""Checks a model on plain translations, and says which of our conventions it breaks."""

from functools import cache

import numpy as np

from benchmark.adapters import Adapter
from generators import textures
from multiorder.command import notice
from multiorder.errors import InputError

VELOCITIES = np.array([(4, 2), (-3, 4), (-2, -5)])
HEIGHT, WIDTH, FRAMES = 192, 256, 16
MISTAKES = {
    "has its axes swapped: it returns (v, u)": [[0, 1], [1, 0]],
    "has its axes swapped, and the wrong sign": [[0, -1], [-1, 0]],
    "has its axes swapped, and the wrong sign in u": [[0, -1], [1, 0]],
    "has its axes swapped, and the wrong sign in v": [[0, 1], [-1, 0]],
    "has the wrong sign: it returns the backward flow": [[-1, 0], [0, -1]],
    "has the wrong sign in v: y must point down": [[1, 0], [0, -1]],
    "has the wrong sign in u: x must point right": [[-1, 0], [0, 1]],
}
TOLERABLE_SCALES = (0.2, 1.7)
"""A weak model may be this slow or fast. Beyond, with true directions, its units are wrong."""


@cache
def _texture() -> np.ndarray:
    return textures.dead_leaves(np.random.default_rng(11), 2 * WIDTH)


def translations(model: Adapter) -> np.ndarray:
    """The model's median flow for each of ``VELOCITIES``."""
    answers = []
    for u, v in VELOCITIES:
        frames = np.stack([_texture()[128 - v * t :, 128 - u * t :][:HEIGHT, :WIDTH] for t in range(FRAMES)])
        answers.append(np.median(model(frames)[32:-32, 32:-32], axis=(0, 1)))
    return np.array(answers, float)


def check(name: str, answers: np.ndarray) -> None:
    """Raise if ``answers`` follow the motion closely, but in other axes, signs or units."""
    for mistake, matrix in {"": [[1, 0], [0, 1]], **MISTAKES}.items():
        expected = VELOCITIES @ np.transpose(matrix)
        scales = (answers * expected).sum(axis=0) / (expected**2).sum(axis=0)
        if (
            scales.min() > 0
            and (np.linalg.norm(answers - scales * expected, axis=0) < 0.15 * np.linalg.norm(answers, axis=0)).all()
        ):
            scale = scales.mean()
            wrong_scale = f"has the wrong scale: its flow is {scale:.3g} times the truth, in pixels a frame"
            if mistake or not TOLERABLE_SCALES[0] < scale < TOLERABLE_SCALES[1]:
                raise InputError(
                    f"{name} {mistake or wrong_scale}. For a shift of {VELOCITIES[0].tolist()} px it gave "
                    f"{answers[0].round(3).tolist()}. If that is meant, pass --no-check"
                )
            if not 0.7 < scale < 1.3:
                notice(f"{name} reports {scale:.2f} times the speed of a plain translation; check its scale")
            return
    notice(f"{name} does not follow a plain translation closely; it is scored all the same")
