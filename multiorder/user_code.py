"""Finds the function that ``my_file.py:name`` means."""

import sys
from collections.abc import Callable
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from multiorder.errors import InputError


def locate(reference: str) -> tuple[Path, str] | None:
    """The file and the function's name, or ``None`` if ``reference`` names no Python file."""
    if reference.endswith(".py"):
        raise InputError(f"name the function too, as in {reference}:predict")
    file, _, function = reference.rpartition(":")
    if not file.endswith(".py"):
        return None
    if not Path(file).is_file():
        raise InputError(f"there is no file {file}")
    return Path(file).resolve(), function


def load(file: Path, function: str, module_name: str) -> Callable[..., Any]:
    """Run ``file`` as ``module_name``, with its folder first on the path, and return ``function``."""
    sys.path.insert(0, str(file.parent))
    spec = spec_from_file_location(module_name, file)
    assert spec and spec.loader
    module = sys.modules[module_name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    found = getattr(module, function, None)
    if not callable(found):
        raise InputError(f"{file} has no function named {function!r}")
    return found
