"""The small syntaxes of command-line options."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated

from typer import Option

from multiorder.errors import InputError
from multiorder.media.display import Display, split_unit


class Format(StrEnum):
    """The kind of file that figures are saved as."""

    png = "png"
    pdf = "pdf"
    svg = "svg"


FigureFormat = Annotated[Format, Option("--format", case_sensitive=False, help="Of the figures.")]
Device = Annotated[str | None, Option(help="cpu, cuda, cuda:1, mps. A CUDA GPU if there is one.")]
PixelsPerDegree = Annotated[float | None, Option(help="For values in degrees; 32.3 by default.")]
FrameRate = Annotated[float | None, Option(help="For values in seconds and hertz; 30 by default.")]


def display(pixels_per_degree: float | None, frame_rate: float | None) -> Display:
    """The paper's display, but for what is given."""
    given = {"pixels_per_degree": pixels_per_degree, "frame_rate": frame_rate}
    return Display(**{name: value for name, value in given.items() if value is not None})


def size(text: str) -> tuple[int, int]:
    """``512``, or width and height as ``640x360``."""
    if not (match := re.fullmatch(r"(\d{1,9})(?:[xX×](\d{1,9}))?", text)):
        raise InputError(f"--size must look like 512 or 640x360, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def speed(text: str) -> tuple[str, str]:
    """``4``, or a range as ``0.5-9``, with a unit or without: its two ends, each with the unit."""
    if not (match := re.fullmatch(r"(\d*\.?\d+)(?:[-:,](\d*\.?\d+))?\s*([a-zA-Z°/]*)", text)):
        raise InputError(f"--speed must look like 4 or 0.5-9, not {text!r}")
    return match[1] + match[3], (match[2] or match[1]) + match[3]


def shard(text: str) -> tuple[int, int]:
    """``I/N``."""
    if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)):
        raise InputError(f"--shard must look like 0/4, counting from 0, not {text!r}")
    return int(match[1]), int(match[2])


def assignments(entries: Iterable[str]) -> dict[str, str]:
    """Each entry is ``NAME=VALUE``."""
    pairs = [entry.partition("=") for entry in entries]
    if bare := [name for name, equals, _ in pairs if not equals]:
        raise InputError(f"expected NAME=NUMBER, such as depth=0.5, not {bare[0]!r}")
    return {name.strip(): value for name, _, value in pairs}


def series(entry: str) -> tuple[str, list[str]]:
    """``NAME=1,2,4deg``: the name and the values. A unit after the last holds for all that have none."""
    ((name, text),) = assignments([entry]).items()
    values = text.split(",")
    unit = split_unit(values[-1])[1]
    return name, [value if split_unit(value)[1] else value + unit for value in values]
