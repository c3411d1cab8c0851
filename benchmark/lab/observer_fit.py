"""Fits the numbers of ``observer`` to the first half of each experiment's observers."""

from dataclasses import dataclass, fields

import numpy as np
import torch
from scipy.optimize import differential_evolution

from benchmark.likeness.experiment import likeness
from benchmark.suites.likeness import EXPERIMENTS, FITTING, human_likeness, resampled_people
from model.inference.flow_model import FlowModel, as_array
from model.inference.observer import Mechanisms, Signals, see
from multiorder.command import progress_bar

BOUNDS = {"centre": (0.25, 4), "semi_saturation": (1e-4, 0.3), "surround": (0.5, 8), "suppressing": (1e-4, 1)}


@dataclass(frozen=True)
class Recording:
    """One experiment's clips, as the mechanisms get them."""

    read_outs: np.ndarray
    seen: Signals


@torch.inference_mode()
def record(inner: FlowModel) -> dict[str, Recording]:
    """Run the network once on every clip, since the fitted numbers act only on what it gives."""
    suite, recordings = human_likeness("human-likeness", False), {}
    with progress_bar("Recording", len(suite.clips)) as advance:
        for name in EXPERIMENTS:
            rows = []
            for clip in (clip for clip in suite.clips if clip[0] == name):
                clips = torch.from_numpy(suite.frames(clip)).permute(0, 3, 1, 2)[None].to(inner.device) / 255
                flow, seen = see(inner, clips)
                rows.append((suite.measure(clip, as_array(flow))[0], *seen))
                advance(1)
            read_outs, *maps = zip(*rows, strict=True)
            recordings[name] = Recording(np.array(read_outs), Signals(*(torch.cat(one).cpu() for one in maps)))
    return recordings


def scores(mechanisms: Mechanisms, recordings: dict[str, Recording], who: slice = FITTING) -> list[float]:
    """Each experiment's likeness. To be quick, the gain at the centre stands for that of a whole read-out."""
    found = []
    for name, recording in recordings.items():
        gain, experiment = mechanisms.gain(recording.seen)[:, 0], EXPERIMENTS[name]
        row, column = (side // 2 for side in gain.shape[1:])
        vectors = (
            recording.read_outs * gain[:, row - 1 : row + 1, column - 1 : column + 1].mean(dim=(1, 2)).numpy()[:, None]
        )
        people = resampled_people(experiment, who, resample=False)
        found.append(
            likeness(experiment.effects(experiment.predict(vectors, people)), experiment.effects(people)).item()
        )
    return found


def fit(recordings: dict[str, Recording]) -> tuple[Mechanisms, float]:
    """The numbers with the highest mean likeness, to three digits, and that likeness."""

    def mechanisms(logarithms: np.ndarray) -> Mechanisms:
        return Mechanisms(*(float(f"{value:.3g}") for value in np.exp(logarithms)))

    bounds = np.log([BOUNDS[field.name] for field in fields(Mechanisms)])
    best = differential_evolution(
        lambda x: -np.mean(scores(mechanisms(x), recordings)),
        bounds,
        seed=0,
        popsize=8,
        maxiter=25,
        tol=0,
        polish=False,
    )
    return mechanisms(best.x), -float(best.fun)
