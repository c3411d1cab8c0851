"""The training loop."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from lightning.fabric import Fabric
from torch import Tensor, nn

from model.network.v1mt import V1MT
from model.training.batches import Batch, Batches
from model.training.loss import endpoint_error, sequence_loss
from model.training.optimiser import Optimiser
from model.weights import checkpoints
from multiorder import atomic
from multiorder.command import notice, progress_bar
from multiorder.errors import InputError

STATE, WEIGHTS, HISTORY = "state.safetensors", "weights.safetensors", "history.json"
VALIDATIONS = 20
SECONDS_BETWEEN_SAVES = 60

Forward = Callable[[Tensor, Tensor], Sequence[Tensor]]


@dataclass(frozen=True)
class Validation:
    """One point of a run's history. Errors are endpoint errors, heavier on objects."""

    step: int
    validation_error: float
    seconds: float
    """Spent on training so far."""


class _FromBytes(nn.Module):
    """Takes ``uint8`` frames, since Fabric would round floating-point ones to bfloat16."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, frames: Tensor, cue_conflict: Tensor) -> list[Tensor]:
        clip = frames.float().div_(255)
        stages = self.network(clip, cue_conflict) if isinstance(self.network, V1MT) else self.network(clip)
        return [stages] if isinstance(stages, Tensor) else list(stages)


def fit(
    fabric: Fabric, network: nn.Module, batches: Batches, out: Path, description: dict[str, Any], workers: int
) -> list[Validation]:
    """Train from wherever ``out`` left off, and keep there the weights that validate best."""
    recipe = batches.recipe
    forward = fabric.setup_module(_FromBytes(network))
    optimiser = Optimiser(network, recipe.learning_rate)
    first, seconds, history = _resume(out / STATE, network, optimiser)
    held_out = batches.validation(min(192, recipe.steps * recipe.batch // 20 + 1))
    loader = torch.utils.data.DataLoader(
        batches, batch_size=None, sampler=range(first, recipe.steps), num_workers=workers
    )
    saved = time.monotonic()
    started = saved - seconds
    with progress_bar("Training", recipe.steps, first) as advance:
        for step, batch in enumerate(loader, start=first):
            torch.manual_seed(recipe.seed * 2**30 + step)  # For networks with dropout.
            clip, cue_conflict, flow, objects = fabric.to_device(batch)
            loss = sequence_loss(forward(clip, cue_conflict), flow, objects)
            if not loss.isfinite():
                raise InputError(f"the loss is {loss.item()} at step {step}; lower --learning-rate")
            fabric.backward(loss)
            optimiser.step(recipe.pace(step))
            advance(1)
            done = step + 1
            validating = done * VALIDATIONS // recipe.steps > step * VALIDATIONS // recipe.steps
            if validating:
                network.eval()
                history.append(Validation(done, _validate(fabric, forward, held_out), time.monotonic() - started))
                network.train()
            if fabric.is_global_zero and (validating or time.monotonic() - saved > SECONDS_BETWEEN_SAVES):
                if validating:
                    _publish(out, network, history, description)
                saved = time.monotonic()
                _suspend(out / STATE, network, optimiser, done, saved - started, history)
    return history


@torch.no_grad()
def _validate(fabric: Fabric, forward: Forward, held_out: list[Batch]) -> float:
    prepared = (fabric.to_device(batch) for batch in held_out)
    return torch.stack([endpoint_error(forward(*batch[:2])[-1], *batch[2:]) for batch in prepared]).mean().item()


def _publish(out: Path, network: nn.Module, history: list[Validation], description: dict[str, Any]) -> None:
    latest = history[-1]
    notice(f"\nstep {latest.step}: validation error {latest.validation_error:.3f} px")
    if latest is min(history, key=lambda point: point.validation_error):
        checkpoints.save(out / WEIGHTS, network.state_dict(), description | asdict(latest))
    atomic.write_text(out / HISTORY, json.dumps([asdict(point) for point in history], indent=1))


def _suspend(
    path: Path, network: nn.Module, optimiser: Optimiser, step: int, seconds: float, history: list[Validation]
) -> None:
    progress = {"step": step, "seconds": seconds, "history": [asdict(point) for point in history]}
    checkpoints.save(path, network.state_dict() | optimiser.state(), progress)


def _resume(path: Path, network: nn.Module, optimiser: Optimiser) -> tuple[int, float, list[Validation]]:
    if not path.exists():
        return 0, 0.0, []
    tensors, progress = checkpoints.read(path)
    checkpoints.fill(network, {name: tensors.pop(name) for name in network.state_dict()}, path)
    optimiser.restore(tensors)
    return progress["step"], progress["seconds"], [Validation(**point) for point in progress["history"]]
