"""The CPU time of each Python interface, imports aside, at a usual size and at ten times that."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import chdir
from functools import partial

import torch
from torch.utils.data import DataLoader

import model
from benchmark.scoring import score
from generators.dataset import Dataset
from generators.generate import generate
from generators.stimuli.painter import StimulusSettings
from model.segmentation.segmenter import Segmenter
from model.training.recipe import Recipe
from model.training.run import train
from multiorder import command
from speed.scaling import painted, panning
from speed.timing import cpu_seconds

type Call = Callable[[int], Callable[[], object]]
"""From a size to the work that is timed, in an empty folder."""


def _pairs(count: int) -> Iterable[object]:
    generate(StimulusSettings(stimuli="layers", size=(256, 256)), "pairs", count // 15)
    return DataLoader(Dataset("pairs").windows(2), batch_size=8, shuffle=True)  # type: ignore[arg-type]


def main() -> None:
    """Print a line for each call."""
    ours = model.load("ours")

    def gradients(clips: int) -> None:
        ours.flow(torch.rand(clips, 16, 3, 128, 128, requires_grad=True)).sum().backward()

    calls: dict[str, tuple[int, Call]] = {
        "generate: scenes": (10, lambda n: partial(painted, n)),
        "Dataset: clips": (20, lambda n: partial(deque, Dataset(painted(n)), 0)),
        "windows(2): 256² pairs": (30, lambda n: partial(deque, _pairs(n), 0)),
        "stream: frames": (10, lambda n: partial(deque, ours.stream(panning(320, 180, n)), 0)),
        "Segmenter: frames": (10, lambda n: partial(deque, Segmenter(ours).stream(panning(320, 180, n)), 0)),
        "flow, backward: clips": (1, lambda n: partial(gradients, n)),
        "score: scenes": (10, lambda n: partial(score, ["ours"], [painted(n)])),
        "train: steps": (10, lambda n: partial(train, Recipe(steps=n, crop=64, curriculum=False), "run")),
    }
    for name, (usual, call) in calls.items():
        line = f"{name:24}"
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                line += f"{size:6}{cpu_seconds(call(size)):8.2f} s"
        print(line, flush=True)


if __name__ == "__main__":
    command.run(main)
