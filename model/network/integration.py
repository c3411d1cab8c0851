"""Stage II: MT's recurrent integration over the motion graph, and the decoder."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

MAX_NEIGHBOURS = 48 * 48
"""Past this many nodes, each is linked to a regular sample of the others, so cost stays linear."""


def sampling_step(state: Tensor) -> int:
    """Every how many nodes, along each axis, the graph takes a neighbour."""
    return math.ceil(math.sqrt(state[0, 0].numel() / MAX_NEIGHBOURS))


class MotionGraph(nn.Module):
    """Links places whose motion is alike, however far apart they are."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.projection = nn.Conv2d(width, 32, 1)
        self.sharpness_logit = nn.Parameter(torch.tensor(1.5))

    def embed(self, state: Tensor) -> Tensor:
        """Unit vectors ``(B, 32, h, w)``, whose products are equation 5's cosines."""
        return F.normalize(self.projection(state).float(), dim=1)

    def affinity(self, nodes: Tensor, others: Tensor) -> Tensor:
        """exp(sA) between two embeddings, scaled so that like nodes have 1: ``(B, N, M)``."""
        sharpness = 10 * torch.sigmoid(self.sharpness_logit)
        return ((sharpness * nodes).flatten(2).mT @ others.flatten(2)).sub_(sharpness).exp_()

    def forward(self, state: Tensor) -> Tensor:
        """A×E of equation 6, with A normalised symmetrically."""
        nodes = self.embed(state)
        step = sampling_step(state)
        with torch.autocast(state.device.type, enabled=False):
            affinity = self.affinity(nodes, nodes[..., ::step, ::step])
            scale = affinity.sum(dim=-1).rsqrt().view_as(state[:, :1])
            neighbours = (state * scale)[..., ::step, ::step].flatten(2).mT
            return (affinity @ neighbours).mT.reshape(state.shape) * scale


class GatedUpdate(nn.Module):
    """One direction of the separable convolutional GRU."""

    def __init__(self, width: int, kernel: tuple[int, int]) -> None:
        super().__init__()
        padding = kernel[0] // 2, kernel[1] // 2
        self.gates = nn.Conv2d(2 * width, 2 * width, kernel, padding=padding)
        self.candidate = nn.Conv2d(2 * width, width, kernel, padding=padding)

    def forward(self, state: Tensor, pooled: Tensor, drive: Tensor) -> Tensor:
        """``drive`` is Stage I's standing input."""
        update, reset = torch.sigmoid(self.gates(torch.cat([state, pooled], dim=1))).chunk(2, dim=1)
        candidate = torch.tanh(self.candidate(torch.cat([reset * state, pooled], dim=1)) + drive)
        return torch.lerp(state, candidate, update)


class RecurrentStage(nn.Module):
    """Equation 6."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.graph = MotionGraph(width)
        self.across = GatedUpdate(width, (1, 5))
        self.down = GatedUpdate(width, (5, 1))

    def forward(self, state: Tensor, drives: list[Tensor]) -> Tensor:
        """One iteration."""
        pooled = self.graph(state).to(state.dtype).contiguous(memory_format=torch.channels_last)
        updated: Tensor = self.down(self.across(state, pooled, drives[0]), pooled, drives[1])
        return updated


def firing_rates(state: Tensor) -> Tensor:
    """Squared and normalised activity: what an electrode would record, and all the decoder reads."""
    power = state.float().square()
    return power / (power.mean(dim=1, keepdim=True) + 0.05)


class Decoder(nn.Module):
    """Residual 1×1 convolutions from firing rates to flow, shared by every stage."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Conv2d(width, width, 1), nn.ReLU(), nn.Conv2d(width, width, 1)) for _ in range(2)
        )
        self.readout = nn.Conv2d(width, 2, 1)
        nn.init.normal_(self.readout.weight, std=0.01)

    def forward(self, rates: Tensor) -> Tensor:
        """``(B, width, h, w)`` to ``(B, 2, h, w)``."""
        for block in self.blocks:
            rates = rates + block(rates)
        with torch.autocast(rates.device.type, enabled=False):
            flow: Tensor = self.readout(rates)
        return flow
