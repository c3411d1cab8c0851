"""The network that a run begins with."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from model.network import factory
from model.network.gated.network import FineNetwork
from model.network.ptlflow_model import PtlflowModel
from model.network.v1mt import V1MT
from model.training.recipe import Recipe
from model.weights import checkpoints, names
from multiorder.errors import InputError, choose

NETWORK_KEYS = ("architecture", "fine_width", "peer", "options")
"""What a checkpoint says of a network that can be built without running a user's code."""


def describe(recipe: Recipe) -> dict[str, Any]:
    """The network that the recipe names, or else the one that its starting weights make up."""
    if recipe.network or not recipe.starts:
        return factory.describe(recipe.network or "dual")
    described = [checkpoints.read(_path(start))[1] for start in recipe.starts]
    merged = {key: one[key] for one in described for key in NETWORK_KEYS if key in one}
    if not merged:
        raise InputError(f"say with --network which network {recipe.starts[0]} is for")
    return merged


def build(recipe: Recipe, description: dict[str, Any]) -> tuple[nn.Module, list[Path]]:
    """The network with its starting weights, and the files that they came from."""
    torch.manual_seed(recipe.seed)
    network = factory.build(description)
    files = [_fill(network, start) for start in recipe.starts]
    for part in recipe.freeze:
        choose({_part(name): None for name in network.state_dict()}, part, "part of this network:")
        for name, weight in network.named_parameters():
            weight.requires_grad_(weight.requires_grad and _part(name) != part)
    if not any(weight.requires_grad for weight in network.parameters()):
        raise InputError("--freeze leaves nothing to learn")
    return network, files


def _path(start: str) -> Path:
    return names.shipped().get(start, Path(start))


def _fill(network: nn.Module, start: str) -> Path:
    if isinstance(network, PtlflowModel):
        return network.load_weights(start)
    given, own = checkpoints.read_tensors(_path(start)), network.state_dict()
    untouched: dict[str, Tensor] = {}
    if isinstance(network, V1MT | FineNetwork) and (shared := set(map(_part, given)) & set(map(_part, own))):
        given = {name: tensor for name, tensor in given.items() if _part(name) in shared}
        untouched = {name: tensor for name, tensor in own.items() if _part(name) not in shared}
    checkpoints.fill(network, given | untouched, start)
    return _path(start)


def _part(weight: str) -> str:
    """Which of the three parts of ``ours`` a weight belongs to."""
    return next((part for part in ("fine", "gate") if weight.startswith(f"{part}.")), "v1mt")
