"""Changes of scale that keep pixel 0 in place."""

import torch
from torch import Tensor
from torch.nn import functional as F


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


def enlarge(maps: Tensor, factor: int, size: tuple[int, ...]) -> Tensor:
    """Interpolate ``(B, C, h, w)``, sampled at every ``factor``-th place, to ``size``."""
    height, width = maps.shape[-2:]
    padded = F.pad(maps, (0, 1, 0, 1), mode="replicate")
    fine = F.interpolate(padded, (height * factor + 1, width * factor + 1), mode="bilinear", align_corners=True)
    return fine[..., : size[0], : size[1]]
