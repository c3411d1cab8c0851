"""Finds the function that ``my_file.py:name`` means."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from multiorder.errors import InputError

PACKAGES = ("multiorder", "generators", "model", "benchmark", "leaderboard")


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


@contextmanager
def imports_from(folder: Path) -> Iterator[None]:
    """Meanwhile, a ``model.py`` or a ``benchmark/`` in the user's folder is what that name imports, and not ours."""
    home = Path(__file__).parents[1]
    theirs = [
        name for name in PACKAGES if folder != home and any((folder / (name + end)).exists() for end in ("", ".py"))
    ]

    def unload() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in theirs}

    ours = unload()
    try:
        yield
    finally:
        unload()
        sys.modules.update(ours)
        if theirs and str(folder) in sys.path:
            sys.path.remove(str(folder))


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
