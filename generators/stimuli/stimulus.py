"""A stimulus: rigid layers, whose poses give the labels, and ways to paint them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from generators.warping import warp_affine
from multiorder.media.clips import middle_frame

Box = tuple[slice, slice]


@dataclass(frozen=True)
class Canvas:
    """The extent of a clip, and what may appear in it."""

    width: int
    height: int
    frames: int
    speed: tuple[float, float]
    """The range of initial speeds, in pixels a frame."""
    photos: tuple[str, ...] = ()

    @property
    def middle(self) -> int:
        """The frame whose flow a model reports."""
        return middle_frame(self.frames)

    @property
    def centre(self) -> np.ndarray:
        """The central pixel, (x, y)."""
        return np.array([self.width // 2, self.height // 2], float)


@dataclass(frozen=True)
class Layer:
    """A flat thing in motion."""

    poses: np.ndarray
    """``(T, 3, 3)``: from the layer's own pixels to the frame's."""
    alpha: np.ndarray | None = None
    """``float32`` cover, in the layer's own pixels; ``None`` fills the frame."""

    def place(self, picture: np.ndarray, frame: int, box: Box, border: int = cv2.BORDER_REFLECT) -> np.ndarray:
        """Carry ``picture``, given in the layer's own pixels, to ``box`` of a frame."""
        rows, columns = box
        matrix = self.poses[frame, :2] - [[0, 0, columns.start], [0, 0, rows.start]]
        size = columns.stop - columns.start, rows.stop - rows.start
        return warp_affine(picture, matrix, size, border)

    def cover(self, frame: int, width: int, height: int) -> tuple[Box, np.ndarray] | None:
        """The layer's box in a frame and its alpha there, or ``None`` if it is out of view."""
        assert self.alpha is not None
        rows, columns = self.alpha.shape
        corners = self.poses[frame, :2] @ [[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]]
        left, top = (max(0, int(low)) for low in corners.min(axis=1))
        right, bottom = min(width, int(corners[0].max()) + 1), min(height, int(corners[1].max()) + 1)
        if left >= right or top >= bottom:
            return None
        box = slice(top, bottom), slice(left, right)
        return box, self.place(self.alpha, frame, box, cv2.BORDER_CONSTANT)


@dataclass(frozen=True)
class Stimulus:
    """Variants that share one set of labels."""

    canvas: Canvas
    layers: tuple[Layer, ...]
    """From back to front; the first is the background."""
    variants: Mapping[str, Callable[[], np.ndarray]]
    """Each paints ``uint8`` RGB frames ``(T, H, W, 3)``, the same at every call."""
    parameters: dict[str, Any] = field(default_factory=dict)

    def mask(self, frame: int) -> np.ndarray:
        """Which layer each pixel shows: ``uint8`` ``(H, W)``."""
        mask = np.zeros((self.canvas.height, self.canvas.width), np.uint8)
        for number, layer in enumerate(self.layers[1:], start=1):
            if covered := layer.cover(frame, self.canvas.width, self.canvas.height):
                mask[covered[0]][covered[1] > 0.5] = number
        return mask

    def flow(self, frame: int, to: int) -> np.ndarray:
        """Where each pixel of ``frame`` is in frame ``to``, less where it is now: ``(H, W, 2)``."""
        mask = self.mask(frame)
        rows, columns = (np.arange(side, dtype=np.float32) for side in mask.shape)
        y, x = rows[:, None, None], columns[None, :, None]
        flow = np.empty((*mask.shape, 2), np.float32)
        for number, layer in enumerate(self.layers):
            step = (layer.poses[to] - layer.poses[frame]) @ np.linalg.inv(layer.poses[frame])
            along_x, along_y, shift = step[:2].T.astype(np.float32)
            left, top, width, height = cv2.boundingRect((mask == number).view(np.uint8))
            box = slice(top, top + height), slice(left, left + width)
            moved = (x[:, box[1]] * along_x + shift) + y[box[0]] * along_y
            np.copyto(flow[box], moved, where=(mask[box] == number)[..., None])
        return flow


def blend(frame: np.ndarray, box: Box, alpha: np.ndarray, picture: np.ndarray) -> None:
    """Lay ``uint8`` ``picture`` over ``box`` of ``frame``, in place."""
    frame[box] = cv2.blendLinear(picture, frame[box], alpha, 1 - alpha)
