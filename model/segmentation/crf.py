"""Moves a coarse mask's edge to the object's, by mean-field inference in a conditional random field."""

import cv2
import numpy as np

ROUNDS = 5
PRIOR = 2.5
"""The log odds that the coarse mask gives a pixel of which it is sure."""
SMOOTHNESS = 4.0


def evidence(before: np.ndarray, now: np.ndarray, after: np.ndarray, ground: np.ndarray) -> list[np.ndarray]:
    """Two cues as bin numbers: colour, and the change that the ground's motion leaves unexplained.

    The frames are ``uint8`` RGB, and ``ground`` is the background's (u, v).
    """
    changes = []
    for other, step in ((before, ground), (after, -ground)):
        aligned = cv2.warpAffine(
            other, np.column_stack([np.eye(2), step]), now.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
        )
        changes.append(cv2.cvtColor(cv2.absdiff(aligned, now), cv2.COLOR_RGB2GRAY))
    # Ground that an object has just left, or is about to cover, changes on one side only.
    change = changes[1] if (before == now).all() else np.minimum(*changes)
    red, green, blue = (channel.astype(np.intp) >> 5 for channel in cv2.split(now))
    return [red << 6 | green << 3 | blue, (2 * np.log2(1 + change.astype(np.float32))).astype(np.intp)]


def refine(coarse: np.ndarray, cues: list[np.ndarray]) -> np.ndarray:
    """From the cut's membership ``(H, W)`` in 0 to 1, to the probability of being on the object."""
    belief = (coarse > 0.5).astype(np.float32)
    prior = PRIOR * (2 * coarse - 1)
    nearby = (coarse > 0.02).ravel()
    for _ in range(ROUNDS):
        odds = prior + SMOOTHNESS * (2 * cv2.GaussianBlur(belief, (0, 0), 2) - 1)
        for bins in cues:
            sides = (belief.ravel(), (1 - belief.ravel()) * (0.1 + nearby))
            inside, outside = (np.bincount(bins.ravel(), side) / (side.sum() + 1) + 1e-3 for side in sides)
            odds += cv2.GaussianBlur(np.log(inside / outside).astype(np.float32)[bins], (0, 0), 1)
        belief = 1 / (1 + np.exp(-odds))
    return np.asarray(belief * (coarse > 0.02))
