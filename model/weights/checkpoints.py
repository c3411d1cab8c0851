"""Weights on disk: safetensors, with a JSON description. Nothing here is a pickle."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor, nn

from multiorder import atomic
from multiorder.errors import InputError

FORMAT = 1


def save(path: Path, tensors: Mapping[str, Tensor], description: Mapping[str, Any]) -> None:
    """Write ``tensors`` atomically."""
    stored = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    metadata = {"multiorder": json.dumps({**description, "format": FORMAT})}
    with atomic.replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(stored, metadata))


def read_tensors(path: Path) -> dict[str, Tensor]:
    """The tensors of any safetensors file."""
    try:
        return safetensors.torch.load_file(path)
    except (safetensors.SafetensorError, FileNotFoundError) as error:
        raise InputError(f"cannot read the weights {path}: {error}") from error


def read(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the description that ``save`` wrote."""
    tensors = read_tensors(path)
    try:
        with safetensors.safe_open(path, "pt") as file:
            description = json.loads(file.metadata()["multiorder"])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a checkpoint from model.train") from error
    if description["format"] != FORMAT:
        raise InputError(f"{path} has format {description['format']}; this version reads format {FORMAT}")
    return tensors, description


def fill(network: nn.Module, tensors: Mapping[str, Tensor], source: object) -> None:
    """Set every one of ``network``'s weights, or say that they do not fit."""
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise InputError(f"the weights in {source} are for another network: {str(error)[:300]}") from error
