"""Each command's CPU time and peak memory, at a usual size and at ten times that."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmark.results import Provenance
from benchmark.suites import open_suite
from generators import command, textures
from generators.errors import choose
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
    texture = textures.dead_leaves(np.random.default_rng(0), width)[:height]
    with video_writer(scratch / "video.mp4") as append:
        for t in range(frames):
            append(np.roll(texture, 3 * t, axis=1))
    return [module, scratch / "video.mp4"]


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
    "predict-frames": (10, partial(on_video, "model.predict", 320, 180)),
    "predict-1080p": (2, partial(on_video, "model.predict", 1920, 1080)),
    "segment-frames": (10, partial(on_video, "model.segment", 320, 180)),
    "leaderboard-entries": (100, site),
}


def main(job: list[str] = list(JOBS)) -> None:
    """Print a line for each job and size."""
    for name in job:
        usual, words = choose(JOBS, name, "job")
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as scratch:
                seconds, megabytes = command_cost(*words(size, Path(scratch)), "--out", Path(scratch, "out"))
            print(f"{name:20}{size:6}{seconds:8.1f} s{megabytes:7.0f} MB", flush=True)


if __name__ == "__main__":
    command.run(main)
