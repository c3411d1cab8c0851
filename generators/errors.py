"""The one exception that commands turn into exit status 2."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """The user's options or files are at fault. The message names the cause."""


def choose(table: Mapping[str, T], name: str, what: str) -> T:
    """Return ``table[name]``, or say which names exist."""
    if name not in table:
        raise InputError(f"unknown {what} {name!r}; choose from {', '.join(table)}")
    return table[name]


def require_range(what: str, value: float, low: float, high: float) -> None:
    """Refuse a value outside ``[low, high]``, NaN included."""
    if not low <= value <= high:
        raise InputError(f"{what} must be between {low:,} and {high:,}, not {value}")


def require_extra(extra: str, *modules: str) -> None:
    """Refuse to go on without an optional dependency, and name the command that installs it."""
    for module in modules:
        # A bare folder of that name, such as the checkout's docker/, has no origin.
        if not ((spec := find_spec(module)) and spec.origin):
            raise InputError(f"{module} is not installed. In the multiorder folder, run: pip install '.[{extra}]'")
