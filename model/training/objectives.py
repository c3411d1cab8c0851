"""What each kind of network is shown in training, and how its outputs are judged."""

from torch import Tensor, nn

from model.network import STRIDE, WINDOW
from model.network.gated.gate import opening
from model.network.gated.network import FineNetwork, GatedNetwork, middle_pair
from model.network.ptlflow_model import PtlflowModel
from model.network.resampling import from_grid, reduction
from model.network.v1mt import V1MT
from model.training import loss
from model.training.data.batches import Batch
from model.training.data.sample import Request


class Objective(nn.Module):
    """For any network from clips to a flow, or to a list of ever better ones."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def request(self, crop: int) -> Request:
        """The samples that the network takes."""
        return Request(crop, self.network.frames if isinstance(self.network, PtlflowModel) else WINDOW)

    def forward(self, frames: Tensor, cue_conflict: Tensor) -> list[Tensor]:
        """``outputs`` for ``uint8`` frames, since Fabric would round floating-point ones to bfloat16."""
        return self.outputs(frames.float().div_(255), cue_conflict)

    def outputs(self, clip: Tensor, cue_conflict: Tensor) -> list[Tensor]:
        """All that ``loss`` needs. The last is the network's answer."""
        stages = self.network(clip, cue_conflict) if isinstance(self.network, V1MT) else self.network(clip)
        return [stages] if isinstance(stages, Tensor) else list(stages)

    def loss(self, outputs: list[Tensor], batch: Batch) -> Tensor:
        """What training lowers."""
        return loss.sequence_loss(outputs, batch.flow, batch.weights)


class FineObjective(Objective):
    """The fine stage learns from pairs of frames, at every step of every level."""

    network: FineNetwork

    def request(self, crop: int) -> Request:
        """See ``Objective``."""
        return Request(crop, frames=2, zoom=2)

    def outputs(self, clip: Tensor, cue_conflict: Tensor) -> list[Tensor]:
        """See ``Objective``."""
        *earlier, last = (estimate.flow for estimate in self.network.fine(*middle_pair(clip)))
        return [*earlier, last[..., : clip.shape[-2], : clip.shape[-1]]]

    def loss(self, outputs: list[Tensor], batch: Batch) -> Tensor:
        """See ``Objective``."""
        return loss.pyramid_loss(outputs, batch.flow, batch.weights)


class GatedObjective(Objective):
    """The gate learns which flow is better. V1-MT and the fine stage, unless frozen, each keep their own loss."""

    network: GatedNetwork

    def request(self, crop: int) -> Request:
        """See ``Objective``."""
        return Request(crop, WINDOW, zoom=reduction((crop, crop)))

    def train(self, mode: bool = True) -> GatedObjective:
        """A frozen fine stage takes the steps that it will take in use."""
        super().train(mode).network.fine.train(mode and self.network.fine.encoder.weight.requires_grad)
        return self

    def outputs(self, clip: Tensor, cue_conflict: Tensor) -> list[Tensor]:
        """The fine stage's estimates, V1-MT's stages, the gate's logits, and the blend."""
        size = clip.shape[-2:]
        response, blend = self.network.blend_clip(clip, cue_conflict)
        stages = [reduction(size) * stage.float() for stage in self.network.stage_flows(response)[:-1]]
        mt = [*(from_grid(stage, STRIDE * reduction(size), size) for stage in stages), blend.mt]
        return [*(estimate.flow for estimate in blend.estimates[:-1]), blend.fine, *mt, blend.logits, blend.flow]

    def loss(self, outputs: list[Tensor], batch: Batch) -> Tensor:
        """See ``Objective``."""
        *flows, logits, blended = outputs
        stages = self.network.architecture.iterations + 1
        fine, mt = flows[:-stages], flows[-stages:]
        total = loss.endpoint_error(blended, batch.flow, batch.weights)
        total = total + 3 * loss.gate_loss(logits, mt[-1], fine[-1], batch.flow, batch.weights)
        if mt[-1].requires_grad:
            total = total + loss.sequence_loss(mt, batch.flow, batch.weights)
        if fine[-1].requires_grad:
            total = total + loss.pyramid_loss(fine, batch.flow, batch.weights * (1 - opening(logits.detach())))
        return total


def objective(network: nn.Module) -> Objective:
    """The objective for this kind of network, in training mode."""
    kinds: dict[type, type[Objective]] = {FineNetwork: FineObjective, GatedNetwork: GatedObjective}
    return kinds.get(type(network), Objective)(network).train()
