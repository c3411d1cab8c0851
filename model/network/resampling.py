"""Changes of scale."""

import torch
from torch import Tensor
from torch.nn import functional as F

SEEN_WHOLE = 128
"""Frames whose shorter side has up to this many pixels reach the V1-MT network as they are."""


def halve(maps: Tensor) -> Tensor:
    """One step down a Gaussian pyramid, over the last two axes."""
    for axis in (-1, -2):
        length = maps.shape[axis]
        taps = torch.tensor([1, 4, 6, 4, 1], device=maps.device) / 16
        sources = torch.arange(0, length, 2, device=maps.device)[:, None] + torch.arange(-2, 3, device=maps.device)
        # As a banded matrix, since matrix products far outrun one-channel convolutions on a CPU.
        matrix = torch.zeros(len(sources), length, device=maps.device)
        matrix = matrix.scatter_add(1, sources.clamp(0, length - 1), taps.expand(len(sources), 5))
        maps = maps @ matrix.T if axis == -1 else matrix @ maps
    return maps


def from_grid(maps: Tensor, spacing: float, size: tuple[int, ...]) -> Tensor:
    """Interpolate ``(B, C, h, w)``, whose nodes lie ``spacing`` places apart, to ``size``."""

    def weights(nodes: int, places: int) -> Tensor:
        at = (torch.arange(places, device=maps.device) / spacing).clamp(max=nodes - 1)
        return (1 - (at[:, None] - torch.arange(nodes, device=maps.device)).abs()).clamp(min=0).to(maps.dtype)

    with torch.autocast(maps.device.type, enabled=False):
        return weights(maps.shape[-2], size[0]) @ maps @ weights(maps.shape[-1], size[1]).T


def reduction(size: tuple[int, ...]) -> float:
    """How many of a frame's pixels make one of the V1-MT network's: 1 in small frames, rising evenly to 2."""
    return min(2, max(1, min(size) / SEEN_WHOLE))


def shrink(frames: Tensor) -> Tensor:
    """``(..., 3, H, W)`` as the V1-MT network sees it."""
    factor = reduction(frames.shape[-2:])
    if factor == 1:
        return frames
    # Exact halving averages whole pixels. Any other factor, unfiltered, beats with fine stripes.
    flat = F.interpolate(
        frames.flatten(0, -4),
        scale_factor=1 / factor,
        mode="bilinear",
        recompute_scale_factor=False,
        antialias=factor < 2,
    )
    return flat.unflatten(0, frames.shape[:-3])
