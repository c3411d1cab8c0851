"""Flow models whose units can be recorded."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from model.inference.flow_model import FlowModel, as_array
from model.inference.window import Frames, middle_window, with_ends_held
from model.network import MIDDLE, STRIDE, WINDOW
from model.network.gated import fine
from model.network.gated.network import Blend, GatedNetwork
from model.network.history import History
from model.network.integration import firing_rates
from model.network.resampling import from_grid, reduction, shrink
from model.network.v1mt import V1MT, Response
from multiorder.memory import release_freed

LARGE = 2**20
"""Pixels. In smaller frames, the heap's gaps are not worth the time that it takes to fill them again."""


@dataclass(frozen=True)
class Activity:
    """Everything inside the network."""

    units: dict[str, Tensor]
    """``(B, units, h, w)`` on the grid, for each channel of Stage I, and the firing rates of ``v1`` to ``mt4``."""
    flows: dict[str, Tensor]
    """``(B, 2, H, W)``, decoded at ``v1`` to ``mt4`` from those units alone; and ``fine``, if there is that stage."""
    nodes: dict[str, Tensor]
    """The motion graph's embedding at each stage: the cosines between places are the graph."""
    gate: Tensor | None = None
    """``(B, 1, H, W)``, if there is a gate: see ``GatedModel.gate``."""


@dataclass(frozen=True)
class Moment:
    """One window along a video."""

    pair: tuple[np.ndarray, np.ndarray]
    """The two frames whose flow is asked for."""
    shrunk: list[Tensor]
    """Every frame as the V1-MT network sees it, ``(1, 3, h, w)``."""
    response: Response

    @property
    def size(self) -> tuple[int, ...]:
        """The frames' own height and width."""
        return self.pair[0].shape[:2]


class V1MTModel(FlowModel):
    """A flow model that answers from one stage of a V1-MT network, and whose units can be recorded."""

    network: V1MT

    def __init__(self, network: V1MT, weights_hash: str, description: dict[str, Any], stage: int = -1) -> None:
        super().__init__(network, weights_hash, description)
        self.stage = stage

    def flow(self, clips: Tensor) -> Tensor:
        """See ``FlowModel.flow``."""
        response = self.network.respond(shrink(self._middle(clips)))
        return self._decode(response, self.stage, clips.shape[-2:])

    def activity(self, clips: Tensor) -> Activity:
        """Record every stage's response to a batch of clips, with gradients to the clips.

        Args:
            clips: Floats from 0 to 1, ``(B, T, 3, H, W)``.

        Returns:
            The units, flows and graph of each stage, in the middle of each clip.
        """
        return self._activity(self.network.respond(shrink(self._middle(clips))), clips.shape[-2:])

    @torch.inference_mode()
    def record(self, frames: ArrayLike) -> Activity:
        """Record every stage's response to one clip.

        Args:
            frames: As for calling the model.

        Returns:
            What ``activity`` gives, for a batch of one.
        """
        return self.activity(torch.stack(list(map(self._tensor, middle_window(frames, WINDOW))), dim=1))

    @torch.inference_mode()
    def moments(self, frames: Iterable[np.ndarray]) -> Iterator[Moment]:
        """Respond to each run of ``WINDOW`` RGB frames, filtering every frame once."""
        ahead: deque[np.ndarray] = deque(maxlen=WINDOW - MIDDLE)
        shrunk: deque[Tensor] = deque(maxlen=WINDOW)
        history, fresh = History(), WINDOW
        for frame in frames:
            ahead.append(frame)
            shrunk.append(shrink(self._tensor(frame)))
            if len(shrunk) == WINDOW:
                response = self.network.respond(torch.stack(list(shrunk)[-fresh:], dim=1), history=history)
                fresh = 1
                yield Moment((ahead[0], ahead[1]), list(shrunk), response)

    @torch.inference_mode()
    def _fields(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        for moment in self.moments(frames):
            yield as_array(self._decode(moment.response, self.stage, moment.size))

    def _decode(self, response: Response, stage: int, size: tuple[int, ...]) -> Tensor:
        return from_grid(reduction(size) * self.network.answer(response, stage), STRIDE * reduction(size), size)

    def _activity(self, response: Response, size: tuple[int, ...]) -> Activity:
        stages = {f"mt{number}" if number else "v1": state for number, state in enumerate(response.states)}
        return Activity(
            units=response.units | {name: firing_rates(state) for name, state in stages.items()},
            flows={name: self._decode(response, number, size) for number, name in enumerate(stages)},
            nodes={name: self.network.recurrent.graph.embed(state) for name, state in stages.items()},
        )


class GatedModel(V1MTModel):
    """``ours``: the fine stage's flow, and the V1-MT flow where the gate finds that luminance misleads."""

    network: GatedNetwork

    def flow(self, clips: Tensor) -> Tensor:
        """See ``FlowModel.flow``."""
        return self.blend(clips).flow

    def blend(self, clips: Tensor) -> Blend:
        """Both flows and the gate between them, for clips as ``flow`` takes them."""
        return self.network.blend_clip(self._middle(clips))[1]

    def activity(self, clips: Tensor) -> Activity:
        """See ``V1MTModel.activity``."""
        response, blend = self.network.blend_clip(self._middle(clips))
        recorded = self._activity(response, clips.shape[-2:])
        return replace(recorded, flows=recorded.flows | {"fine": blend.fine}, gate=blend.gate)

    def gate(self, frames: ArrayLike) -> np.ndarray:
        """Map where luminance misleads in the middle of a clip: moving glass, mirrors and second-order motion.

        Args:
            frames: As for calling the model.

        Returns:
            ``float32`` ``(H, W)``, from 0, where the flow is the fine stage's, to 1, where it is V1-MT's.
        """
        return next(self._blends(middle_window(frames, WINDOW), lambda blend: as_array(blend.gate)))

    def stream_with_gate(self, frames: Frames) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Estimate the flow and the gate's map along a video.

        Args:
            frames: As for ``stream``.

        Returns:
            An iterator of flow ``(H, W, 2)`` and gate ``(H, W)``, one for each pair of successive frames.
        """
        return self._blends(with_ends_held(frames, WINDOW), lambda blend: (as_array(blend.flow), as_array(blend.gate)))

    def _fields(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return self._blends(frames, lambda blend: as_array(blend.flow))

    @torch.inference_mode()
    def _blends[Reading](self, frames: Iterable[np.ndarray], read: Callable[[Blend], Reading]) -> Iterator[Reading]:
        """Each blend is read at once, since whatever is yielded stays in memory while the next is made."""
        second = None
        for moment in self.moments(frames):
            first = second or fine.pyramid(self._tensor(moment.pair[0]))
            second = fine.pyramid(self._tensor(moment.pair[1]))
            if math.prod(moment.size) > LARGE:
                release_freed()
            yield read(self.network.blend(moment.response, first, second, moment.size))
