"""Flow for places that match nothing, carried over from the places around them that do."""

import torch
from torch import Tensor
from torch.nn import functional as F

from model.network.gated.matching import CELL, destinations, pool

REACH = 3
"""In blocks of ``CELL`` × ``CELL`` cells."""
RIDGE = 1.0
"""In cells squared. It keeps the slope level where all the weight lies on a spot or a line."""


def fit_planes(flow: Tensor, weight: Tensor) -> Tensor:
    """At each cell, the affine flow that best fits the cells around it, in weighted least squares.

    Unlike a mean, it goes on growing where the flow does, as it does down a road.
    """
    height, width = flow.shape[-2:]
    places = destinations(flow.new_zeros(1, 2, height, width))
    x, y = (places - places.mean(dim=(2, 3), keepdim=True)).split(1, dim=1)
    terms = weight * torch.cat([torch.ones_like(x), x, y, x * x, y * y, x * y], dim=1)
    moments = torch.cat([terms, (terms[:, :3, None] * flow[:, None]).flatten(1, 2)], dim=1)
    blocks = pool(F.pad(moments, (0, -width % CELL, 0, -height % CELL)), CELL)
    sums = _tent(blocks.shape[2], blocks) @ blocks @ _tent(blocks.shape[3], blocks)
    mean_x, mean_y, xx, yy, xy, mean, along_x, along_y = (sums[:, 1:] / sums[:, :1]).split([1] * 5 + [2] * 3, dim=1)
    xx, yy, xy = xx - mean_x**2 + RIDGE, yy - mean_y**2 + RIDGE, xy - mean_x * mean_y
    along_x, along_y, determinant = along_x - mean * mean_x, along_y - mean * mean_y, xx * yy - xy * xy
    slope_x, slope_y = (yy * along_x - xy * along_y) / determinant, (xx * along_y - xy * along_x) / determinant
    planes = torch.cat([mean - slope_x * mean_x - slope_y * mean_y, slope_x, slope_y], dim=1)
    level, slope_x, slope_y = F.interpolate(planes, scale_factor=CELL, mode="bilinear")[..., :height, :width].chunk(
        3, 1
    )
    return level + slope_x * x + slope_y * y


def _tent(side: int, like: Tensor) -> Tensor:
    """The matrix that sums along an axis, with weights that fall to zero at ``REACH``."""
    places = torch.arange(side, dtype=like.dtype, device=like.device)
    return (REACH - (places - places[:, None]).abs()).clamp(min=0)
