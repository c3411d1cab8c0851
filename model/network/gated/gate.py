"""The gate, which decides where luminance misleads. It is a departure from the paper."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from model.network.gated.fine import Estimate
from model.network.gated.matching import CELL, Level, box_blur, destinations, pool, sample
from model.network.resampling import from_grid

WIDTH = 32
FASTEST = 22
"""Pixels a frame. The V1-MT network has seen nothing faster."""
SURE = 6.0
"""The log odds of a rule that overrides the learned gate."""
SURROUND = 16
"""In cells of 8 pixels."""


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
            mismatches = []
            for flow in flows:
                places = destinations(flow)
                for own, other, floor in ((first.texture, second.texture, 0.05), (first.colour, second.colour, 0.004)):
                    mismatch = pool((sample(other, places) - own).abs().mean(1, keepdim=True), CELL)
                    evidence.append((mismatch / floor + 1).log() - 1)
                    mismatches.append(mismatch)
            veto = _beyond_reach(half.flow, mismatches[2])
            # Between frames that are each other's negative, either stripes have moved by about half
            # a cycle and the fine flow explains them, or contrast has inverted and its matches are by chance.
            opposed = ramp(_correlation(first.colour, second.colour), -0.05, -0.15)
            explained = ramp(_correlation(first.colour, sample(second.colour, places.detach())), 0.55, 0.7)
        detail = F.adaptive_avg_pool2d(finest.state.relu(), cells)
        state = self.encoder(torch.cat([detail, half.state.relu(), *(e.to(detail.dtype) for e in evidence)], dim=1))
        state = state + from_grid(self.cortex(cortex), spacing / (2 * CELL), cells)
        for block in self.blocks:
            state = state + block(state.relu())
        logits: Tensor = self.readout(state.relu())
        return logits.float().lerp(veto.new_tensor(-SURE), veto).lerp(SURE * (1 - 2 * explained), opposed)


def _beyond_reach(half_flow: Tensor, mismatch: Tensor) -> Tensor:
    """From 0 to 1: how surely a place moves at a speed that V1-MT cannot see, and so has no say in.

    Where the textures match, their speed tells. What is hidden, blurred or leaving the frame matches nothing:
    that counts as fast if it seems so, and some of what lies around it surely is.
    """
    speed = 2 * pool(half_flow.detach().norm(dim=1, keepdim=True), CELL)
    mismatch, fast = box_blur(mismatch.detach()), ramp(speed, FASTEST, FASTEST + 6)
    # Unrelated textures have a mismatch of about 1, and here and there one of 0.5.
    matched, sure = ramp(mismatch, 0.55, 0.35), ramp(mismatch, 0.35, 0.25)
    among_fast = ramp(_around(sure * fast), 0.02, 0.06)
    return matched * fast + (1 - matched) * among_fast * ramp(speed, FASTEST / 2, FASTEST / 2 + 6)


def _correlation(first: Tensor, second: Tensor) -> Tensor:
    """Of two frames' brightness, around each cell."""
    one, other = first.mean(dim=1, keepdim=True), second.mean(dim=1, keepdim=True)
    moments = torch.cat([one, other, one * other, (one**2 + other**2) / 2, torch.ones_like(one)], dim=1)
    sums = _around(pool(moments, CELL))
    one, other, product, square = (sums[:, :4] / sums[:, 4:]).split(1, dim=1)
    return (product - one * other) / (square - (one**2 + other**2) / 2 + 1e-6)


def ramp(values: Tensor, zero: float, one: float) -> Tensor:
    """0 at ``zero`` and 1 at ``one``, straight between them and level beyond."""
    return ((values - zero) / (one - zero)).clamp(0, 1)


def _around(maps: Tensor) -> Tensor:
    """The mean within ``SURROUND`` cells, the frame's outside counting as zero."""
    side = 2 * SURROUND + 1
    return F.avg_pool2d(F.avg_pool2d(F.pad(maps, [SURROUND] * 4), (side, 1), 1), (1, side), 1)


def opening(logits: Tensor) -> Tensor:
    """The share of the V1-MT flow. Unlike a sigmoid it reaches 0 and 1, so that no trace of the worse flow remains."""
    return (0.5 + logits / 3).clamp(0, 1)
