"""The names of the shipped models, known without importing torch."""

from pathlib import Path

from multiorder.errors import InputError

WEIGHTS = Path(__file__).parent
SUFFIX = ".safetensors"
OBSERVER = "observer"
STAGES = {"v1": 0, "mt1": 1, "mt2": 2, "mt3": 3, "mt4": 4}
"""Stage I, and each iteration of Stage II."""


def shipped() -> dict[str, Path]:
    """The weights inside the package, by name."""
    return {path.stem: path for path in sorted(WEIGHTS.glob(f"*{SUFFIX}"))}


class UnknownModelError(InputError):
    """A model's name is none that ``model.load`` knows."""
