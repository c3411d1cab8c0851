"""Turns results into entries."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from benchmark.results import Result
from benchmark.scoring import PUBLISHED
from leaderboard.checks import check_entry, entry_files
from leaderboard.entry import Entry, make_entry, read_entry
from multiorder import atomic
from multiorder.errors import InputError


def as_entry(result: Result, name: str | None = None, **statement: Any) -> Entry:
    """``statement`` holds the entry's ``training_data``, ``saw_second_order`` and optional fields."""
    published = result.model.removeprefix(PUBLISHED) if result.model.startswith(PUBLISHED) else None
    return make_entry(
        name=result.model if name is None else name,
        suite=result.suite,
        provenance=result.provenance,
        summary=result.summary,
        published=published,
        predictions=[] if published else result.predictions,
        **statement,
    )


def of_one_model(results: Sequence[Result], model: str | None) -> list[Result]:
    """One statement of training data cannot speak for several models."""
    models = list(dict.fromkeys(result.model for result in results))
    if not models:
        raise InputError("the file holds no results")
    if model not in models and (model or len(models) > 1):
        raise InputError(f"the file holds results of {', '.join(models)}; pick one with --model")
    return [result for result in results if result.model == (model or models[0])]


def taken(folder: Path) -> dict[tuple[str, str], Path]:
    """The file of each entry, by its slug and suite."""
    return {(entry.slug, entry.suite): path for path in entry_files(folder) for entry in [read_entry(path)]}


def submit(entries: Iterable[Entry], folder: Path) -> list[Path]:
    """Check the entries, then write them all or none. No file is ever replaced."""
    entries = list(entries)
    for entry in entries:
        check_entry(entry, f"the result of {entry.name!r} on {entry.suite}")
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / entry.file_name for entry in entries]
    with FileLock(folder / ".submit.lock"):
        held = taken(folder)
        for entry, path in zip(entries, paths, strict=True):
            if path.exists() or (entry.slug, entry.suite) in held:
                there = held.get((entry.slug, entry.suite), path)
                raise InputError(f"{entry.name!r} has an entry on {entry.suite} already, {there}; give another --name")
            held[entry.slug, entry.suite] = path
        for entry, path in zip(entries, paths, strict=True):
            atomic.write_text(path, entry.text())
    return paths
