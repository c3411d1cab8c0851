"""The gate, which decides where luminance misleads. It is a departure from the paper."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from model.network.gated import rules
from model.network.gated.fine import Estimate
from model.network.gated.matching import CELL, Level, destinations, pool, sample
from model.network.resampling import from_grid

WIDTH = 32


class Match(NamedTuple):
    """How well a flow carries the second frame back onto the first."""

    warped: Tensor
    """The second frame's colour."""
    texture_mismatch: Tensor
    colour_mismatch: Tensor

    @classmethod
    def under(cls, flow: Tensor, first: Level, second: Level) -> Match:
        """The mismatches are each cell's mean absolute difference."""
        places = destinations(flow)
        texture, colour = sample(second.texture, places), sample(second.colour, places)
        differences = texture - first.texture, colour - first.colour
        return cls(colour, *(pool(difference.abs().mean(1, keepdim=True), CELL) for difference in differences))


class Gate(nn.Module):
    """Reads V1, MT and the fine stage, on cells of 8×8 pixels."""

    def __init__(self, units: int, mt_width: int, fine_width: int) -> None:
        super().__init__()
        self.cortex = nn.Sequential(
            nn.Conv2d(units + 2 * mt_width, 2 * WIDTH, 1), nn.ReLU(), nn.Conv2d(2 * WIDTH, WIDTH, 1)
        )
        self.encoder = nn.Conv2d(2 * fine_width + 7, WIDTH, 1)
        self.blocks = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=d, dilation=d) for d in (1, 3, 1))
        self.readout = nn.Conv2d(WIDTH, 1, 1)

    def forward(
        self, cortex: Tensor, spacing: float, mt_flow: Tensor, fine: list[Estimate], first: Level, second: Level
    ) -> Tensor:
        """The log odds that ``mt_flow`` is the truer, ``(B, 1, H / 8, W / 8)``.

        ``cortex`` and ``mt_flow`` lie on V1's grid, whose nodes are ``spacing`` pixels apart. ``first`` and
        ``second`` are the frames at half size.
        """
        finest, half = fine[-1], next(estimate for estimate in reversed(fine) if estimate.level == 1)
        cells = half.state.shape[2], half.state.shape[3]
        with torch.autocast(cortex.device.type, enabled=False):
            flows = from_grid(mt_flow.float(), spacing / 2, half.flow.shape[-2:]) / 2, half.flow
            lengths = [*flows, flows[0] - flows[1]]
            evidence = [pool(flow.square().sum(1, keepdim=True), CELL).add(0.003).log() / 4 for flow in lengths]
            coarse, sharp = (Match.under(flow, first, second) for flow in flows)
            for match in (coarse, sharp):
                relative = match.texture_mismatch / 0.05, match.colour_mismatch / 0.004
                evidence += [(mismatch + 1).log() - 1 for mismatch in relative]
        detail = F.adaptive_avg_pool2d(finest.state.relu(), cells)
        state = self.encoder(torch.cat([detail, half.state.relu(), *(e.to(detail.dtype) for e in evidence)], dim=1))
        state = state + from_grid(self.cortex(cortex), spacing / (2 * CELL), cells)
        for block in self.blocks:
            state = state + block(state.relu())
        logits = rules.shut_beyond_reach(self.readout(state.relu()).float(), half.flow, sharp.texture_mismatch)
        logits = rules.shut_on_banding(logits, first.colour, sharp.warped)
        return rules.settle_inversions(logits, first.colour, second.colour, sharp.warped)


def opening(logits: Tensor) -> Tensor:
    """The share of the V1-MT flow. Unlike a sigmoid it reaches 0 and 1, so that no trace of the worse flow remains."""
    return (0.5 + logits / 3).clamp(0, 1)
