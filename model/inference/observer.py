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
SURROUND = 3
"""How much wider the surround is than the centre, as in macaque MT (Raiguel and colleagues, 1995)."""


@dataclass(frozen=True)
class Mechanisms:
    """Every number that is fitted to people."""

    centre: float
    """The sd of the field over which motion signals add up, in degrees."""
    semi_saturation: float
    """The contrast, over that whole field, at which motion is seen at half its speed."""
    suppression: float
    """The weight of the surround."""

    @classmethod
    def shipped(cls) -> "Mechanisms":
        """Those that ``python -m benchmark.fit`` found."""
        return cls(**json.loads(NUMBERS.read_text()))

    def gain(self, drive: Tensor, heading: Tensor) -> Tensor:
        """The share of its speed at which each cell's motion is seen, by divisive normalisation.

        Weak evidence yields to a prior for slow motion (Weiss and colleagues, 2002; Stocker and Simoncelli, 2006), and
        more of it, from contrast or area, yields less. A surround that moves the same way suppresses the centre, which
        tells only once contrast is high (Tadin and colleagues, 2003).
        """
        sd = self.centre * Display().pixels_per_degree / CELL
        excitation = _pooled(drive, sd)
        agreement = (heading * _pooled(drive * heading, SURROUND * sd)).sum(dim=1, keepdim=True).relu()
        return excitation / (excitation + self.suppression * agreement + self.semi_saturation)


def signals(clips: Tensor, flow: Tensor) -> tuple[Tensor, Tensor]:
    """For each cell, the contrast that changes during the window, and the direction of its flow."""
    contrast = 2 * (luminance(clips).var(dim=1) + 1e-12).sqrt()
    cells = F.avg_pool2d(flow, CELL, ceil_mode=True)
    return F.avg_pool2d(contrast, CELL, ceil_mode=True), F.normalize(cells, dim=1, eps=0.05)


def _pooled(maps: Tensor, sd: float) -> Tensor:
    """The Gaussian mean. Beyond the frame there is nothing."""

    def weights(count: int) -> Tensor:
        places = torch.arange(count, device=maps.device)
        return torch.exp(-0.5 * ((places[:, None] - places) / sd) ** 2) / (sd * (2 * torch.pi) ** 0.5)

    return weights(maps.shape[-2]) @ maps @ weights(maps.shape[-1])


def perceive(flow: Tensor, gain: Tensor) -> Tensor:
    """``flow`` under each cell's ``gain``."""
    return flow * F.interpolate(gain, scale_factor=CELL, mode="bilinear")[..., : flow.shape[-2], : flow.shape[-1]]


class Observer(FlowModel):
    """A flow model that errs as people do. Nothing in it is random, so the same clip gives the same answer."""

    def __init__(self, inner: FlowModel, mechanisms: Mechanisms) -> None:
        super().__init__(inner.network, inner.weights_hash, inner.description | {"fitted": asdict(mechanisms)})
        self.inner, self.mechanisms = inner, mechanisms

    def flow(self, clips: Tensor) -> Tensor:
        """See ``FlowModel.flow``."""
        clips = self._middle(clips)
        flow = self.inner.flow(clips)
        return perceive(flow, self.mechanisms.gain(*signals(clips, flow)))
