"""An exhaustive search, for the places where coarse-to-fine matching has lost its way. Nothing here is learned."""

import torch
from torch import Tensor
from torch.nn import functional as F

from model.network.gated.matching import CELL, Pair, box_blur, cost_volume, destinations, pool, sample

RADIUS = 8
"""In the level's pixels."""
BETTER, UNIQUE, FAINT = 0.9, 0.8, 0.03
"""A match is taken if its cost, plus ``FAINT``, is under these shares of the present one, and of every rival's."""
CONTOUR = -1
"""Below this isotropy, a texture has one orientation, and so no one match."""
APART = 2.5
"""Offsets that are this far from the best are its rivals."""


def rematched(pair: Pair, flow: Tensor) -> Tensor:
    """``flow``, but for the cells around which the textures match clearly better at an offset."""
    first, second = pair.first[0].texture, pair.second[0].texture
    present = box_blur(pool((first - sample(second, destinations(flow))).abs(), CELL))
    # A flow with jumps in it would tear the patches that are sought.
    smooth = F.interpolate(box_blur(box_blur(pool(flow, CELL))), scale_factor=CELL, mode="bilinear")
    costs = box_blur(cost_volume(first, sample(second, destinations(smooth)), RADIUS, CELL))
    steps = torch.arange(-RADIUS, RADIUS + 1, device=flow.device, dtype=flow.dtype)
    offsets = torch.cartesian_prod(steps, steps).flip(1)
    cost, best = costs.min(dim=1)
    rival = costs.masked_fill((torch.cdist(offsets, offsets) < APART)[best].movedim(3, 1), torch.inf).amin(dim=1)
    taken = (cost + FAINT < torch.minimum(BETTER * present[:, 0], UNIQUE * rival))[:, None] & (pair.isotropy > CONTOUR)
    offset, taken = (F.interpolate(one, scale_factor=CELL) for one in (offsets[best].movedim(3, 1), taken.float()))
    return torch.where(taken > 0, offset + sample(smooth, destinations(offset)), flow)
