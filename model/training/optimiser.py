"""Muon for the weight matrices, AdamW for the rest."""

import torch
from torch import Tensor, nn


class Optimiser:
    """Steps every parameter of a network. Its state is plain tensors, so it needs no pickle."""

    def __init__(self, network: nn.Module, learning_rate: float) -> None:
        self.network, self.learning_rate = network, learning_rate
        layers = (m for m in network.modules() if isinstance(m, nn.Conv2d | nn.Conv3d | nn.Linear))
        self.weights = [m.weight for m in layers if m.weight.requires_grad and len(m.weight) >= 16]
        # Muon takes matrices only, so it is given flat views of the kernels.
        self.matrices = [weight.detach().view(len(weight), -1) for weight in self.weights]
        taken = set(self.weights)
        others = [p for p in network.parameters() if p.requires_grad and p not in taken]
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW([{"params": others}], betas=(0.9, 0.98), weight_decay=0, fused=True),
            torch.optim.Muon([{"params": self.matrices}], weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        ]

    def step(self, pace: float) -> None:
        """Apply and clear the gradients, at the share ``pace`` of the learning rate."""
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        for matrix, weight in zip(self.matrices, self.weights, strict=True):
            matrix.grad = None if weight.grad is None else weight.grad.reshape(matrix.shape)
        for part in self.parts:
            part.param_groups[0]["lr"] = pace * self.learning_rate
            part.step()
        self.network.zero_grad()

    def state(self) -> dict[str, Tensor]:
        """The moments, named ``part/parameter/moment``."""
        return {
            f"{number}/{parameter}/{name}": tensor
            for number, part in enumerate(self.parts)
            for parameter, moments in part.state_dict()["state"].items()
            for name, tensor in moments.items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        """The inverse of ``state``."""
        saved = [part.state_dict() for part in self.parts]
        for key, tensor in state.items():
            number, parameter, name = key.split("/")
            saved[int(number)]["state"].setdefault(int(parameter), {})[name] = tensor
        for part, moments in zip(self.parts, saved, strict=True):
            part.load_state_dict(moments)
