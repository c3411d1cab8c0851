"""A training run: from a recipe to weights in a folder."""

import os
from dataclasses import asdict
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from lightning.fabric import Fabric
from lightning.fabric.plugins.environments import LightningEnvironment
from lightning.fabric.utilities.exceptions import MisconfigurationException

from model.inference.devices import default_device
from model.training import objectives, start
from model.training.data import pseudo_labels
from model.training.data.batches import Batches
from model.training.data.sources import is_painted, open_source, split_weight
from model.training.data.stored import Stored
from model.training.footprint import require_room
from model.training.loop import WEIGHTS, fit
from model.training.recipe import Recipe
from multiorder import run_folder
from multiorder.errors import InputError

RECORD = "run.json"
VERSION = 5
"""Raised whenever the same recipe comes to give other batches."""


def train(recipe: Recipe, out: Path | str, device: str = "auto", devices: int = 1, workers: int = 0) -> Path:
    """Train a network, or go on training it.

    Args:
        recipe: The network, the data and the schedule.
        out: The run's folder: a new one, or one that the same recipe began.
        device: ``auto``, ``cpu``, ``cuda`` or ``mps``.
        devices: How many of them to train on at once.
        workers: How many processes make batches; with 0, this one does.

    Returns:
        The file of the weights that validated best, which ``model.load`` takes.
    """
    out = Path(out)
    shares = [split_weight(entry) for entry in recipe.data]
    videos = pseudo_labels.open_videos([name for name, _ in shares if not is_painted(name)], recipe.teacher)
    sources = {name: open_source(name) for name, _ in shares if name not in videos}
    teacher = pseudo_labels.load_teacher(recipe.teacher)
    description = start.describe(recipe)
    network, inputs = start.build(recipe, description)
    objective, fabric = objectives.objective(network), _fabric(device, devices)
    if fabric.device.type != "cuda":
        require_room(objective, recipe)
    inputs += [file for video in videos.values() for file in video.files]
    inputs += [file for source in sources.values() if isinstance(source, Stored) for file in source.files()]

    run_folder.claim(out / RECORD, asdict(recipe) | {"version": VERSION}, inputs)
    fabric.launch()
    try:
        with FileLock(out / f".rank{fabric.global_rank}.lock", timeout=0):
            for number, (name, video) in enumerate(videos.items()):
                assert teacher
                sources[name] = open_source(str(pseudo_labels.label(video, teacher, out / "labelled" / str(number))))
            mixture = [(sources[name], share) for name, share in shares]
            batches = Batches(recipe, mixture, objective.request, fabric.global_rank)
            fit(fabric, objective, batches, out, description | {"recipe": asdict(recipe)}, workers)
    except Timeout as error:
        raise InputError(f"another process is training in {out}") from error
    except torch.OutOfMemoryError as error:
        raise InputError("the GPU's memory is too small for this batch; lower --batch or --crop") from error
    return out / WEIGHTS


def _fabric(device: str, devices: int) -> Fabric:
    """bfloat16 where the hardware has it; emulated, it is many times slower than float32."""
    if device == "auto" and torch.cuda.is_available():
        device = default_device()
    # Under SLURM, Lightning expects a task for each device. Given one task, it must start the processes itself.
    plugins = LightningEnvironment() if os.environ.get("SLURM_NTASKS") == "1" else None
    try:
        kind = Fabric(accelerator=device, devices=devices, plugins=plugins).device.type
    except (ValueError, RuntimeError, MisconfigurationException) as error:
        raise InputError(f"cannot train on {devices} of device {device!r}: {error}") from error
    if kind == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = kind == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return Fabric(accelerator=device, devices=devices, plugins=plugins, precision="bf16-mixed" if native else "32-true")
