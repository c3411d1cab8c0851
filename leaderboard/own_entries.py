"""The entries that the project makes itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import model
from benchmark.adapters.classical import CLASSICAL
from benchmark.data import second_order as experiment
from benchmark.lab.material_arms import MATERIALS, Budget
from benchmark.lab.material_experiment import follows_luminance
from benchmark.scoring import ORIGINAL, PUBLISHED, score
from leaderboard import flow_tiles
from leaderboard.checks import entry_files
from leaderboard.entry import read_entry
from leaderboard.submission import as_entry, submit

MAIN = ("second-order", "human-likeness")
FEW = (*MAIN, "kitti-sample")
OFFLINE = (*FEW, "second-order-hard")
ALL_OFFLINE = (*OFFLINE, "second-order-novel", "second-order-novel-moving")
OURS = (
    "Painted layers (matte, glass, metal and cloudy sheets), clutter, shapes, gratings, and non-diffuse Kubric scenes"
)
ARM_SCENES = 80
"""As in ``make arms``."""
BASELINES = {
    "farneback": ("OpenCV's optical flow by polynomial expansion (Farnebäck, 2003).", 2),
    "dis": ("OpenCV's dense inverse search (Kroeger and colleagues, 2016): fast, classical optical flow.", 2),
    "change-centroid": (
        "A deliberate shortcut, and no model of vision: it follows the centre of all the pixels that changed. "
        "It shows what a still ground gives away.",
        3,
    ),
    "filter-rectify-flow": ("The classical account of second-order vision: optical flow on the rectified change.", 3),
    "slow-prior": ("The ideal observer of Weiss, Simoncelli and Adelson (2002), with a prior for slow motion.", 2),
    "ffv1mt": ("The feed-forward V1-MT model of Solari and colleagues (2015), written from their paper.", 5),
}
"""A sentence on each, and the frames that it uses."""
NETWORKS = {
    "dual": "The two-channel V1-MT model",
    "first-order": "The V1-MT model with the luminance channel alone",
    "raft": "RAFT, an optical-flow network",
    "gmflow": "GMFlow, an optical-flow network",
    "videoflow": "VideoFlow, an optical-flow network that sees several frames",
    "farneback": "Farnebäck's classical optical flow",
    "ffv1mt": "The feed-forward V1-MT model of Solari and colleagues",
}
TRAININGS = {
    "non-diffuse": "trained on glass and metal",
    "diffuse": "trained on matte scenes",
    "final": "in its final training",
    "sintel": "with its Sintel weights",
    "original": "with its own weights",
}


@dataclass(frozen=True)
class OwnModel:
    """A model, and the suites that it is run on without the internet."""

    name: str
    description: str
    training_data: str
    frames: int
    suites: tuple[str, ...]
    weights: str = ""
    """What ``--model`` takes, if not the name."""
    online: bool = False
    """Its weights have to be downloaded."""

    @property
    def model(self) -> str:
        """What ``--model`` takes."""
        return self.weights or self.name


def _sentence(name: str) -> str:
    """What ``NETWORK-TRAINING`` is, without the full stop."""
    network = next(known for known in NETWORKS if name.startswith(known))
    return ", ".join(filter(None, [NETWORKS[network], TRAININGS.get(name.removeprefix(f"{network}-"))]))


def roster(experiment_folder: Path) -> Iterator[OwnModel]:
    """Every model of the project's. RAFT and GMFlow, as ``benchmark.materials`` trained them, are in its folder."""
    ours = "The two-channel V1-MT model, with a fine stage for luminance and a gate that chooses between them."
    yield OwnModel("ours", ours, OURS, 16, ALL_OFFLINE)
    observer = "The weights of ours, seen through a prior for slow motion, masking by flicker, and a surround."
    yield OwnModel("observer", observer, OURS, 16, FEW)
    mix = "Painted layers (matte, glass and metal), shapes, gratings, and Kubric scenes of both materials"
    yield OwnModel("first-order", f"{NETWORKS['first-order']}.", mix, 6, OFFLINE)
    for material in MATERIALS:
        scenes = f"{material} Kubric scenes, in the material experiment"
        for network, frames in (("dual", 16), ("first-order", 6)):
            name = f"{network}-{material}"
            yield OwnModel(name, f"{_sentence(name)}, small and briefly.", f"{ARM_SCENES} {scenes}", frames, OFFLINE)
        for network, title in (("raft", "RAFT-small"), ("gmflow", "GMFlow")):
            weights = experiment_folder / f"{network}-{material}-seed0" / "weights.safetensors"
            if follows_luminance(weights.parent):
                sentence = f"{_sentence(f'{network}-{material}')}, small and briefly."
                data = f"Painted matte clips, and then {Budget.scenes} {scenes}"
                yield OwnModel(f"{title}, trained here on {material}", sentence, data, 2, Budget.suites, str(weights))
    for name, (sentence, frames) in BASELINES.items():
        yield OwnModel(name, sentence, "None", frames, FEW if name in ("slow-prior", "ffv1mt") else ALL_OFFLINE)
    for peer, title in (("raft", "RAFT"), ("gmflow", "GMFlow")):
        sentence, data = f"{_sentence(f'{peer}-sintel')}.", "Its authors' Sintel checkpoint"
        yield OwnModel(f"{title}, official weights", sentence, data, 2, OFFLINE, f"{peer}:sintel", online=True)


def populate(folder: Path, experiment_folder: Path, online: bool) -> Iterator[Path]:
    """Make whichever of the project's entries ``folder`` lacks, and yield their files."""
    held = {(entry.name, entry.suite) for entry in map(read_entry, entry_files(folder))}
    said = "As in Sun, Chen, Yang, Li and Nishida, Nature Machine Intelligence, 2025"
    for name in experiment.PUBLISHED:
        if (PUBLISHED + name, ORIGINAL) not in held:
            (result,), sentence = (
                score([PUBLISHED + name], [ORIGINAL]),
                f"{_sentence(name)}, as the paper's authors ran it.",
            )
            yield from submit(
                [as_entry(result, description=sentence, training_data=said, saw_second_order=False)], folder
            )
    models = [own for own in roster(experiment_folder) if online or not own.online]
    for suite in (*ALL_OFFLINE, *[ORIGINAL] * online):
        due = [own for own in models if suite in (*own.suites, ORIGINAL) and (own.name, suite) not in held]
        results = score([own.model for own in due], [suite], check=False) if due else []
        for own, result in zip(due, results, strict=True):
            weights = () if own.model in CLASSICAL else model.load(own.model).network.parameters()
            entry = as_entry(
                result,
                own.name,
                description=own.description,
                training_data=own.training_data,
                saw_second_order=False,
                frames=own.frames,
                parameters=sum(weight.numel() for weight in weights),
            )
            yield from submit([entry], folder, confirm=True)
            if suite == MAIN[0]:
                flow_tiles.store(entry, own.model, folder)
