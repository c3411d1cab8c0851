"""The V1-MT network."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from model.network import WINDOW
from model.network.architecture import Architecture
from model.network.channels import UNITS, FirstOrderChannel, HigherOrderChannel, PlainChannel
from model.network.history import History
from model.network.integration import Decoder, RecurrentStage, firing_rates
from model.network.motion_energy import MotionEnergy

RESTING = 0.7
"""About the mean activity of a normalised unit."""


@dataclass(frozen=True)
class Response:
    """The network's activity on its grid, each ``(B, units, h, w)``."""

    units: dict[str, Tensor]
    """Stage I's, by channel."""
    centred_units: Tensor
    """Those of all channels, less their resting level."""
    states: list[Tensor]
    """After Stage I, and after each iteration of Stage II."""
    followed: Tensor | None
    """For each clip, whether pursuit followed its scene."""


class V1MT(nn.Module):
    """Two channels of V1, fused, then integrated by MT."""

    frames = WINDOW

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

    def respond(self, clip: Tensor, cue_conflict: Tensor | None = None, history: History | None = None) -> Response:
        """The activity for one window.

        Args:
            clip: ``(B, WINDOW, 3, H, W)``; or the one frame that follows those which ``history`` has seen.
            cue_conflict: For each clip, whether its higher-order channel is replaced by a decoy.
            history: Kept from call to call along a video.
        """
        history = history or History()
        units = {name: channel(clip, history) for name, channel in self.channels.items()}
        if cue_conflict is not None and "higher-order" in units:
            own = units["higher-order"]
            units["higher-order"] = torch.where(cue_conflict[:, None, None, None], _decoy(own.detach()), own)
        # Learning is faster about zero.
        centred = (torch.cat(list(units.values()), dim=1) - RESTING).contiguous(memory_format=torch.channels_last)
        start, *drives = self.fusion(centred).chunk(3, dim=1)
        states = [torch.tanh(start)]
        for _ in range(self.architecture.iterations):
            states.append(self.recurrent(states[-1], drives))
        return Response(units, centred, states, history.followed)

    def decode(self, state: Tensor) -> Tensor:
        """The flow on the grid that a state stands for, in the pixels of the clip that the network saw."""
        flow: Tensor = self.decoder(firing_rates(state))
        return flow

    def answer(self, response: Response, stage: int = -1) -> Tensor:
        """The flow on the grid that the network reports at one stage."""
        return self.decode(response.states[stage])

    def stage_flows(self, response: Response) -> list[Tensor]:
        """``decode`` for every state."""
        return list(self.decode(torch.cat(response.states)).chunk(len(response.states)))

    def forward(self, clip: Tensor, cue_conflict: Tensor | None = None) -> list[Tensor]:
        """``(B, WINDOW, 3, H, W)`` to flow on the grid, after Stage I and after each iteration."""
        return self.stage_flows(self.respond(clip, cue_conflict))


def _decoy(units: Tensor) -> Tensor:
    """Half of the time the units of the opposite direction, and otherwise another clip's."""
    opposite = units.unflatten(1, (-1, 4)).flip(2).flatten(1, 2)
    return torch.where(torch.rand_like(units[:, :1, :1, :1]) < 0.5, opposite, units.roll(1, dims=0))
