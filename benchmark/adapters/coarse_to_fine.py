"""The pyramid that lets a local model of motion reach speeds of more than a pixel a frame."""

from collections.abc import Callable

import cv2
import numpy as np

from multiorder.media.clips import around_middle

SMALLEST_SIDE, LEVELS = 16, 6
type Refine = Callable[[list[np.ndarray], np.ndarray, int], np.ndarray]
"""From a level's frames, warped by the flow so far, that flow and the level's number, to a better flow."""


def coarse_to_fine(frames: np.ndarray, first: int, count: int, refine: Refine, passes: int) -> np.ndarray:
    """The middle frame's flow, from ``count`` frames that start ``first`` after it. Intensities run from 0 to 1."""
    greys = [
        cv2.cvtColor(frames[t], cv2.COLOR_RGB2GRAY) / np.float32(255) for t in around_middle(len(frames), first, count)
    ]
    pyramid = [greys]
    while len(pyramid) < LEVELS and min(pyramid[-1][0].shape) >= 2 * SMALLEST_SIDE:
        pyramid.append([cv2.pyrDown(grey) for grey in pyramid[-1]])
    flow = np.zeros((*pyramid[-1][0].shape, 2), np.float32)
    for level, greys in reversed(list(enumerate(pyramid))):
        if flow.shape[:2] != greys[0].shape:
            flow = np.asarray(2 * cv2.pyrUp(flow, dstsize=greys[0].shape[::-1]))
        grid = np.indices(flow.shape[:2], np.float32)[::-1].transpose(1, 2, 0)
        for _ in range(passes):
            places = (np.ascontiguousarray(grid + (first + t) * flow) for t in range(count))
            warped = [
                cv2.remap(grey, place, np.empty(0), cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
                for grey, place in zip(greys, places, strict=True)
            ]
            flow = refine(warped, flow, level)
    return flow
