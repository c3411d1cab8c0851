"""Writes the static site."""

import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmark.data.spreadsheet import write_csv
from benchmark.reporting import pages, plots
from benchmark.reporting.glossary import REFERENCES
from benchmark.results import HEADLINE, HELD_OUT, LIKENESS, Scores
from benchmark.suites.likeness import EXPERIMENTS
from generators import textures
from generators.stimuli.second_order.carriers import second_order
from generators.stimuli.second_order.modulations import MODULATIONS
from generators.stimuli.stimulus import Canvas
from leaderboard import flow_tiles, marks, names
from leaderboard.checks import check_folder
from leaderboard.manual import write_manual, write_reference
from leaderboard.standings import CONFIRMED, Place, Standings, standings
from multiorder import atomic
from multiorder.errors import InputError
from multiorder.media import pictures
from multiorder.media.container import video_writer

STATED = ("description", "training_data", "saw_second_order", "code", "frames", "parameters")
PAPER = "https://doi.org/10.1038/s42256-025-01068-w"
LEADERS = {
    "second-order": "Accuracy on the seven modulations",
    "second-order-hard": "With a moving ground and rivals",
    "human-likeness": "Erring as people do",
}
"""The suites whose leaders the front page names."""
TABLE = "leaderboard.csv"


def build(entries: Path, out: Path, repository: str | None = None, manual: bool = True) -> int:
    """Check the entries, and write the site.

    Args:
        entries: The folder of entries.
        out: A new folder, or one that holds an earlier build, whose pages are replaced.
        repository: The web address of the project's repository; by default, that of git's ``origin``.
        manual: Whether to add the manual and the reference of the Python interface.

    Returns:
        The number of entries.
    """
    rebuilding = (out / TABLE).is_file() and (out / "index.html").is_file()
    if not rebuilding:
        atomic.require_empty(out)
    repository = _repository(repository)
    checked = check_folder(entries)
    boards = standings(checked, marks.read(entries))
    by_model: dict[str, list[tuple[Standings, Place]]] = defaultdict(list)
    for board in boards:
        for place in (*board.naive, *board.exposed):
            by_model[place.checked.entry.slug].append((board, place))
    site = pages.environment("leaderboard")
    site.globals |= {"plots": plots.of_model, "PAPER": PAPER, "repository": repository, "modulations": MODULATIONS}
    site.globals |= {"reference": manual, "manual": manual, "own": names.project_names(), "EXPERIMENTS": EXPERIMENTS}

    def write(path: Path, template: str, **context: object) -> None:
        atomic.write_text(path, site.get_template(template).render(**context))

    with atomic.new_folder(out, replace=rebuilding) as folder:
        if manual:
            site.globals["manual"] = write_manual(folder / "manual", site.get_template("manual.html"))
            write_reference(folder / "reference")
        shutil.copyfile(Path(__file__).with_name("static") / "site.js", folder / "site.js")
        write(folder / "site.css", "site.css")
        _write_clips(folder / "clips")
        write_csv(folder / TABLE, _rows(boards))
        write(folder / "index.html", "index.html", boards=boards, models=by_model, LEADERS=LEADERS, root="")
        (folder / "models").mkdir()
        for slug, places in by_model.items():
            tiles = flow_tiles.path(places[0][1].checked.entry, entries)
            if shown := tiles.exists() and any(place.status == CONFIRMED for _, place in places):
                shutil.copyfile(tiles, folder / "models" / tiles.name)
            write(folder / "models" / f"{slug}.html", "model.html", places=places, tiles=shown, root="../")
    return len(checked)


def _repository(given: str | None) -> str | None:
    """A web address, without any credentials that git's may hold."""
    if given and not re.match(r"https?://", given):
        raise InputError(f"--repository must begin with https://, unlike {given!r}")
    if given or not shutil.which("git"):
        return given
    origin = subprocess.run(["git", "remote", "get-url", "origin"], capture_output=True, text=True).stdout.strip()
    found = re.fullmatch(r"(?:https://(?:[^@/]*@)?|git@)([\w.-]+)[:/](.+?)(?:\.git)?", origin)
    return f"https://{found[1]}/{found[2]}" if found else None


def _write_clips(folder: Path) -> None:
    """One scene in each modulation, there and back, so that it loops without a jump; and the tiles."""
    canvas = Canvas(384, 384, 24, (9, 9), textures.BENCHMARK_PHOTOS[1:2])
    for name, paint in second_order(np.random.default_rng(3), canvas, size=110).variants.items():
        frames = paint()
        with video_writer(folder / f"{name}.mp4") as append:
            for frame in (*frames, *frames[-2:0:-1]):
                append(cv2.resize(frame, (256, 256), interpolation=cv2.INTER_AREA))
    for name, picture in flow_tiles.shared().items():
        (folder / f"{name}.png").write_bytes(pictures.encode_png(picture))


def _rows(boards: list[Standings]) -> Iterator[list[object]]:
    metrics = (*HEADLINE, LIKENESS, HELD_OUT)

    def figures(scores: Scores, lead: str) -> list[object]:
        return [lead, *scores.intervals.get("summary", {}).get(lead, (None, None)), *map(scores.summary.get, metrics)]

    yield ["suite", "rank", "name", "status", "ranked_by", "low", "high", *metrics, *STATED, "fitted"]
    for board in boards:
        for place in (*board.naive, *board.exposed):
            entry = place.checked.entry
            stated = [
                *(getattr(entry, name) for name in STATED),
                "; ".join(f"{n} = {v}" for n, v in entry.provenance.fitted.items()),
            ]
            yield [
                entry.suite,
                place.rank,
                entry.name,
                place.status,
                *figures(place.checked.scores, board.metric),
                *stated,
            ]
        for name, scores in board.suite.references.items():
            yield [
                board.suite.name,
                None,
                name,
                "reference",
                *figures(scores, board.metric),
                REFERENCES[name],
                *[None] * len(STATED),
            ]
