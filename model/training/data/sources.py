"""From the names in ``--data`` to sources of samples."""

from pathlib import Path

from generators.dataset import Dataset
from model.training.data.painted import PAINTED
from model.training.data.sample import Source
from model.training.data.stored import Stored
from multiorder.errors import InputError, require_range

PREFIX = "painted:"


def split_weight(entry: str) -> tuple[str, float]:
    """``SOURCE=WEIGHT`` or ``SOURCE``, which weighs 1."""
    name, equals, text = entry.rpartition("=")
    if not equals or Path(entry).exists():
        return entry, 1.0
    try:
        weight = float(text)
    except ValueError:
        raise InputError(f"the weight in {entry!r} is not a number") from None
    require_range(f"the weight of {name}", weight, 1e-6, 1e6)
    return name, weight


def is_painted(name: str) -> bool:
    """Whether ``name`` means a painted family. One that could mean data in the working folder too is refused."""
    if name in PAINTED and Path(name).exists():
        raise InputError(f"{name} is both a painted family and a path here; write {PREFIX}{name} or ./{name}")
    return name.removeprefix(PREFIX) in PAINTED


def open_source(name: str) -> Source:
    """A painted family, or a dataset's folder."""
    if is_painted(name):
        return PAINTED[name.removeprefix(PREFIX)]
    if not Path(name).is_dir():
        raise InputError(f"unknown data {name!r}; name a dataset's folder, a video, or one of {', '.join(PAINTED)}")
    return Stored(Dataset(name))
