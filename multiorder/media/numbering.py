"""Puts a folder's files in the order of their numbers, or says why that order is in doubt."""

import re
from collections.abc import Collection
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from statistics import median_low

from multiorder.command import notice
from multiorder.errors import InputError
from multiorder.media.pictures import PICTURE_SUFFIXES

NUMBER = re.compile(r"(?<![\d.])\d+\.\d+(?!\.?\d)|\d+")
"""One point makes a decimal, as in t_0.25. Several divide a date or a time."""


def frame_files(folder: Path, suffixes: Collection[str] = PICTURE_SUFFIXES) -> list[Path]:
    """A folder's pictures, with frame_2 before frame_10 and t_0.25 before t_0.5.

    A folder is refused if it holds two sequences, two files for one number, or a gap in its numbers.
    """
    found = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in suffixes and path.is_file())
    patterns = {NUMBER.sub("#", path.stem.casefold()): path for path in found}
    if len(patterns) == len(found) > 1:
        ordered = sorted(found, key=lambda path: path.name.casefold())
        notice(
            f"The files in {folder} are not numbered, so {ordered[0].name} is taken to come before {ordered[1].name}"
        )
        return ordered
    if len(patterns) > 1:
        one, other, *_ = patterns.values()
        raise InputError(f"{folder} mixes files named like {one.name} and like {other.name}; keep one sequence there")
    numbered = sorted((tuple(map(Fraction, NUMBER.findall(path.stem))), path) for path in found)
    for (before, one), (after, other) in pairwise(numbered):
        if before == after:
            raise InputError(f"{one.name} and {other.name} in {folder} are the same frame by their names; keep one")
    files = [path for _, path in numbered]
    counters = (column for column in zip(*(numbers for numbers, _ in numbered), strict=True))
    if counter := next((column for column in counters if all(a < b for a, b in pairwise(column))), None):
        _require_even(counter, files)
    return files


def _require_even(numbers: tuple[Fraction, ...], files: list[Path]) -> None:
    """Timestamps may waver, but a step half as long again as the usual one has lost a frame."""
    steps = [after - before for before, after in pairwise(numbers)]
    usual = median_low(steps or [Fraction(0)])
    for index, step in enumerate(steps):
        if step > 1.5 * usual and not _new_minute(numbers[index], numbers[index + 1], usual):
            raise InputError(
                f"there is a gap between {files[index].name} and {files[index + 1].name} in {files[0].parent}, "
                "which would read as a jump in speed. Restore the missing frames, or renumber these if none is missing"
            )


def _new_minute(before: Fraction, after: Fraction, step: Fraction) -> bool:
    """Whether two numbers are successive times of the clock, such as 120059 and 120100."""
    return before >= 10**4 and (before % 100 + step - after % 100) == 60
