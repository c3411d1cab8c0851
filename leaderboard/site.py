"""Writes the static site."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import jinja2
import numpy as np

from benchmark.data.spreadsheet import write_csv
from benchmark.evaluation.evaluator import CEILING, POOLED
from benchmark.reporting import tables
from benchmark.results import HEADLINE
from generators import textures
from generators.stimuli.second_order.carriers import second_order
from generators.stimuli.second_order.modulations import MODULATIONS
from generators.stimuli.stimulus import Canvas
from leaderboard import plots, reruns
from leaderboard.checks import check_folder
from leaderboard.standings import Place, Standings, standings
from multiorder import atomic
from multiorder.media.container import video_writer

STATED = ("training_data", "saw_second_order", "code", "frames", "parameters")


def build(entries: Path, out: Path) -> int:
    """Check the entries, fill the new folder ``out`` with the site, and return their number."""
    atomic.require_empty(out)
    checked = check_folder(entries)
    boards = standings(checked, reruns.fingerprints(entries))
    by_model: dict[str, list[tuple[Standings, Place]]] = defaultdict(list)
    for board in boards:
        for place in (*board.naive, *board.exposed):
            by_model[place.checked.entry.slug].append((board, place))
    pages = jinja2.Environment(loader=jinja2.PackageLoader("leaderboard"), autoescape=True, trim_blocks=True)
    pages.globals |= {"cell": tables.cell, "scatters": plots.scatters, "HEADLINE": HEADLINE}
    pages.globals |= {"CEILING": CEILING, "POOLED": POOLED, "SIDE": plots.SIDE}
    with atomic.new_folder(out) as folder:
        for file in Path(__file__).with_name("static").iterdir():
            shutil.copyfile(file, folder / file.name)
        _write_clips(folder / "clips")
        write_csv(folder / "leaderboard.csv", _rows(boards))
        front = pages.get_template("index.html").render(boards=boards, modulations=MODULATIONS, root="")
        (folder / "index.html").write_text(front, encoding="utf-8")
        (folder / "models").mkdir()
        for slug, places in by_model.items():
            page = pages.get_template("model.html").render(places=places, root="../")
            (folder / "models" / f"{slug}.html").write_text(page, encoding="utf-8")
    return len(checked)


def _write_clips(folder: Path) -> None:
    """One scene in each modulation, there and back, so that it loops without a jump."""
    canvas = Canvas(384, 384, 24, (9, 9), textures.BENCHMARK_PHOTOS[1:2])
    for name, paint in second_order(np.random.default_rng(3), canvas, size=110).variants.items():
        frames = paint()
        with video_writer(folder / f"{name}.mp4") as append:
            for frame in (*frames, *frames[-2:0:-1]):
                append(cv2.resize(frame, (256, 256), interpolation=cv2.INTER_AREA))


def _rows(boards: list[Standings]) -> Iterator[list[object]]:
    yield ["suite", "rank", "name", "status", "ranked_by", "low", "high", *HEADLINE, *STATED]
    for board in boards:
        for place in (*board.naive, *board.exposed):
            entry, scores = place.checked.entry, place.checked.scores
            yield [
                *(entry.suite, place.rank, entry.name, place.status, board.metric),
                *scores.intervals.get("summary", {}).get(board.metric, (None, None)),
                *(scores.summary[metric] for metric in HEADLINE),
                *(getattr(entry, name) for name in STATED),
            ]
