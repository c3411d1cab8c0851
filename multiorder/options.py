"""The small syntaxes of command-line options."""

import re
from collections.abc import Iterable

from multiorder.errors import InputError


def size(text: str) -> tuple[int, int]:
    """``512``, or width and height as ``640x360``."""
    if not (match := re.fullmatch(r"(\d{1,9})(?:[xX×](\d{1,9}))?", text)):
        raise InputError(f"--size must look like 512 or 640x360, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def speed(text: str) -> tuple[float, float]:
    """``4``, or a range as ``0.5-9``."""
    if not (match := re.fullmatch(r"(\d*\.?\d+)(?:[-:,](\d*\.?\d+))?", text)):
        raise InputError(f"--speed must look like 4 or 0.5-9, not {text!r}")
    return float(match[1]), float(match[2] or match[1])


def shard(text: str) -> tuple[int, int]:
    """``I/N``."""
    if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)):
        raise InputError(f"--shard must look like 0/4, counting from 0, not {text!r}")
    return int(match[1]), int(match[2])


def number_lists(entries: Iterable[str]) -> dict[str, list[float]]:
    """Each entry is ``NAME=1,2,3``."""
    lists = {}
    for entry in entries:
        name, _, values = entry.partition("=")
        try:
            lists[name.strip()] = [float(value) for value in values.split(",")]
        except ValueError:
            raise InputError(f"expected NAME=NUMBER, such as depth=0.5, not {entry!r}") from None
    return lists


def numbers(entries: Iterable[str]) -> dict[str, float | None]:
    """Each entry is ``NAME=1``."""
    lists = number_lists(entries)
    if several := [name for name, values in lists.items() if len(values) > 1]:
        raise InputError(f"{several[0]} takes one number, with a decimal point")
    return {name: values[0] for name, values in lists.items()}
