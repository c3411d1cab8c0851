"""Turns results into entries."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from benchmark.results import Result
from benchmark.scoring import PUBLISHED
from leaderboard import marks, names
from leaderboard.checks import check_entry, entry_files
from leaderboard.entry import Entry, make_entry, read_entry
from multiorder import atomic
from multiorder.errors import InputError, choose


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


def of_one_model(results: Sequence[Result], model: str | None, suites: Sequence[str] = ()) -> list[Result]:
    """One model's results, on these ``suites`` or on all. One statement of training data cannot speak for several."""
    for suite in suites:
        choose(dict.fromkeys(result.suite for result in results), suite, "suite in the file:")
    results = [result for result in results if result.suite in (suites or [result.suite])]
    models = list(dict.fromkeys(result.model for result in results))
    if not models:
        raise InputError("the file holds no results")
    if model not in models and (model or len(models) > 1):
        raise InputError(f"the file holds results of {', '.join(models)}; pick one with --model")
    return [result for result in results if result.model == (model or models[0])]


def submit(entries: Iterable[Entry], folder: Path, confirm: bool = False) -> list[Path]:
    """Check the entries, then write them all or none. No file is ever replaced.

    A maintainer who ran the model may ``confirm`` them.
    """
    entries = list(entries)
    for entry in entries:
        check_entry(entry, f"the result of {entry.name!r} on {entry.suite}")
    if found := names.faults(entries, ()):
        raise InputError(found[0])
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / entry.file_name for entry in entries]
    with FileLock(folder / ".submit.lock"):
        there = {path: read_entry(path) for path in entry_files(folder)}
        held = {(entry.slug, entry.suite): path for path, entry in there.items()}
        for entry, path in zip(entries, paths, strict=True):
            if path.exists() or (entry.slug, entry.suite) in held:
                other = held.get((entry.slug, entry.suite), path)
                raise InputError(f"{entry.name!r} has an entry on {entry.suite} already, {other}; give another --name")
            held[entry.slug, entry.suite] = path
        confirmed = {*marks.read(folder), *(path.name for path in paths if confirm)}
        if found := names.faults([*there.values(), *entries], confirmed):
            raise InputError(found[0])
        for entry, path in zip(entries, paths, strict=True):
            atomic.write_text(path, entry.text())
            if confirm:
                marks.record(entry, folder)
    return paths
