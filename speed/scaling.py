"""Each command's CPU time and peak memory, at a usual size and at ten times that."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmark.results import Provenance
from benchmark.suites import open_suite
from generators import command, textures
from generators.errors import choose
from generators.generate import generate
from generators.stimuli.painter import StimulusSettings
from generators.video import video_writer
from leaderboard.entry import Entry
from speed.timing import command_cost

Job = Callable[[int, Path], list[object]]
"""From a size and a scratch folder, to the command's words."""
RENDER = "generators --materials non-diffuse --preset training --size 32"


def sized(line: str) -> Job:
    """A command that ends in the option which the size is for."""
    return lambda size, scratch: [*line.split(), size]


def on_video(module: str, width: int, height: int, frames: int, scratch: Path) -> list[object]:
    """A command on a panning video."""
    with video_writer(scratch / "video.mp4") as append:
        for frame in panning(width, height, frames):
            append(frame)
    return [module, scratch / "video.mp4"]


def painted(scenes: int, scratch: Path) -> Path:
    """A dataset of short clips."""
    generate(StimulusSettings(stimuli="layers", frames=4, seed=7), scratch / "clips", scenes)
    return scratch / "clips"


def on_dataset(line: str) -> Job:
    """A command that ends where a dataset's folder goes."""
    return lambda size, scratch: [*line.format(size).split(), painted(size, scratch)]


def panning(width: int, height: int, frames: int) -> Iterator[np.ndarray]:
    """Dead leaves, at 3 px a frame."""
    texture = textures.dead_leaves(np.random.default_rng(0), width)[:height]
    return (np.roll(texture, 3 * t, axis=1) for t in range(frames))


def site(entries: int, scratch: Path) -> list[object]:
    """Building the leaderboard. The entries share their vectors, but each is checked anew."""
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
        (scratch / f"{number}.json").write_text(entry.model_copy(update={"name": f"model {number}"}).text())
    return ["leaderboard", "build", "--entries", scratch]


JOBS: dict[str, tuple[int, Job]] = {
    "render-scenes": (10, sized(f"{RENDER} --frames 2 --scenes")),
    "render-frames": (24, sized(f"{RENDER} --scenes 1 --frames")),
    "paint-scenes": (10, sized("generators --stimuli layers --scenes")),
    "preview-scenes": (8, on_dataset("generators.preview --scenes {}")),
    "train-steps": (10, sized("model.train --crop 64 --no-curriculum --steps")),
    "predict-frames": (10, partial(on_video, "model.predict", 320, 180)),
    "predict-1080p": (2, partial(on_video, "model.predict", 1920, 1080)),
    "segment-frames": (10, partial(on_video, "model.segment", 320, 180)),
    "score-scenes": (10, on_dataset("benchmark.score --model ours --suite")),
    "sweep-trials": (2, sized("benchmark.sweep --stimuli gabor --vary contrast=0.1,1 --model ours --trials")),
    "experiment-scenes": (4, sized("benchmark.experiment --scenes")),
    "leaderboard-entries": (100, site),
}
OF_ONE_SIZE = {
    "score": "benchmark.score --model ours --out {}",
    "export": "benchmark.export --out {}",
    "leak": "benchmark.leak",
    "physiology": "benchmark.physiology --out {}",
    "psychophysics": "benchmark.psychophysics --model ours --out {}",
}


def main(job: list[str] = [*JOBS, *OF_ONE_SIZE]) -> None:
    """Print a line for each job and size."""
    for name in job:
        chosen = choose({**JOBS, **OF_ONE_SIZE}, name, "job")
        for size in (1,) if isinstance(chosen, str) else (chosen[0], 10 * chosen[0]):
            with tempfile.TemporaryDirectory() as scratch:
                out = Path(scratch, "out")
                if isinstance(chosen, str):
                    seconds, megabytes = command_cost(*(word.format(out) for word in chosen.split()))
                else:
                    seconds, megabytes = command_cost(*chosen[1](size, Path(scratch)), "--out", out)
            print(f"{name:20}{size:6}{seconds:8.1f} s{megabytes:7.0f} MB", flush=True)


if __name__ == "__main__":
    command.run(main)
