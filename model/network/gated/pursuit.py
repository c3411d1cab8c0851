"""Discounts a shift of the whole scene, as the retina's object-motion cells do. It is a departure from the paper."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from model.network.gated.matching import destinations, sample

SEARCHED_SIDE = 96
"""The shift is first sought in frames whose shorter side is reduced to about this."""
WORTHWHILE = 0.7
"""A shift counts if it leaves less than this share of the change, and of the difference between unrelated places."""
SCENE = 0.25
"""The share of the frame that must change. Less is a lone thing on a blank ground, and is not followed."""


def unexplained_change(before: Tensor, after: Tensor) -> tuple[Tensor, Tensor]:
    """``after - before``, both ``(B, 3, H, W)``, less what one shift of the frame explains; and whether one did."""
    with torch.no_grad(), torch.autocast(before.device.type, enabled=False):
        shift = _scene_shift(before.mean(dim=1, keepdim=True), after.mean(dim=1, keepdim=True))
    if not (followed := shift.flatten(1).any(dim=1)).any():
        return after - before, followed
    height, width = before.shape[-2:]
    places = destinations(-shift.expand(-1, -1, height, width))
    inside = ((places >= 0) & (places <= places.new_tensor([width - 1, height - 1])[:, None, None])).all(
        dim=1, keepdim=True
    )
    return (after - sample(before, places, "bicubic")) * inside, followed


@lru_cache(maxsize=4)
def _random_order(count: int) -> np.ndarray:
    """The same one every time."""
    return torch.randperm(count, generator=torch.Generator().manual_seed(0)).numpy()


def _scene_shift(before: Tensor, after: Tensor) -> Tensor:
    """``(B, 2, 1, 1)``: the peak of the phase correlation, refined by robust least squares; zero if there is none."""
    step = max(1, min(before.shape[-2:]) // SEARCHED_SIDE)
    small = F.avg_pool2d(torch.cat([before, after], dim=1), step)
    size = small.shape[-2:]
    window = torch.hann_window(size[0], device=small.device)[:, None] * torch.hann_window(size[1], device=small.device)
    spectra = torch.fft.rfft2((small - small.mean(dim=(2, 3), keepdim=True)) * window)
    cross = spectra[:, 1] * spectra[:, 0].conj()
    peak = torch.fft.irfft2(cross / (cross.abs() + 1e-6).pow(0.75), size).flatten(1).argmax(dim=1)
    extent = peak.new_tensor(size[::-1])
    shift = (
        step * ((torch.stack([peak % size[1], peak // size[1]], dim=1) + extent // 2) % extent - extent // 2).float()
    )

    points = destinations(before.new_zeros(1, 2, *before.shape[-2:]))[..., 2 : -2 : 2 * step, 2 : -2 : 2 * step]
    x, y = torch.gradient(after, dim=(3, 2))
    shown, slopes = (
        maps[..., 2 : -2 : 2 * step, 2 : -2 : 2 * step].flatten(2) for maps in (after, torch.cat([x, y], dim=1))
    )

    def residual(shift: Tensor) -> Tensor:
        return sample(before, points - shift[..., None, None], "bicubic").flatten(2) - shown

    for _ in range(4):
        error = residual(shift)
        weighted = slopes / (error.abs() + 0.01)
        normal = weighted @ slopes.mT + 1e-2 * torch.eye(2, device=error.device)
        shift = shift + torch.linalg.solve(normal, weighted @ error.mT)[..., 0].clamp(-1, 1)
    change = residual(0 * shift).abs()
    followed, held = residual(shift).abs().mean(dim=(1, 2)), change.mean(dim=(1, 2))
    whole_scene = (change > 1e-3).float().mean(dim=(1, 2)) > SCENE
    # Where contrast inverts, any shift at all does better than none.
    chance = (shown - shown[..., _random_order(shown.shape[-1])]).abs().mean(dim=(1, 2))
    return (shift * (whole_scene & (followed < WORTHWHILE * torch.minimum(held, chance)))[:, None])[..., None, None]
