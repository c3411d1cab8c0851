"""The names of the shipped models, known without importing torch."""

from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights")
SUFFIX = ".safetensors"
STAGES = {"v1": 0, "mt1": 1, "mt2": 2, "mt3": 3, "mt4": 4}
"""Stage I, and each iteration of Stage II."""


def shipped() -> dict[str, Path]:
    """The weights inside the package, by name."""
    return {path.stem: path for path in sorted(WEIGHTS.glob(f"*{SUFFIX}"))}
