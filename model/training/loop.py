"""The training loop."""

import json
import sys
import time
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from lightning.fabric import Fabric
from torch import Tensor, nn

from model.training.data.batches import Batch, Batches
from model.training.loss import endpoint_error
from model.training.objectives import Objective
from model.training.optimiser import Optimiser
from model.weights import checkpoints
from multiorder import atomic
from multiorder.command import notice, progress_bar
from multiorder.errors import InputError

STATE, WEIGHTS, HISTORY = "state.safetensors", "weights.safetensors", "history.json"
BEST = "best/"
"""Marks the best weights within the state, from which their own file can be made again."""
VALIDATIONS = 20
SECONDS_BETWEEN_SAVES = 60


@dataclass(frozen=True)
class Validation:
    """One point of a run's history. Errors are endpoint errors, heavier on objects."""

    step: int
    validation_error: float
    seconds: float
    """Spent on training so far."""


@dataclass
class Progress:
    """How far a run has come."""

    step: int = 0
    seconds: float = 0
    history: list[Validation] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)
    """The weights that validated best."""


def fit(
    fabric: Fabric, objective: Objective, batches: Batches, out: Path, description: dict[str, Any], workers: int
) -> None:
    """Train from wherever ``out`` left off, and keep there the weights that validate best."""
    recipe, network = batches.recipe, objective.network
    forward = fabric.setup_module(objective)
    optimiser = Optimiser(network, recipe.learning_rate)
    progress = _resume(out / STATE, network, optimiser)
    if fabric.is_global_zero and progress.history and not (out / WEIGHTS).exists():
        _publish(out, progress, description)
    if progress.step == recipe.steps:
        return
    held_out = batches.validation(min(192, recipe.steps * recipe.batch // 20 + 1))
    steps = range(progress.step, recipe.steps)
    # Any other way would pickle the network, and run the caller's script again.
    context = "fork" if workers and sys.platform == "linux" else None
    loader = torch.utils.data.DataLoader(
        batches, batch_size=None, sampler=steps, num_workers=workers, multiprocessing_context=context
    )
    saved = time.monotonic()
    started = saved - progress.seconds
    bar = (
        progress_bar("Training", recipe.steps, progress.step) if fabric.is_global_zero else nullcontext(lambda _: None)
    )
    with bar as advance:
        for step, drawn in zip(steps, loader, strict=True):
            batch: Batch = fabric.to_device(drawn)
            torch.manual_seed(recipe.seed * 2**30 + step)  # For networks with dropout.
            loss = objective.loss(forward(batch.frames, batch.cue_conflict), batch)
            if not loss.isfinite():
                raise InputError(f"the loss is {loss.item()} at step {step}; lower --learning-rate")
            fabric.backward(loss)
            optimiser.step(recipe.pace(step))
            advance(1)
            progress.step, progress.seconds = step + 1, time.monotonic() - started
            validating = progress.step * VALIDATIONS // recipe.steps > step * VALIDATIONS // recipe.steps
            if validating:
                objective.eval()
                error = _validate(fabric, forward, held_out)
                objective.train()
                if all(error < point.validation_error for point in progress.history):
                    progress.best = {name: tensor.to("cpu", copy=True) for name, tensor in network.state_dict().items()}
                progress.history.append(Validation(progress.step, error, progress.seconds))
            if fabric.is_global_zero and (validating or time.monotonic() - saved > SECONDS_BETWEEN_SAVES):
                if validating:
                    notice(f"\nstep {progress.step}: validation error {error:.3f} px")
                    _publish(out, progress, description)
                saved = time.monotonic()
                _suspend(out / STATE, network, optimiser, progress)


@torch.no_grad()
def _validate(fabric: Fabric, forward: nn.Module, held_out: list[Batch]) -> float:
    errors = [
        endpoint_error(forward(batch.frames, batch.cue_conflict)[-1], batch.flow, batch.weights)
        for batch in map(fabric.to_device, held_out)
    ]
    return torch.stack(errors).mean().item()


def _publish(out: Path, progress: Progress, description: dict[str, Any]) -> None:
    best = min(progress.history, key=lambda point: point.validation_error)
    checkpoints.save(out / WEIGHTS, progress.best, description | asdict(best))
    atomic.write_text(out / HISTORY, json.dumps([asdict(point) for point in progress.history], indent=1))


def _suspend(path: Path, network: nn.Module, optimiser: Optimiser, progress: Progress) -> None:
    best = {BEST + name: tensor for name, tensor in progress.best.items()}
    history = [asdict(point) for point in progress.history]
    record = {"step": progress.step, "seconds": progress.seconds, "history": history}
    checkpoints.save(path, network.state_dict() | optimiser.state() | best, record)


def _resume(path: Path, network: nn.Module, optimiser: Optimiser) -> Progress:
    if not path.exists():
        return Progress()
    tensors, record = checkpoints.read(path)
    checkpoints.fill(network, {name: tensors.pop(name) for name in network.state_dict()}, path)
    best = {name.removeprefix(BEST): tensors.pop(name) for name in list(tensors) if name.startswith(BEST)}
    optimiser.restore(tensors)
    return Progress(record["step"], record["seconds"], [Validation(**point) for point in record["history"]], best)
