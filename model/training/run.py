"""A training run: from a recipe to weights in a folder."""

from dataclasses import asdict
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from lightning.fabric import Fabric
from lightning.fabric.utilities.exceptions import MisconfigurationException
from torch import nn

from model.network import factory
from model.network.ptlflow_model import PtlflowModel
from model.training import pseudo_labels
from model.training.batches import Batches, open_source, split_weight
from model.training.loop import WEIGHTS, fit
from model.training.recipe import Recipe
from model.weights import checkpoints, names
from multiorder import run_folder
from multiorder.errors import InputError

RECORD = "run.json"


def train(recipe: Recipe, out: Path | str, device: str = "auto", devices: int = 1, workers: int = 0) -> Path:
    """Train, or go on training, and return the file of the weights that validated best."""
    out = Path(out)
    run_folder.check(out / RECORD, asdict(recipe))
    weights = [split_weight(entry) for entry in recipe.data]
    videos = pseudo_labels.open_videos([name for name, _ in weights], recipe.teacher)
    sources = {name: open_source(name) for name, _ in weights if name not in videos}
    teacher = pseudo_labels.load_teacher(recipe.teacher)
    description = factory.describe(recipe.network)
    torch.manual_seed(recipe.seed)
    network = factory.build(description)
    if recipe.start:
        _begin_from(network, recipe.start)
    fabric = _fabric(device, devices)

    run_folder.claim(out / RECORD, asdict(recipe))
    fabric.launch()
    try:
        with FileLock(out / f".rank{fabric.global_rank}.lock", timeout=0):
            for number, (name, video) in enumerate(videos.items()):
                assert teacher
                sources[name] = open_source(str(pseudo_labels.label(video, teacher, out / "labelled" / str(number))))
            batches = Batches(recipe, [(sources[name], weight) for name, weight in weights], fabric.global_rank)
            fit(fabric, network, batches, out, description | {"recipe": asdict(recipe)}, workers)
    except Timeout as error:
        raise InputError(f"another process is training in {out}") from error
    return out / WEIGHTS


def _begin_from(network: nn.Module, start: str) -> None:
    if isinstance(network, PtlflowModel):
        network.load_weights(start)
    else:
        checkpoints.fill(network, checkpoints.read_tensors(names.shipped().get(start, Path(start))), start)


def _fabric(device: str, devices: int) -> Fabric:
    """bfloat16 where the hardware has it; emulated, it is many times slower than float32."""
    try:
        kind = Fabric(accelerator=device, devices=devices).device.type
    except (ValueError, RuntimeError, MisconfigurationException) as error:
        raise InputError(f"cannot train on {devices} of device {device!r}: {error}") from error
    if kind == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = kind == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return Fabric(accelerator=device, devices=devices, precision="bf16-mixed" if native else "32-true")
