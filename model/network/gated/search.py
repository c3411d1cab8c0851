"""An exhaustive search, for the things that coarse-to-fine matching loses. Nothing here is learned."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from model.network.gated.matching import CELL, Pair, box_blur, cost_volume, destinations, pool, sample

RADIUS = 8
"""In the level's pixels."""
APART = 2.5
"""Offsets that are this far from the best are its rivals."""


@dataclass(frozen=True)
class Find:
    """The best match of each cell. The fine stage learns when to believe it."""

    flow: Tensor
    merit: Tensor
    """``(B, MERITS, h, w)``: how low its cost is, and how far under those of its best rival and of the average."""

    MERITS = 3

    def finer(self, height: int, width: int) -> Find:
        """The same matches, for the cells of the next finer level."""
        both = F.interpolate(torch.cat([2 * self.flow, self.merit], dim=1), scale_factor=2)[..., :height, :width]
        return Find(both[:, :2], both[:, 2:])


def search(pair: Pair, flow: Tensor) -> Find:
    """Try every offset from ``flow``, with the texture of the nine cells around each."""
    # A flow with jumps in it would tear the patches that are sought.
    smooth = box_blur(box_blur(pool(flow, CELL)))
    warped = sample(pair.second[0].texture, destinations(F.interpolate(smooth, scale_factor=CELL, mode="bilinear")))
    costs = box_blur(cost_volume(pair.first[0].texture, warped, RADIUS, CELL))
    steps = torch.arange(-RADIUS, RADIUS + 1, device=flow.device, dtype=flow.dtype)
    cost, best = costs.min(dim=1, keepdim=True)
    right, down = steps[best % len(steps)], steps[best // len(steps)]
    distance = (steps[:, None, None] - down).square()[:, :, None] + (steps[:, None, None] - right).square()[:, None]
    rival = costs.masked_fill(distance.flatten(1, 2) < APART**2, torch.inf).amin(dim=1, keepdim=True)
    logs = torch.cat([cost, rival, costs.mean(dim=1, keepdim=True)], dim=1).add(0.03).log()
    offset = torch.cat([right, down], dim=1)
    merit = torch.cat([logs[:, :1] + 1, 3 * (logs[:, 1:2] - logs[:, :1]), logs[:, 2:] - logs[:, :1]], dim=1)
    return Find(offset + sample(smooth, destinations(offset / CELL)), merit)
