"""The whole of ``ours``: the V1-MT network, the fine stage, and the gate between their flows."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from model.network import STRIDE
from model.network.architecture import Architecture
from model.network.channels import UNITS, FirstOrderChannel, FrontEnd
from model.network.gated import fine
from model.network.gated.dominance import dominated
from model.network.gated.fine import Estimate, FineStage
from model.network.gated.gate import Gate, opening
from model.network.gated.matching import CELL, Level
from model.network.resampling import from_grid, reduction, shrink
from model.network.v1mt import V1MT, Response
from multiorder.errors import InputError
from multiorder.media.clips import middle_frame

FINE_WIDTH = 48


@dataclass(frozen=True)
class Blend:
    """The two flows of a pair of frames ``(B, 2, H, W)``, and their mixture."""

    mt: Tensor
    fine: Tensor
    logits: Tensor
    """The gate's, ``(B, 1, H, W)``."""
    estimates: list[Estimate]
    """The fine stage's way to its flow."""

    @cached_property
    def gate(self) -> Tensor:
        """From 0, where the fine flow is taken, to 1, where the V1-MT flow is kept."""
        return opening(self.logits)

    @property
    def parts(self) -> tuple[Tensor, Tensor]:
        """What V1-MT and the fine stage each add to the answer."""
        return self.gate * self.mt, (1 - self.gate) * self.fine

    @cached_property
    def flow(self) -> Tensor:
        """The network's answer."""
        return torch.lerp(self.fine, self.mt, self.gate)


def middle_pair(clip: Tensor) -> tuple[list[Level], list[Level]]:
    """The pyramids of the two frames of ``(B, T, 3, H, W)`` whose flow is reported."""
    middle = middle_frame(clip.shape[1])
    return fine.pyramid(clip[:, middle]), fine.pyramid(clip[:, middle + 1])


class FineNetwork(nn.Module):
    """The fine stage alone, which can be trained beside the V1-MT network and apart from it."""

    frames = 2

    def __init__(self, width: int = FINE_WIDTH) -> None:
        super().__init__()
        self.fine = FineStage(width)

    def forward(self, clip: Tensor) -> list[Tensor]:
        """``(B, T, 3, H, W)`` to a list that holds the flow."""
        return [self.fine(*middle_pair(clip))[-1].flow[..., : clip.shape[-2], : clip.shape[-1]]]


class GatedNetwork(V1MT):
    """A V1-MT network, whose weights keep their names, with a fine stage and a gate."""

    def __init__(self, architecture: Architecture, fine_width: int = FINE_WIDTH) -> None:
        if not (architecture.higher_order and architecture.motion_energy):
            raise InputError("a gated network needs both channels of motion energy, as dual has")
        super().__init__(architecture)
        self.fine = FineStage(fine_width)
        self.gate = Gate(UNITS * len(self.channels), architecture.width, fine_width)
        # The fine stage follows a moving ground, so the higher-order channel can attend to what moves against it.
        for module in self.modules():
            if isinstance(module, FrontEnd):
                module.pursuit = True

    def answer(self, response: Response, stage: int = -1) -> Tensor:
        """Coherent luminance motion has the last word, unless it is that of a scene being followed."""
        first_order = self.channels["first-order"]
        assert isinstance(first_order, FirstOrderChannel)
        opponent = first_order.opponent(response.units["first-order"].detach())
        if response.followed is not None:
            opponent = opponent * ~response.followed[:, None, None, None]
        return dominated(super().answer(response, stage), opponent)

    def blend(self, response: Response, first: list[Level], second: list[Level], size: tuple[int, ...]) -> Blend:
        """Match two frames of ``size``, and weigh their flow against V1-MT's ``response`` to the window around them."""
        estimates = self.fine(first, second)
        spacing = STRIDE * reduction(size)
        mt_flow = reduction(size) * self.answer(response)
        cortex = torch.cat([response.centred_units, response.states[0], response.states[-1]], dim=1)
        logits = self.gate(cortex, spacing, mt_flow, estimates, first[1], second[1])
        logits = F.interpolate(logits, scale_factor=2 * CELL, mode="bilinear")
        crop = ..., slice(size[0]), slice(size[1])
        return Blend(from_grid(mt_flow, spacing, size), estimates[-1].flow[crop], logits[crop], estimates)

    def blend_clip(self, clip: Tensor, cue_conflict: Tensor | None = None) -> tuple[Response, Blend]:
        """``blend`` for a window ``(B, WINDOW, 3, H, W)`` at its full size."""
        response = self.respond(shrink(clip), cue_conflict)
        return response, self.blend(response, *middle_pair(clip), clip.shape[-2:])
