"""``observer``: the weights of ``ours``, seen through mechanisms of human vision.

None of them knows what it is shown. Lengths assume the paper's display, of 32.3 px a degree.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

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
"""The sd of the field against whose mean luminance contrast is judged, in cells: one degree."""
SLOWEST = 0.1
"""Pixels a frame. Slower flow has no sure direction."""
SURROUND = 3
"""How much wider the surround is than the centre, as in macaque MT (Raiguel and colleagues, 1995)."""


@dataclass(frozen=True)
class Mechanisms:
    """Every number that is fitted to people."""

    centre: float
    """The sd of the field over which motion signals add up, in degrees."""
    semi_saturation: float
    """The contrast, over that whole field, at which motion is seen at half its speed, near 1 px a frame."""
    prior_slope: float
    """The power of speed by which the prior's pull weakens, since it has heavy tails."""
    suppressing: float
    """The rise in contrast from one frame to the next, over the whole surround, that halves the centre's signal."""

    @classmethod
    def shipped(cls) -> "Mechanisms":
        """Those that ``python -m benchmark.fit`` found."""
        return cls(**json.loads(NUMBERS.read_text()))

    def gain(self, contrast: Tensor, flow: Tensor) -> Tensor:
        """The share of its speed at which each cell's motion is seen, from what ``signals`` gave.

        Weak evidence yields to a prior for slow motion (Weiss and colleagues, 2002; Stocker and Simoncelli, 2006), and
        evidence adds up over space and time. A surround that moves the same way suppresses the centre, which tells only
        at high contrast (Tadin and colleagues, 2003). It answers to onsets, and adapts to what lasts (Churan and
        colleagues, 2009).
        """
        sd = self.centre * Display().pixels_per_degree / CELL
        speed, heading = flow.norm(dim=1, keepdim=True), F.normalize(flow, dim=1, eps=SLOWEST)
        evidence = _pooled(contrast.mean(dim=1, keepdim=True), sd)
        surround = (
            (heading[:, None] * _pooled(contrast[:, :, None] * heading[:, None], SURROUND * sd)).sum(dim=2).relu()
        )
        onset = surround.diff(dim=1).amax(dim=1, keepdim=True).relu()
        doubt = self.semi_saturation * (speed + SLOWEST) ** -self.prior_slope
        return evidence / (evidence + doubt) / (1 + (onset / self.suppressing) ** 2)


def signals(clips: Tensor, flow: Tensor) -> tuple[Tensor, Tensor]:
    """For each cell: its contrast with what lies around it in each frame, ``(B, T, h, w)``, and its flow."""
    grey = luminance(clips)[:, :, 0]
    cells = F.avg_pool2d(grey, CELL, ceil_mode=True)
    around = _pooled(cells, ADAPTING) / _pooled(torch.ones_like(cells[:1, :1]), ADAPTING)
    contrast = 2 * (grey - _enlarged(around, grey)).abs()
    return F.avg_pool2d(contrast, CELL, ceil_mode=True), F.avg_pool2d(flow, CELL, ceil_mode=True)


def _enlarged(cells: Tensor, like: Tensor) -> Tensor:
    return F.interpolate(cells, scale_factor=CELL, mode="bilinear")[..., : like.shape[-2], : like.shape[-1]]


def _pooled(maps: Tensor, sd: float) -> Tensor:
    """The Gaussian mean. Beyond the frame there is nothing."""

    def weights(count: int) -> Tensor:
        places = torch.arange(count, device=maps.device)
        return torch.exp(-0.5 * ((places[:, None] - places) / sd) ** 2) / (sd * (2 * torch.pi) ** 0.5)

    return weights(maps.shape[-2]) @ maps @ weights(maps.shape[-1])


class Observer(FlowModel):
    """A flow model that errs as people do. Nothing in it is random, so the same clip gives the same answer."""

    def __init__(self, inner: FlowModel, mechanisms: Mechanisms) -> None:
        super().__init__(inner.network, inner.weights_hash, inner.description | {"fitted": asdict(mechanisms)})
        self.inner, self.mechanisms = inner, mechanisms

    def flow(self, clips: Tensor) -> Tensor:
        """See ``FlowModel.flow``."""
        clips = self._middle(clips)
        flow = self.inner.flow(clips)
        return flow * _enlarged(self.mechanisms.gain(*signals(clips, flow)), flow)
