"""``observer``: the weights of ``ours``, seen through mechanisms of human vision.

None of them knows what it is shown. Lengths assume the paper's display, of 32.3 px a degree.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from model.inference.flow_model import FlowModel
from model.inference.v1mt_model import GatedModel
from model.network.channels import luminance
from model.network.gated.matching import destinations, sample
from multiorder.media.display import Display

NUMBERS = Path(__file__).parents[1] / "weights" / "observer.json"
CELL = 8
"""Pixels. The mechanisms act on a coarser grid than the flow's."""
ADAPTING = 4
"""One degree, in cells: the sd of the field that sets the mean luminance, and within which flicker masks."""
SLOWEST = 0.1
"""Pixels a frame. Slower flow has no sure direction."""
ROUNDING = 1 / 255
"""Half a grey level of 8 bits, as a contrast. So slight a change is no flicker."""


class Signals(NamedTuple):
    """What the mechanisms get from each cell."""

    contrast: Tensor
    """With what lies around it, in each frame: ``(B, T, h, w)``."""
    change: Tensor
    """Its temporal contrast: the mean change from one frame to the next, ``(B, 1, h, w)``."""
    motion: Tensor
    """The part of that change which its flow accounts for."""
    flicker: Tensor
    """The rest, where it lasts: the median over the frames."""
    flow: Tensor


@dataclass(frozen=True)
class Mechanisms:
    """Every number that is fitted to people."""

    centre: float
    """The sd of the field over which motion signals add up, in degrees."""
    semi_saturation: float
    """The temporal contrast, over that whole field, at which motion is seen at half its speed."""
    surround: float
    """The sd of the field that suppresses it, in degrees."""
    suppressing: float
    """The rise in contrast from one frame to the next, over the whole surround, that halves the centre's signal."""

    @classmethod
    def shipped(cls) -> Mechanisms:
        """Those that ``python -m benchmark.fit`` found."""
        return cls(**json.loads(NUMBERS.read_text()))

    def gain(self, seen: Signals) -> Tensor:
        """The share of its speed at which each cell's motion is seen.

        Weak evidence yields to a prior for slow motion (Weiss and colleagues, 2002). The evidence is change, added up
        over space and time, so contrast matters less at high speeds (Stocker and Simoncelli, 2006). A surround that
        moves the same way suppresses the centre, which tells only at high contrast (Tadin and colleagues, 2003). It
        answers to onsets, and adapts to what lasts (Churan and colleagues, 2009). Flicker masks motion (Qian and
        Andersen, 1994), and where a direction is so in doubt, a surround that shares it lends its support (Huang and
        colleagues, 2007).
        """
        cells_per_degree = Display().pixels_per_degree / CELL
        evidence = _pooled(seen.change, self.centre * cells_per_degree)
        heading = F.normalize(seen.flow, dim=1, eps=SLOWEST)[:, None]
        around = _pooled(seen.contrast[:, :, None] * heading, self.surround * cells_per_degree)
        onset = (heading * around).sum(dim=2).relu().diff(dim=1).amax(dim=1, keepdim=True).relu()
        support = _summed(seen.motion * heading[:, 0], self.surround * cells_per_degree)
        support, masking = (heading[:, 0] * support).sum(dim=1, keepdim=True).relu(), _summed(seen.flicker, ADAPTING)
        unmasked = 1 - masking**2 / (masking**2 + support**2 + 1e-12)
        return unmasked * evidence / (evidence + self.semi_saturation) / (1 + (onset / self.suppressing) ** 2)


def see(inner: FlowModel, clips: Tensor) -> tuple[Tensor, Signals]:
    """A model's flow for windows ``(B, T, 3, H, W)``, and what the mechanisms get."""
    if not isinstance(inner, GatedModel):
        flow = inner.flow(clips)
        return flow, signals(clips, flow)
    blend = inner.blend(clips)
    kept, matched = (_cells(part.norm(dim=1, keepdim=True)) for part in blend.parts)
    return blend.flow, signals(clips, blend.flow, kept / (kept + matched + 1e-6))


def signals(clips: Tensor, flow: Tensor, higher_order: Tensor | float = 0) -> Signals:
    """Of ``(B, T, 3, H, W)`` and its flow. Contrast is 1 where mid grey becomes white.

    Flicker is the change that remains when the flow is followed. It is what carries higher-order motion, so it counts
    as motion for the share of each cell's flow that is ``higher_order``.
    """
    grey = luminance(clips)[:, :, 0]
    cells = _cells(grey)
    around = _pooled(cells, ADAPTING) / _pooled(torch.ones_like(cells[:1, :1]), ADAPTING)
    contrast = 2 * (grey - _enlarged(around, grey)).abs()
    changes = _cells(2 * grey.diff(dim=1).abs())
    remaining = _cells(2 * (sample(grey[:, 1:], destinations(flow)) - grey[:, :-1]).abs())
    flickers = (1 - higher_order) * torch.minimum((remaining - ROUNDING).relu(), changes)
    change, motion = changes.mean(dim=1, keepdim=True), (changes - flickers).mean(dim=1, keepdim=True)
    return Signals(_cells(contrast), change, motion, flickers.median(dim=1, keepdim=True).values, _cells(flow))


def _cells(maps: Tensor) -> Tensor:
    return F.avg_pool2d(maps, CELL, ceil_mode=True)


def _enlarged(cells: Tensor, like: Tensor) -> Tensor:
    return F.interpolate(cells, scale_factor=CELL, mode="bilinear")[..., : like.shape[-2], : like.shape[-1]]


def _pooled(maps: Tensor, sd: float) -> Tensor:
    """The Gaussian mean. Beyond the frame there is nothing."""

    def weights(count: int) -> Tensor:
        places = torch.arange(count, device=maps.device)
        return torch.exp(-0.5 * ((places[:, None] - places) / sd) ** 2) / (sd * (2 * torch.pi) ** 0.5)

    return weights(maps.shape[-2]) @ maps @ weights(maps.shape[-1])


def _summed(maps: Tensor, sd: float) -> Tensor:
    """The sum under a Gaussian whose peak is 1."""
    return 2 * torch.pi * sd**2 * _pooled(maps, sd)


class Observer(FlowModel):
    """A flow model that errs as people do. Nothing in it is random, so the same clip gives the same answer."""

    def __init__(self, inner: FlowModel, mechanisms: Mechanisms) -> None:
        super().__init__(inner.network, inner.weights_hash, inner.description | {"fitted": asdict(mechanisms)})
        self.inner, self.mechanisms = inner, mechanisms

    def flow(self, clips: Tensor) -> Tensor:
        """See ``FlowModel.flow``."""
        clips = self._middle(clips)
        flow, seen = see(self.inner, clips)
        return flow * _enlarged(self.mechanisms.gain(seen), flow)
