"""Each command's CPU time and peak memory, at a usual size and at ten times that."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from benchmark.results import Provenance
from benchmark.suites import open_suite
from generators import textures
from generators.generate import generate
from generators.stimuli.painter import StimulusSettings
from leaderboard.entry import Entry
from multiorder import command
from multiorder.errors import choose
from multiorder.media.container import video_writer
from speed.timing import command_cost

RENDER = "generators --materials non-diffuse --preset training --size 32 --out out"


@dataclass(frozen=True)
class Job:
    """A command, run in an empty folder."""

    line: str
    """``{}`` stands for the size."""
    usual: int | None = None
    """``None`` if it has one size alone."""
    prepare: Callable[[int], object] = int
    """Writes its input."""


def painted(scenes: int) -> str:
    """A dataset of short clips."""
    generate(StimulusSettings(stimuli="layers", frames=4, seed=7), "clips", scenes)
    return "clips"


def panning(width: int, height: int, frames: int) -> Iterator[np.ndarray]:
    """Dead leaves, at 3 px a frame."""
    texture = textures.dead_leaves(np.random.default_rng(0), max(width, height))[:height, :width]
    return (np.roll(texture, 3 * t, axis=1) for t in range(frames))


def film(width: int, height: int, frames: int) -> None:
    """``panning``, as a video."""
    with video_writer(Path("video.mp4")) as append:
        for frame in panning(width, height, frames):
            append(frame)


def site(entries: int) -> None:
    """Leaderboard entries. They share their vectors, but each is checked anew."""
    suite = open_suite("second-order-synthetic")
    vectors = suite.probes.truth + np.random.default_rng(0).normal(0, 2, (280, 2))  # type: ignore[union-attr]
    entry = Entry(
        name="model",
        suite=suite.name,
        training_data="None",
        saw_second_order=False,
        provenance=Provenance(suite_version=suite.version),
        summary=suite.evaluate(vectors).scores().summary,
        predictions=suite.rows(vectors),
    )
    for number in range(entries):
        Path(f"{number}.json").write_text(entry.model_copy(update={"name": f"model {number}"}).text())


JOBS = {
    "render-scenes": Job(RENDER + " --frames 2 --scenes {}", 10),
    "render-frames": Job(RENDER + " --scenes 1 --frames {}", 24),
    "paint-scenes": Job("generators --stimuli layers --scenes {} --out out", 10),
    "preview-scenes": Job("generators.preview clips --scenes {}", 8, painted),
    "train-steps": Job("model.train --crop 64 --no-curriculum --steps {} --out out", 10),
    "predict-frames": Job("model.predict video.mp4 --out out", 10, partial(film, 320, 180)),
    "predict-1080p": Job("model.predict video.mp4 --out out", 2, partial(film, 1920, 1080)),
    "segment-frames": Job("model.segment video.mp4 --out out", 10, partial(film, 320, 180)),
    "score-scenes": Job("benchmark.score --model ours --suite clips", 10, painted),
    "sweep-trials": Job("benchmark.sweep --stimuli gabor --vary contrast=0.1,1 --trials {} --out out", 2),
    "experiment-scenes": Job("benchmark.experiment --scenes {} --out out", 4),
    "leaderboard-entries": Job("leaderboard build --entries . --no-manual --out out", 100, site),
    "score": Job("benchmark.score --model ours"),
    "likeness": Job("benchmark.score --model ours --suite human-likeness"),
    "export": Job("benchmark.export --out out"),
    "leak": Job("benchmark.leak"),
    "physiology": Job("benchmark.physiology --out out"),
    "psychophysics": Job("benchmark.psychophysics --model ours --out out"),
}


def main(job: list[str] = list(JOBS)) -> None:
    """Print a line for each job and size."""
    for name in job:
        chosen = choose(JOBS, name, "job")
        for size in (chosen.usual, 10 * chosen.usual) if chosen.usual else (1,):
            with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                chosen.prepare(size)
                seconds, megabytes = command_cost(*chosen.line.format(size).split())
            print(f"{name:20}{size:6}{seconds:8.1f} s{megabytes:7.0f} MB", flush=True)


if __name__ == "__main__":
    command.run(main)
