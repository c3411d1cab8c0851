"""Stage I: V1's motion-energy units (equations 1 to 4)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from model.network.history import History

KERNEL = 15
NYQUIST_MARGIN = 0.25
"""Frequencies stay under this, in cycles a pixel and cycles a frame."""
ORIENTATIONS = 8
SPATIAL_FREQUENCIES = (0.2, 0.12)
TEMPORAL_FREQUENCIES = (-0.22, -0.08, 0.08, 0.22)


class MotionEnergy(nn.Module):
    """A bank of complex cells. Each Gabor feeds four temporal filters: two speeds, both ways.

    ``maps`` is the number of input maps, of which each Gabor reads a learned mixture.
    """

    def __init__(self, gabors: int, frames: int, maps: int = 1) -> None:
        super().__init__()
        self.frames = frames
        index = torch.arange(gabors)
        row = index // ORIENTATIONS
        spatial = torch.tensor(SPATIAL_FREQUENCIES)[row % 2]
        temporal = torch.tensor(TEMPORAL_FREQUENCIES).repeat(gabors, 1)
        self.theta = nn.Parameter((index + row % 2 / 2) * math.pi / ORIENTATIONS)
        self.spatial_logit = nn.Parameter(torch.logit(spatial / NYQUIST_MARGIN))
        self.log_sigma = nn.Parameter(torch.log((0.5 / spatial).clamp(max=3.2)))
        self.log_gamma = nn.Parameter(torch.zeros(gabors))
        self.temporal_angle = nn.Parameter(torch.atanh(temporal / NYQUIST_MARGIN))
        self.log_tau = nn.Parameter(torch.full_like(temporal, math.log(frames)))
        self.mixture = nn.Parameter(torch.randn(gabors, maps))

    @property
    def spatial_frequency(self) -> Tensor:
        """Cycles a pixel, ``(gabors,)``."""
        return NYQUIST_MARGIN * torch.sigmoid(self.spatial_logit)

    @property
    def temporal_frequency(self) -> Tensor:
        """Cycles a frame, ``(gabors, 4)``; positive prefers motion along ``theta``."""
        return NYQUIST_MARGIN * torch.tanh(self.temporal_angle)

    def preferred_velocity(self) -> Tensor:
        """Each unit's (u, v), in its input's pixels a frame: ``(gabors * 4, 2)``."""
        speed = self.temporal_frequency / self.spatial_frequency[:, None]
        direction = torch.stack([self.theta.cos(), self.theta.sin()], dim=1)
        return (speed[..., None] * direction[:, None]).flatten(0, 1)

    def gabors(self) -> Tensor:
        """Equation 1's spatial filters, with zero mean: complex ``(gabors, 15, 15)``."""
        offsets = torch.arange(KERNEL, device=self.theta.device) - KERNEL // 2
        y, x = offsets[:, None], offsets[None]
        theta, frequency, sigma, gamma = (
            value[:, None, None]
            for value in (self.theta, self.spatial_frequency, self.log_sigma.exp(), self.log_gamma.exp())
        )
        along, across = x * theta.cos() + y * theta.sin(), y * theta.cos() - x * theta.sin()
        envelope = torch.exp(-(along**2 + (gamma * across) ** 2) / (2 * sigma**2))
        envelope = envelope * (x**2 + y**2 <= (KERNEL / 2) ** 2)
        envelope = envelope / envelope.sum((1, 2), keepdim=True)
        carrier = torch.exp(2j * math.pi * frequency * along)
        return envelope * (carrier - (envelope * carrier).sum((1, 2), keepdim=True))

    def impulse_responses(self) -> Tensor:
        """Equation 1's temporal filters, oldest frame first: complex ``(gabors, 4, frames)``."""
        age = torch.arange(self.frames - 1, -1, -1, device=self.theta.device)
        decay = torch.softmax(-age / self.log_tau.exp()[..., None], dim=-1)
        return decay * torch.exp(2j * math.pi * self.temporal_frequency[..., None] * age)

    def filter_space(self, maps: Tensor, stride: int) -> Tensor:
        """``(B, T, maps, H, W)`` to each Gabor's even and odd response ``(B, T, gabors * 2, h, w)``."""
        kernels = torch.view_as_real(self.gabors()).movedim(-1, 1)
        kernels = (kernels[:, :, None] * F.normalize(self.mixture)[:, None, :, None, None]).flatten(0, 1)
        padded = F.pad(maps.flatten(0, 1), [KERNEL // 2] * 4, mode="replicate")
        return F.conv2d(padded, kernels, stride=stride).unflatten(0, maps.shape[:2])

    def energy(self, responses: Tensor) -> Tensor:
        """Equations 2 and 3: ``filter_space`` of ``frames`` frames to ``(B, gabors, 4, h, w)``.

        The two filters multiply as complex numbers. Equation 2 as printed has no direction.
        """
        filters = self.impulse_responses()
        even = torch.stack([filters.real, -filters.imag], dim=-1)
        odd = torch.stack([filters.imag, filters.real], dim=-1)
        simple = torch.einsum("pgktc,btgchw->pbgkhw", torch.stack([even, odd]), responses.unflatten(2, (-1, 2)))
        return simple.float().square().sum(dim=0)

    def forward(self, maps: Tensor, stride: int = 1, history: History | None = None) -> Tensor:
        """``(B, frames, maps, H, W)`` to energies ``(B, gabors, 4, H / stride, W / stride)``."""
        return self.energy((history or History()).extend(self, self.filter_space(maps, stride), self.frames - 1))


class DivisiveNormalisation(nn.Module):
    """Equation 4, then a square root. The pool adds to all units those that share the Gabor."""

    def __init__(self, gabors: int, semi_saturation: float) -> None:
        super().__init__()
        self.log_semi_saturation = nn.Parameter(torch.full((gabors, 1, 1, 1), math.log(semi_saturation)))
        self.log_untuned = nn.Parameter(torch.full((gabors, 1, 1, 1), math.log(0.2)))

    def forward(self, energy: Tensor) -> Tensor:
        """``(B, gabors, 4, h, w)`` to ``(B, gabors * 4, h, w)``."""
        tuned = energy.mean(dim=2, keepdim=True)
        pool = tuned + self.log_untuned.exp() * tuned.mean(dim=1, keepdim=True)
        return torch.sqrt(energy / (pool + self.log_semi_saturation.exp() ** 2) + 1e-3).flatten(1, 2)
