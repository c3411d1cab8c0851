"""What the fine stage measures: how well two frames match under a flow. Nothing here is learned.

Evidence is pooled over cells of ``CELL`` × ``CELL`` pixels. Flows are in the pixels of their own pyramid level.
"""

from dataclasses import dataclass
from itertools import pairwise, product

import torch
from torch import Tensor
from torch.nn import functional as F

CELL = 4
COARSE = 2
"""From this level on, the pyramid is blurred more strongly."""
FAINTEST, MASKING = 2e-4, 0.4
"""Detail is raised to full contrast only if its variance exceeds this, and this share of the next finer level's."""
AMPLE, MOST_GAIN = 0.015, 8
"""A frame with fainter detail than this is raised to it, but never so far that rounding counts as detail."""
CELLS_AT_ONCE = 2**13
"""Rivals are tried together up to this many cells, since on coarse levels each call costs more than its work."""
RING = [(down, right) for down, right in product((-1, 0, 1), repeat=2) if down or right]
"""The eight neighbours of a place, as (down, right)."""


@dataclass(frozen=True)
class Level:
    """One frame at one scale, padded to whole cells."""

    colour: Tensor
    """``(B, 3, H, W)``."""
    texture: Tensor
    """Luminance less its local mean, over its local contrast: ``(B, 1, H, W)``."""
    gain: Tensor
    """``(B, 1, 1, 1)``: by how much a faint frame's contrast is raised. ``colour`` is without it."""


def pad(maps: Tensor, margin: int) -> Tensor:
    """Repeat the border of ``(B, C, H, W)``."""
    return F.pad(maps, [margin] * 4, mode="replicate")


def shifted(maps: Tensor, offsets: list[tuple[int, int]]) -> list[Tensor]:
    """Views of ``(B, C, H, W)`` in which each place holds the value at an offset (down, right) from it."""
    height, width = maps.shape[-2:]
    margin = max(abs(step) for offset in offsets for step in offset)
    padded = pad(maps, margin)
    return [padded[..., margin + y : margin + y + height, margin + x : margin + x + width] for y, x in offsets]


def pool(maps: Tensor, side: int) -> Tensor:
    """The mean over squares. Sums of strided views far outrun ``avg_pool2d`` on a CPU."""
    if side == 1:
        return maps
    rows = maps[..., ::2, :] + maps[..., 1::2, :]
    if side == CELL:
        rows = rows[..., ::2, :] + rows[..., 1::2, :]
        rows = rows[..., ::2] + rows[..., 1::2]
    return (rows[..., ::2] + rows[..., 1::2]).mul_(side**-2)


def box_blur(maps: Tensor) -> Tensor:
    """The mean over 3×3 places."""
    padded = pad(maps, 1)
    rows = (padded[..., :-2, :] + padded[..., 2:, :]).add_(padded[..., 1:-1, :])
    return (rows[..., :-2] + rows[..., 2:]).add_(rows[..., 1:-1]).mul_(1 / 9)


def ramp(values: Tensor, zero: float, one: float) -> Tensor:
    """0 at ``zero`` and 1 at ``one``, straight between them and level beyond."""
    return ((values - zero) / (one - zero)).clamp(0, 1)


def pyramid(frame: Tensor, levels: int) -> list[Level]:
    """RGB ``(B, 3, H, W)`` in 0 to 1, at ``levels`` scales an octave apart, the finest first."""
    colours: list[Tensor] = []
    for level in range(levels + 1):
        frame = _halve(box_blur(frame) if level >= COARSE else frame) if level else frame
        colours.append(frame := _whole_cells(frame))
    greys = [(0.3 * c[:, :1]).add_(c[:, 1:2], alpha=0.5).add_(c[:, 2:], alpha=0.2) for c in colours]
    details = [grey - double(box_blur(coarser), grey.shape[-2:]) for grey, coarser in pairwise(greys)]
    # A median, so that a caption or the edge of a black bar does not count.
    contrast = pool(details[1].abs(), CELL).flatten(1).median(dim=1).values[:, None, None, None]
    gain = AMPLE / contrast.clamp(AMPLE / MOST_GAIN, AMPLE)
    scales: list[Level] = []
    floor = faintest = FAINTEST / gain**2
    for colour, detail in zip(colours, details, strict=False):
        variance = box_blur(pool(detail.square(), 2)) + floor
        scales.append(Level(colour, detail * double(variance.rsqrt(), detail.shape[-2:]), gain))
        # What aliases into the next level must stay faint there, or it would be matched in place of the truth.
        floor = faintest + MASKING * pool(_whole_cells(variance), 2)
    return scales


def _whole_cells(maps: Tensor) -> Tensor:
    return F.pad(maps, (0, -maps.shape[-1] % CELL, 0, -maps.shape[-2] % CELL), mode="replicate")


def _halve(maps: Tensor) -> Tensor:
    """By the taps 1, 3, 3, 1, whose centre lies between two pixels."""
    padded = pad(maps, 1)
    rows = (padded[..., :-3:2, :] + padded[..., 3::2, :]).add_(padded[..., 1:-2:2, :] + padded[..., 2:-1:2, :], alpha=3)
    return (rows[..., :-3:2] + rows[..., 3::2]).add_(rows[..., 1:-2:2] + rows[..., 2:-1:2], alpha=3).mul_(1 / 64)


def double(maps: Tensor, size: tuple[int, ...]) -> Tensor:
    """Interpolate to the next finer level, whose size is ``size``."""
    return F.interpolate(maps, scale_factor=2, mode="bilinear")[..., : size[0], : size[1]]


def destinations(flow: Tensor) -> Tensor:
    """Where each pixel goes: (x, y), shaped as ``flow``."""
    height, width = flow.shape[-2:]
    x, y = torch.arange(width, device=flow.device), torch.arange(height, device=flow.device)
    return torch.stack([flow[..., 0, :, :] + x, flow[..., 1, :, :] + y[:, None]], dim=-3)


def sample(maps: Tensor, places: Tensor, mode: str = "bilinear") -> Tensor:
    """``(B, C, H, W)`` at the pixels ``places``, ``(B, 2, h, w)``."""
    extent = places.new_tensor(maps.shape[:1:-1])[:, None, None]
    grid = torch.addcmul(1 / extent - 1, places, 2 / extent).permute(0, 2, 3, 1)
    return F.grid_sample(maps, grid, mode, padding_mode="border", align_corners=False)


def cost_volume(first: Tensor, warped: Tensor, radius: int, side: int) -> Tensor:
    """Mean absolute differences of ``(B, 1, H, W)`` over squares of ``side``, at every offset up to ``radius``."""
    height, width = first.shape[-2:]
    moved = pad(warped, radius)[:, 0].unfold(1, height, 1).unfold(2, width, 1)
    return torch.cat([pool((first - row).abs_(), side) for row in moved.unbind(1)], dim=1)


def relative(costs: Tensor, floor: float) -> list[Tensor]:
    """Costs about their mean and in its units, and the logarithm of that mean."""
    level = costs.mean(dim=1, keepdim=True) + floor
    return [(costs / level - 1) * 2, (level / (10 * floor)).log()]


class Pair:
    """Two frames at one level, with the two coarser levels that widen its search."""

    RIVALS = 11
    FEATURES = (9 + 1) + 2 * (25 + 1) + 2 * (RIVALS + 1) + 4 + CELL**2 + 1
    """Three cost volumes and the rivals' two costs, each with its level; two steps; the residual; the frame's edge."""

    def __init__(self, first: list[Level], second: list[Level]) -> None:
        self.first, self.second = first, second
        texture = first[0].texture
        above, below, left, right = shifted(texture, [(-1, 0), (1, 0), (0, -1), (0, 1)])
        self.gradient = torch.cat([right - left, below - above], dim=1).mul_(0.5)
        moments = torch.cat([pool(self.gradient.square(), CELL), pool(self.gradient.prod(1, keepdim=True), CELL)], 1)
        self.structure = [moments, box_blur(moments)]
        """The structure tensor (xx, yy, xy) over one cell, and over nine."""
        xx, yy, xy = box_blur(self.structure[1]).split(1, dim=1)
        self.oriented = torch.cat([xx, yy, xy], dim=1) / (xx + yy + 1e-5)
        """The same over 25 cells, with a trace of 1."""
        self.isotropy = ((xx * yy - xy * xy).clamp(min=0) / (xx + yy + 1e-5).square() + 1e-3).log() / 2 + 1
        height, width = moments.shape[-2:]
        own, self.other = (torch.cat([frame[1].colour, frame[1].texture], dim=1) for frame in (first, second))
        self.own = F.pixel_unshuffle(own[..., : 2 * height, : 2 * width], 2).view(len(own), 4, 1, 4, -1)
        """The colour and texture of each cell's four pixels at half size."""
        self.corners = F.pixel_unshuffle(destinations(own.new_zeros(1, 2, 2 * height, 2 * width)), 2).view(2, 1, 4, -1)

    def evidence(self, flow: Tensor, rivals: Tensor) -> tuple[list[Tensor], Tensor, Tensor]:
        """Compare the frames under each pixel's ``flow``, and under each cell's ``rivals`` ``(B, RIVALS, 2, h, w)``.

        Returns ``FEATURES`` maps for each cell, two Lucas-Kanade steps ``(B, 2, 2, h, w)``, and the mismatch.
        """
        places = destinations(flow)
        texture, warped = self.first[0].texture, sample(self.second[0].texture, places, "bicubic")
        residual = warped - texture
        costs = cost_volume(texture, warped, 1, CELL)
        features = relative(costs, 0.05)
        for octave in (1, 2):
            flow = pool(flow, 2) / 2
            coarse = self.first[octave].texture[..., : flow.shape[-2], : flow.shape[-1]]
            moved = sample(self.second[octave].texture, destinations(flow))
            features += relative(cost_volume(coarse, moved, 2, CELL >> octave), 0.05)
        colour_costs, texture_costs = self._rival_costs(rivals)
        steps = self._lucas_kanade(residual)
        centres = places[..., CELL // 2 :: CELL, CELL // 2 :: CELL]
        extent = places.new_tensor(places.shape[:1:-1])[:, None, None]
        outside = torch.maximum(-centres, centres - extent).amax(dim=1, keepdim=True).add(2).clamp(0, 4) / 2
        features += [*relative(colour_costs, 0.01), *relative(texture_costs, 0.05)]
        features += [2 * steps.flatten(1, 2), F.pixel_unshuffle(residual.abs(), CELL)]
        return [*features, outside], steps, costs[:, 4:5] + 10 * colour_costs[:, :1]

    def _rival_costs(self, rivals: Tensor) -> tuple[Tensor, Tensor]:
        """How well each whole cell matches under each rival flow, at half size: in colour, and in texture."""
        height, width = rivals.shape[-2:]
        costs = []
        for some in (rivals.flatten(3).transpose(1, 2) / 2).split(max(1, CELLS_AT_ONCE // (height * width)), dim=2):
            seen = sample(self.other, (some[:, :, :, None] + self.corners).flatten(2, 3))
            misses = seen.unflatten(2, (-1, 4)).sub_(self.own).abs_()
            halves = misses[:, :, :, :2] + misses[:, :, :, 2:]
            costs.append(halves[:, :, :, 0] + halves[:, :, :, 1])
        red, green, blue, texture = torch.cat(costs, dim=2).unflatten(3, (height, width)).unbind(1)
        return (red + green + blue) * self.first[0].gain / 12, texture / 4

    def unsupported(self, flow: Tensor) -> Tensor:
        """The part of each cell's ``flow`` that runs along the local contours, which no match can confirm."""
        (xx, yy, xy), (u, v) = self.oriented.unbind(1), flow.unbind(1)
        return torch.stack([yy * u - xy * v, xx * v - xy * u], dim=1)

    def _lucas_kanade(self, residual: Tensor) -> Tensor:
        """The least-squares step of each cell, and of the nine around it. Its products are opponent motion energies."""
        products = pool(self.gradient * residual.clamp(-1.5, 1.5), CELL)
        steps = []
        for moments, (x, y), damping in zip(
            self.structure, (products.unbind(1), box_blur(products).unbind(1)), (0.01, 0.003), strict=True
        ):
            xx, yy, xy = moments[:, 0] + damping, moments[:, 1] + damping, moments[:, 2]
            steps.append(torch.stack([xy * y - yy * x, xy * x - xx * y], dim=1) / (xx * yy - xy * xy)[:, None])
        return torch.stack(steps, dim=1).clamp(-2, 2)
