"""The whole network."""

import torch
from torch import Tensor, nn

from model.network.architecture import Architecture
from model.network.channels import UNITS, FirstOrderChannel, HigherOrderChannel, PlainChannel
from model.network.integration import Decoder, RecurrentStage, firing_rates
from model.network.motion_energy import MotionEnergy


class V1MT(nn.Module):
    """Two channels of V1, fused, then integrated by MT."""

    def __init__(self, architecture: Architecture = Architecture()) -> None:
        super().__init__()
        self.architecture = architecture
        self.channels = nn.ModuleDict()
        if not architecture.motion_energy:
            self.channels["plain"] = PlainChannel(architecture.front_width)
        else:
            self.channels["first-order"] = FirstOrderChannel()
            if architecture.higher_order:
                self.channels["higher-order"] = HigherOrderChannel(
                    architecture.front_width, architecture.linear_front_end
                )
        self.fusion = nn.Sequential(
            nn.Conv2d(UNITS * len(self.channels), UNITS, 1), nn.ReLU(), nn.Conv2d(UNITS, 3 * architecture.width, 1)
        )
        self.recurrent = RecurrentStage(architecture.width)
        self.decoder = Decoder(architecture.width)
        for module in self.modules():
            if isinstance(module, MotionEnergy) and architecture.frozen_filters:
                module.requires_grad_(False)

    def activity(self, clip: Tensor, cue_conflict: Tensor | None = None) -> tuple[dict[str, Tensor], list[Tensor]]:
        """Each channel's units, and the state after Stage I and after each iteration.

        In the clips that ``cue_conflict`` marks, the higher-order channel is replaced by a decoy.
        """
        units = {name: channel(clip) for name, channel in self.channels.items()}
        if cue_conflict is not None and "higher-order" in units:
            honest = units["higher-order"]
            units["higher-order"] = torch.where(cue_conflict[:, None, None, None], _decoy(honest.detach()), honest)
        # Normalised units rest near 0.7, and learning is faster about zero.
        centred = (torch.cat(list(units.values()), dim=1) - 0.7).contiguous(memory_format=torch.channels_last)
        start, *drives = self.fusion(centred).chunk(3, dim=1)
        states = [torch.tanh(start)]
        for _ in range(self.architecture.iterations):
            states.append(self.recurrent(states[-1], drives))
        return units, states

    def forward(self, clip: Tensor, cue_conflict: Tensor | None = None) -> list[Tensor]:
        """``(B, WINDOW, 3, H, W)`` to flow on the grid, after Stage I and after each iteration."""
        _, states = self.activity(clip, cue_conflict)
        return list(self.decoder(firing_rates(torch.cat(states))).chunk(len(states)))


def _decoy(units: Tensor) -> Tensor:
    """Half of the time the units of the opposite direction, and otherwise another clip's."""
    opposite = units.unflatten(1, (-1, 4)).flip(2).flatten(1, 2)
    return torch.where(torch.rand_like(units[:, :1, :1, :1]) < 0.5, opposite, units.roll(1, dims=0))
