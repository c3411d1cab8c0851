"""Muon for the weight matrices, AdamW for the rest."""

import math

import torch
from torch import Tensor, nn

MOMENTUM, WEIGHT_DECAY = 0.95, 0.05


def orthogonalise(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by Muon's five Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Optimiser:
    """Steps every parameter of a network. Its state is plain tensors, so it needs no pickle.

    torch's own Muon works in bfloat16, which on most CPUs costs more than the rest of the step.
    """

    def __init__(self, network: nn.Module, learning_rate: float) -> None:
        self.network, self.learning_rate = network, learning_rate
        layers = (m for m in network.modules() if isinstance(m, nn.Conv2d | nn.Conv3d | nn.Linear))
        self.momenta = {
            m.weight: torch.zeros_like(m.weight) for m in layers if m.weight.requires_grad and len(m.weight) >= 16
        }
        others = [p for p in network.parameters() if p.requires_grad and p not in self.momenta]
        self.adam = torch.optim.AdamW([{"params": others}], betas=(0.9, 0.98), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, pace: float) -> None:
        """Apply and clear the gradients, at the share ``pace`` of the learning rate."""
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        rate = self.adam.param_groups[0]["lr"] = pace * self.learning_rate
        self.adam.step()
        for weight, momentum in self.momenta.items():
            if weight.grad is not None:
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                update = orthogonalise(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
                as_adam = 0.2 * math.sqrt(max(update.shape))
                weight.mul_(1 - rate * WEIGHT_DECAY).sub_(update.reshape(weight.shape), alpha=rate * as_adam)
        self.network.zero_grad()

    def state(self) -> dict[str, Tensor]:
        """The moments, named ``parameter/moment``."""
        return {f"{number}/muon": momentum for number, momentum in enumerate(self.momenta.values())} | {
            f"{number}/{name}": tensor
            for number, moments in self.adam.state_dict()["state"].items()
            for name, tensor in moments.items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        """The inverse of ``state``."""
        momenta, adam = list(self.momenta.values()), self.adam.state_dict()
        for key, tensor in state.items():
            number, name = key.split("/")
            if name == "muon":
                momenta[int(number)].copy_(tensor)
            else:
                adam["state"].setdefault(int(number), {})[name] = tensor
        self.adam.load_state_dict(adam)
