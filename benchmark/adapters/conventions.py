"""Checks a model on plain translations, and says which of our conventions it breaks."""

from functools import cache

import numpy as np

from benchmark.adapters import Adapter
from benchmark.evaluation.metrics import speed
from generators import textures
from multiorder.command import notice
from multiorder.errors import InputError
from multiorder.media.clips import middle_frame

VELOCITIES = np.array([(4, 2), (-3, 4), (-2, -5)])
HEIGHT, WIDTH, FRAMES = 192, 256, 16
_CIRCLE = np.array([(u, v) for u in range(-8, 9) for v in range(-8, 9) if u * u + v * v == 65])
ZIGZAG = _CIRCLE[np.arange(FRAMES - 1) * 7 % len(_CIRCLE)]
"""Another step for each pair of frames. They lie on a circle, so no average of some is mistaken for another."""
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


def _median_flow(model: Adapter, steps: np.ndarray) -> np.ndarray:
    """For a texture that takes these ``steps`` from frame to frame."""
    frames = np.stack(
        [_texture()[128 - y :, 128 - x :][:HEIGHT, :WIDTH] for x, y in np.cumsum([(0, 0), *steps], axis=0)]
    )
    return np.asarray(np.median(model(frames)[32:-32, 32:-32], axis=(0, 1)))


def translations(model: Adapter) -> np.ndarray:
    """The model's median flow for each of ``VELOCITIES``, and last for ``ZIGZAG``."""
    steady = [np.tile(velocity, (FRAMES - 1, 1)) for velocity in VELOCITIES]
    return np.array([_median_flow(model, steps) for steps in (*steady, ZIGZAG)], float)


def review(name: str, vectors: np.ndarray, truth: np.ndarray) -> None:
    """Tell the user if predictions made elsewhere follow the truth, but in other axes or signs."""
    for mistake, matrix in MISTAKES.items():
        expected = truth @ np.transpose(matrix)
        lengths = np.linalg.norm(vectors, axis=0) * np.linalg.norm(expected, axis=0)
        if ((vectors * expected).sum(axis=0) > 0.5 * lengths).all() and (
            speed(vectors - expected).mean() < speed(vectors - truth).mean()
        ):
            notice(f"It seems that {name} {mistake}. It is scored as it is")
            return


def _require_middle_pair(name: str, answer: np.ndarray) -> None:
    pair, middle = int(speed(ZIGZAG - answer).argmin()), middle_frame(FRAMES)
    if pair != middle and speed(ZIGZAG[pair] - answer) < 0.6:
        raise InputError(
            f"{name} gives the flow from frames[{pair}] to frames[{pair + 1}] of {FRAMES}. It must read frames[m] and "
            f"frames[m + 1], where m = (len(frames) - 1) // 2, here {middle}. If that is meant, pass --no-check"
        )


def check(name: str, behaviour: np.ndarray) -> None:
    """Raise if what ``translations`` gave follows the motion closely, but in other axes, signs, units or frames."""
    answers, zigzag = behaviour[:-1], behaviour[-1]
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
            _require_middle_pair(name, zigzag / scale)
            if not 0.7 < scale < 1.3:
                notice(f"{name} reports {scale:.2f} times the speed of a plain translation; check its scale")
            return
    _require_middle_pair(name, zigzag)
    notice(f"{name} does not follow a plain translation closely; it is scored all the same")
