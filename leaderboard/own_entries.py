"""The entries that the project makes itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import model
from benchmark.adapters.classical import CLASSICAL
from benchmark.data import second_order as experiment
from benchmark.lab.material_experiment import MATERIALS, Budget
from benchmark.results import Result, read_results
from benchmark.scoring import ORIGINAL, PUBLISHED, score
from leaderboard import reruns
from leaderboard.checks import entry_files
from leaderboard.entry import read_entry
from leaderboard.submission import as_entry, submit

MAIN = ("second-order",)
OFFLINE = (*MAIN, "second-order-hard", "kitti-sample")
ALL_OFFLINE = (*OFFLINE, "second-order-novel", "second-order-novel-moving")
MIX = "Painted layers (matte, glass and metal), shapes, gratings, and Kubric scenes of both materials"
ARMS = {
    "dual": ("dual-{}", 16),
    "first-order": ("first-order-{}", 6),
    "raft": ("RAFT, briefly trained here on {}", 2),
    "gmflow": ("GMFlow, briefly trained here on {}", 2),
}
"""The name of each one's entry, and the frames that it uses."""


@dataclass(frozen=True)
class OwnModel:
    """A model, and the suites that it is run on without the internet."""

    name: str
    model: str
    training_data: str
    frames: int | None
    suites: tuple[str, ...]
    online: bool = False
    """Its weights have to be downloaded."""


def roster(experiment_folder: Path) -> Iterator[OwnModel]:
    """Every model of the project's. Those that ``benchmark.materials`` trained are in its folder."""
    yield OwnModel("ours", "ours", f"{MIX}; then also noisy layers and line drawings", 16, ALL_OFFLINE)
    yield OwnModel("first-order", "first-order", MIX, 6, (*MAIN, "kitti-sample"))
    for material in MATERIALS:
        scenes = f"{Budget.scenes} {material} Kubric scenes, in the material experiment"
        for network, (title, frames) in ARMS.items():
            weights = experiment_folder / f"{network}-{material}-seed0" / "weights.safetensors"
            if weights.with_name("result.json").exists():
                yield OwnModel(title.format(material), str(weights), scenes, frames, MAIN)
    for name in CLASSICAL:
        yield OwnModel(name, name, "None", 2 if name in ("farneback", "dis") else 3, ALL_OFFLINE)
    for peer, title in (("raft", "RAFT"), ("gmflow", "GMFlow")):
        yield OwnModel(
            f"{title}, official weights", f"{peer}:sintel", "Its authors' Sintel checkpoint", 2, OFFLINE, True
        )


def populate(folder: Path, experiment_folder: Path, online: bool) -> Iterator[Path]:
    """Make whichever of the project's entries ``folder`` lacks, and yield their files."""
    held = {(entry.name, entry.suite) for entry in map(read_entry, entry_files(folder))}
    if theirs := [PUBLISHED + name for name in experiment.PUBLISHED if (PUBLISHED + name, ORIGINAL) not in held]:
        said = "As in Sun, Chen, Yang, Li and Nishida, Nature Machine Intelligence, 2025"
        yield from submit(
            (as_entry(r, training_data=said, saw_second_order=False) for r in score(theirs, [ORIGINAL])), folder
        )
    houses = [house for house in roster(experiment_folder) if online or not house.online]
    for suite in (*ALL_OFFLINE, *[ORIGINAL] * online):
        due = [house for house in houses if suite in (*house.suites, ORIGINAL) and (house.name, suite) not in held]
        results = {house.model: found for house in due if (found := _stored(house, suite))}
        if unscored := [house.model for house in due if house.model not in results]:
            results |= {result.model: result for result in score(unscored, [suite], check=False)}
        for house in due:
            weights = () if house.model in CLASSICAL else model.load(house.model).network.parameters()
            entry = as_entry(
                results[house.model],
                house.name,
                training_data=house.training_data,
                saw_second_order=False,
                frames=house.frames,
                parameters=sum(weight.numel() for weight in weights),
            )
            yield from submit([entry], folder)
            reruns.record(entry, folder)


def _stored(house: OwnModel, suite: str) -> Result | None:
    """The material experiment has scored the networks that it trained."""
    path = Path(house.model).with_name("result.json")
    scored = read_results(path) if house.model.endswith(".safetensors") else []
    return next((result for result in scored if result.suite == suite), None)
