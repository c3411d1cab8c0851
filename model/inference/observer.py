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
from model.network.channels import luminance
from multiorder.media.display import Display

NUMBERS = Path(__file__).parents[1] / "weights" / "observer.json"
CELL = 8
"""Pixels. The mechanisms act on a coarser grid than the flow's."""
ADAPTING = 4
"""One degree, in cells: the sd of the field that sets the mean luminance, and within which flicker masks."""
SLOWEST = 0.1
"""Pixels a frame. Slower flow has no sure direction."""


class Signals(NamedTuple):
    """What the mechanisms get from each cell."""

    contrast: Tensor
    """With what lies around it, in each frame: ``(B, T, h, w)``."""
    change: Tensor
    """Its temporal contrast: the mean change from one frame to the next, ``(B, 1, h, w)``."""
    motion: Tensor
    """As much of that change as its flow would cause."""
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


def signals(clips: Tensor, flow: Tensor) -> Signals:
    """Of ``(B, T, 3, H, W)`` and its flow. Contrast is 1 where mid grey becomes white."""
    grey = luminance(clips)[:, :, 0]
    cells = _cells(grey)
    around = _pooled(cells, ADAPTING) / _pooled(torch.ones_like(cells[:1, :1]), ADAPTING)
    contrast = 2 * (grey - _enlarged(around, grey)).abs()
    down, right = torch.gradient(grey, dim=(2, 3))
    changes, caused = _cells(2 * grey.diff(dim=1).abs()), _cells(2 * (right * flow[:, :1] + down * flow[:, 1:]).abs())
    change = changes.mean(dim=1, keepdim=True)
    motion = torch.minimum(change, caused.mean(dim=1, keepdim=True))
    flicker = (changes - (caused[:, 1:] + caused[:, :-1]) / 2).relu().median(dim=1, keepdim=True).values
    return Signals(_cells(contrast), change, motion, flicker, _cells(flow))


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
        flow = self.inner.flow(clips)
        return flow * _enlarged(self.mechanisms.gain(signals(clips, flow)), flow)
