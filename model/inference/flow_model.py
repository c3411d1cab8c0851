"""A network with all that goes around it: frames in, flow of the frames' own size out."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn import functional as F

from generators.settings import MAX_SIDE
from model.inference.window import Frames, middle_window, window, with_ends_held
from model.network import WINDOW
from model.network.resampling import reduction, shrink
from multiorder.errors import InputError
from multiorder.media.clips import middle_frame
from multiorder.memory import require_memory

SMALLEST_SIDE = 32
PROGRAM_BYTES, BYTES_A_PIXEL = 0.6e9, 750
"""The peak memory of ours, measured. Networks that compare all pairs of places need more."""
ALWAYS_FITS = 1920 * 1080


def as_array(maps: Tensor) -> np.ndarray:
    """The first of ``(B, C, H, W)``, as ``(H, W, C)``, or ``(H, W)`` if C is 1."""
    return cv2.merge(list(maps[0].cpu().numpy()))


class FlowModel:
    """A callable from frames to flow, which ``model.load`` returns.

    Frames are RGB ``(H, W, 3)`` or grey ``(H, W)``: ``uint8``, floats from 0 to 1, or ``uint16`` of 10 to 16 bits.
    Flow is (u, v), with x right and y down, in pixels a frame.

    Attributes:
        network: The ``torch.nn.Module``.
        weights_hash: The SHA-256 of the weights' file.
        description: What the checkpoint says of its network and its training.
    """

    takes_floats = True
    """Tells the benchmark to hand over frames of more than 8 bits whole."""

    def __init__(
        self, network: nn.Module, weights_hash: str, description: dict[str, Any], shrinks: bool = False
    ) -> None:
        self.network = network.eval().requires_grad_(False)
        self.weights_hash, self.description, self.shrinks = weights_hash, description, shrinks
        self.frames: int = getattr(network, "frames", WINDOW)
        """How many frames one flow field draws on."""

    def __call__(self, frames: ArrayLike) -> np.ndarray:
        """Estimate the flow in the middle of a clip.

        Args:
            frames: Two or more, as ``(T, H, W, 3)`` or ``(T, H, W)``.

        Returns:
            ``float32`` ``(H, W, 2)``, from frame ``(T-1)//2`` to the next.

        Example:
            >>> model.load("ours")(np.zeros((2, 64, 96), np.uint8)).shape
            (64, 96, 2)
        """
        return next(self._fields(middle_window(frames, self.frames)))

    def stream(self, frames: Frames) -> Iterator[np.ndarray]:
        """Estimate the flow along a video, holding one window of it in memory.

        Args:
            frames: The path of a video or of a folder of frames, or any iterable of frames.

        Returns:
            An iterator of ``float32`` ``(H, W, 2)``, one for each pair of successive frames.
        """
        return self._fields(with_ends_held(frames, self.frames))

    def flow(self, clips: Tensor) -> Tensor:
        """Estimate the flow in the middle of each of a batch of clips, with gradients to the clips.

        Args:
            clips: Floats from 0 to 1, ``(B, T, 3, H, W)``, or grey as ``(B, T, 1, H, W)``.

        Returns:
            ``(B, 2, H, W)``.
        """
        clips = self._middle(clips)
        size = clips.shape[-2:]
        if not self.shrinks:
            return torch.as_tensor(self.network(clips)[-1])
        return reduction(size) * F.interpolate(self.network(shrink(clips))[-1], size, mode="bilinear")

    @property
    def device(self) -> torch.device:
        """Where the network runs."""
        return next(self.network.parameters()).device

    def _middle(self, clips: Tensor) -> Tensor:
        """The window around the middle of each clip, as RGB on the device."""
        if clips.ndim != 5 or clips.shape[1] < 2 or clips.shape[2] not in (1, 3) or not clips.is_floating_point():
            raise InputError(f"expected floats (B, T, 3, H, W) with two or more frames, not {tuple(clips.shape)}")
        self._require_size(clips.shape[-2:])
        chosen = clips[:, window(middle_frame(clips.shape[1]), clips.shape[1], self.frames)]
        return chosen.to(self.device, torch.float32).expand(-1, -1, 3, -1, -1)

    def _tensor(self, frame: np.ndarray) -> Tensor:
        """What ``as_rgb`` gave, as floats ``(1, 3, H, W)`` on the device."""
        self._require_size(frame.shape[:2])
        planes = torch.from_numpy(np.stack(cv2.split(frame)))[None].to(self.device)
        return planes / 255 if frame.dtype == np.uint8 else planes

    def _require_size(self, size: tuple[int, ...]) -> None:
        if not SMALLEST_SIDE <= min(size) <= max(size) <= MAX_SIDE:
            raise InputError(f"frames must be {SMALLEST_SIDE} to {MAX_SIDE} px a side, not {size[1]}×{size[0]}")
        if size[0] * size[1] > ALWAYS_FITS and self.device.type == "cpu":
            need = PROGRAM_BYTES + BYTES_A_PIXEL * size[0] * size[1]
            require_memory(need, f"the flow of frames of {size[1]}×{size[0]}", "scale the footage down")

    @torch.inference_mode()
    def _fields(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """The flow in the middle of each run of ``self.frames`` frames."""
        recent: deque[Tensor] = deque(maxlen=self.frames)
        for frame in frames:
            recent.append(self._tensor(frame))
            if len(recent) == self.frames:
                yield as_array(self.flow(torch.stack(list(recent), dim=1)))
