"""A network with all that goes around it: frames in, flow of the frames' own size out."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn import functional as F

from generators.settings import MAX_SIDE
from model.inference import viewing
from model.inference.window import window
from model.network import STRIDE, WINDOW
from model.network.integration import firing_rates
from model.network.resampling import enlarge
from model.network.v1mt import V1MT
from multiorder.errors import InputError
from multiorder.media.clips import middle_frame
from multiorder.media.video import Video

SMALLEST_SIDE = 32
HALVED_FROM = 160
"""Frames at least this many pixels on their shorter side are halved before the network sees them."""
Frames = str | Path | Iterable[ArrayLike]
"""A video's path, or ``uint8`` RGB frames."""


def _as_clip(shrunk: Iterable[Tensor]) -> Tensor:
    return torch.stack(list(shrunk))[None].float().div_(255)


class FlowModel:
    """Call it on ``uint8`` RGB frames ``(T, H, W, 3)`` for the middle frame's flow ``(H, W, 2)``."""

    def __init__(
        self, network: nn.Module, weights_hash: str, description: dict[str, Any], halves: bool = False
    ) -> None:
        self.network = network.eval().requires_grad_(False)
        self.weights_hash, self.description, self.halves = weights_hash, description, halves

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        """The flow from frame ``(T-1)//2`` to the next, ``float32``."""
        if isinstance(frames, str | Path | Video):
            raise InputError("this takes one clip as an array; for a video, use .stream(video)")
        frames = np.asarray(frames)
        if frames.ndim != 4 or len(frames) < 2:
            raise InputError(f"expected two or more frames as (T, H, W, 3), not the shape {frames.shape}")
        return self._predict(self.window(frames, middle_frame(len(frames))), frames.shape[1:3])

    def window(self, frames: np.ndarray, frame: int) -> Tensor:
        """What the network sees of ``uint8`` frames, for the flow from ``frame`` to the next."""
        return _as_clip(self._shrink(frames[t]) for t in window(frame, len(frames)))

    def stream(self, frames: Frames) -> Iterator[np.ndarray]:
        """Yield the flow of every pair of successive frames, holding one window in memory."""
        return (self._predict(clip, size) for clip, size in self.windows(frames))

    def windows(self, source: Frames) -> Iterator[tuple[Tensor, tuple[int, ...]]]:
        """For every pair of successive frames: what the network sees of them, and their own size."""
        frames = map(np.asarray, Video(source) if isinstance(source, str | Path) else source)
        opening = list(islice(frames, 2))
        if len(opening) < 2:
            raise InputError("motion needs at least two frames")
        shape, ahead = opening[0].shape, WINDOW // 2
        recent = deque([self._shrink(opening[0])] * ahead, maxlen=WINDOW)
        for number, frame in enumerate(chain(opening[1:], frames, [None] * (ahead - 1)), start=1):
            if frame is not None and frame.shape != shape:
                raise InputError(f"frame {number} has the shape {frame.shape}, but frame 0 has {shape}")
            recent.append(recent[-1] if frame is None else self._shrink(frame))
            if len(recent) == WINDOW:
                yield _as_clip(recent), shape[:2]

    def flow(self, clips: Tensor) -> Tensor:
        """Float ``(B, T, 3, H, W)`` in 0 to 1, to ``(B, 2, H, W)``, with gradients to the clips."""
        return self._restore(self._final(self.prepare(clips)), clips.shape[-2:])

    def prepare(self, clips: Tensor) -> Tensor:
        """What the network sees of float ``clips``: their middle window, halved if they are large."""
        if clips.ndim != 5 or clips.shape[1] < 2 or clips.shape[2] != 3 or not clips.is_floating_point():
            raise InputError(f"expected floats (B, T, 3, H, W) with two or more frames, not {tuple(clips.shape)}")
        chosen = clips[:, window(middle_frame(clips.shape[1]), clips.shape[1])].to(self.device, torch.float32)
        scale = self.scale(clips.shape[-2:])
        return F.avg_pool2d(chosen.flatten(1, 2), scale, ceil_mode=True).unflatten(1, (WINDOW, 3))

    def scale(self, size: tuple[int, ...]) -> int:
        """How many of the frame's pixels make one of the network's."""
        if not SMALLEST_SIDE <= min(size) <= max(size) <= MAX_SIDE:
            raise InputError(f"frames must be {SMALLEST_SIDE} to {MAX_SIDE} px a side, not {size[1]}×{size[0]}")
        return 2 if self.halves and min(size) >= HALVED_FROM else 1

    @property
    def device(self) -> torch.device:
        """Where the network runs."""
        return next(self.network.parameters()).device

    def _shrink(self, frame: np.ndarray) -> Tensor:
        """``prepare`` for one ``uint8`` frame, without a float copy at full size."""
        if frame.dtype != np.uint8 or frame.shape[2:] != (3,):
            raise InputError(f"a frame must be uint8 RGB (H, W, 3), not {frame.dtype} {frame.shape}")
        if self.scale(frame.shape[:2]) == 2:
            frame = cv2.copyMakeBorder(frame, 0, frame.shape[0] % 2, 0, frame.shape[1] % 2, cv2.BORDER_REPLICATE)
            frame = cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return torch.from_numpy(np.stack(cv2.split(frame))).to(self.device)

    @torch.inference_mode()
    def _predict(self, clip: Tensor, size: tuple[int, ...]) -> np.ndarray:
        flow = self._restore(self._final(clip), size)
        return cv2.merge(list(flow[0].cpu().numpy()))

    def _final(self, clips: Tensor) -> Tensor:
        flow: Tensor = self.network(clips)[-1]
        return flow

    def _restore(self, flow: Tensor, size: tuple[int, ...]) -> Tensor:
        scale = self.scale(size)
        stride = 1 if flow.shape[-1] == math.ceil(size[1] / scale) else STRIDE
        return enlarge(scale * flow, scale * stride, size)


@dataclass(frozen=True)
class Activity:
    """Everything inside the network, on its grid."""

    units: dict[str, Tensor]
    """``(B, units, h, w)`` for each channel of Stage I, and the firing rates of ``v1`` to ``mt4``."""
    flows: dict[str, Tensor]
    """``(B, 2, H, W)``, decoded at ``v1`` to ``mt4`` from those units alone, without ``model.viewing``."""
    nodes: dict[str, Tensor]
    """The motion graph's embedding at each stage: the cosines between places are the graph."""


class V1MTModel(FlowModel):
    """A flow model whose units can be recorded."""

    network: V1MT

    def __init__(self, network: V1MT, weights_hash: str, description: dict[str, Any], stage: int = -1) -> None:
        super().__init__(network, weights_hash, description, halves=True)
        self.stage = stage
        self.active_viewing = bool(description["recipe"].get("active_viewing"))

    def activity(self, clips: Tensor) -> Activity:
        """Record every stage's response to float clips ``(B, T, 3, H, W)``."""
        channels, states = self.network.activity(self.prepare(clips))
        stages = {f"mt{number}" if number else "v1": state for number, state in enumerate(states)}
        rates = {name: firing_rates(state) for name, state in stages.items()}
        return Activity(
            units=channels | rates,
            flows={name: self._restore(self.network.decoder(rate), clips.shape[-2:]) for name, rate in rates.items()},
            nodes={name: self.network.recurrent.graph.embed(state) for name, state in stages.items()},
        )

    @torch.inference_mode()
    def record(self, frames: np.ndarray) -> Activity:
        """``activity`` for one clip of ``uint8`` RGB frames ``(T, H, W, 3)``."""
        return self.activity(torch.tensor(frames).permute(0, 3, 1, 2)[None] / 255)

    def _final(self, clips: Tensor) -> Tensor:
        return viewing.view(self._decode, clips) if self.active_viewing else self._decode(clips)

    def _decode(self, clips: Tensor) -> Tensor:
        flow: Tensor = self.network.decoder(firing_rates(self.network.activity(clips)[1][self.stage]))
        return flow
