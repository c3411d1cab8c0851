"""Vectors that were predicted elsewhere."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from benchmark.data.probes import CLIP_COLUMNS, Key, Probes
from benchmark.data.spreadsheet import Row, listing, number, plain, read_table
from multiorder.errors import InputError
from multiorder.media.video import VIDEO_SUFFIXES

MAX_FLOW = 1e6


def read_predictions(path: Path, probes: Probes) -> np.ndarray:
    """``(N, 2)``, in the probes' order, from a file with exactly one row a probe."""
    return align(read_table(path, (*probes.columns, "u", "v")), probes, path)


def from_rows(rows: Iterable[Mapping[str, object]], probes: Probes, source: object) -> np.ndarray:
    """The same, from the ``predictions`` of a result."""
    return align(
        [(n, {name: str(cell) for name, cell in row.items()}) for n, row in enumerate(rows, 1)], probes, source
    )


def named_probes(rows: Iterable[Row], probes: Probes) -> np.ndarray:
    """The positions of the probes that any of ``rows`` names."""
    index = _index(probes)
    keys = {tuple(plain(cells.get(column, "")) for column in probes.columns) for _, cells in rows}
    return np.array(sorted({index[key] for key in keys if key in index}), int)


def _index(probes: Probes) -> dict[Key, int]:
    """Each probe's position, under every name that a table may give it."""
    index = {tuple(map(plain, key)): position for position, key in enumerate(probes.keys)}
    if probes.second_order:  # The paper numbers its modulations.
        for count, positions in enumerate(probes.groups.values(), start=1):
            for prefix in ("", "type", "mod"):
                index |= {(probes.keys[position][0], f"{prefix}{count}"): position for position in positions}
    if probes.columns == CLIP_COLUMNS:  # A clip may go by its file's name.
        index = {(plain(key[0] + end),): n for n, key in enumerate(probes.keys) for end in VIDEO_SUFFIXES} | index
    return index


def align(rows: list[Row], probes: Probes, source: object, repeats: bool = False) -> np.ndarray:
    """Match rows to probes, and name every row at fault. With ``repeats``, a probe's rows are averaged."""
    index = _index(probes)

    def describe(key: Key) -> str:
        return ", ".join(f"{column} {value[:40]}" for column, value in zip(probes.columns, key, strict=True))

    totals, seen = np.zeros(probes.truth.shape), np.zeros(len(probes.keys), int)
    faults: dict[str, list[str]] = {
        "rows that match no probe": [],
        "repeated rows": [],
        "rows whose u or v is not a number": [],
    }
    unknown, repeated, invalid = faults.values()
    for line, cells in rows:
        key = tuple(cells.get(column, "") for column in probes.columns)
        vector = number(cells.get("u", "")), number(cells.get("v", ""))
        position = index.get(tuple(map(plain, key)))
        if position is None:
            unknown.append(f"line {line} ({describe(key)})")
            continue
        if seen[position] and not repeats:
            repeated.append(f"line {line} ({describe(key)})")
        if not all(abs(value) < MAX_FLOW for value in vector):
            invalid.append(f"line {line} ({describe(key)})")
        totals[position] += vector
        seen[position] += 1
    faults["no row for"] = [describe(probes.keys[position]) for position in np.flatnonzero(seen == 0)]
    if found := [f"\n  {kind}: {listing(lines)}" for kind, lines in faults.items() if lines]:
        raise InputError(f"{source} has{''.join(found)}")
    return np.asarray(totals / seen[:, None])
