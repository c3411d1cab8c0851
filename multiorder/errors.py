"""The exceptions that commands turn into a short message."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """The user's options or files are at fault. The message names the cause."""


class MissingExtraError(InputError):
    """An optional dependency is not installed."""


class UnavailableError(OSError):
    """A download failed, which is no fault of the user's input. Commands exit with status 1."""


def choose(table: Mapping[str, T], name: str, what: str) -> T:
    """Return ``table[name]``, or say which names exist."""
    if name not in table:
        raise InputError(f"unknown {what} {name!r}; choose from {', '.join(table)}")
    return table[name]


def require_range(what: str, value: float, low: float, high: float) -> None:
    """Refuse a value outside ``[low, high]``, NaN included."""
    if not low <= value <= high:
        raise InputError(f"{what} must be between {low:,} and {high:,}, not {value}")


def require_extra(extra: str, *modules: str, then: str = "") -> None:
    """Refuse to go on without an optional dependency, and name the commands that install it."""
    for module in modules:
        # A bare folder of that name, such as the checkout's docker/, has no origin.
        if not ((spec := find_spec(module)) and spec.origin):
            commands = " && ".join(filter(None, [f"pip install '.[{extra}]'", then]))
            raise MissingExtraError(f"{module} is not installed. In the multiorder folder, run: {commands}")
