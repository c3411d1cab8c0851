"""The paper's central experiment: does watching glass and metal teach second-order motion?"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.adapters.classical import dis
from benchmark.data.predictions import from_rows
from benchmark.evaluation.bootstrap import Resampled, counts
from benchmark.evaluation.evaluator import CEILING
from benchmark.reporting import figures
from benchmark.reporting.tables import Table, cell
from benchmark.results import Document, Result, read_results
from benchmark.scoring import score
from benchmark.suites import open_suite
from benchmark.suites.probed import ProbedSuite
from generators.generate import generate
from generators.scenes.materials import NOISE_MATCHED
from generators.scenes.renderer import require_renderer
from generators.scenes.settings import MATERIAL_SETS, SceneSettings
from model.network.factory import NARROW
from model.training.recipe import Recipe
from model.training.run import train
from multiorder import atomic, run_folder
from multiorder.command import notice
from multiorder.errors import InputError, choose, require_extra

MATERIALS = MATERIAL_SETS["paired"]
HELD_OUT_SCENES = 12
TRAINED = 2.0
"""The first-order error, in pixels, below which a network counts as trained: half that of zero flow."""


@dataclass(frozen=True)
class Arm:
    """A network and what it watches."""

    network: str
    material: str
    control: bool = False
    """Controls and peers get one seed."""

    @property
    def peer(self) -> bool:
        """Whether the network is ptlflow's."""
        return self.network.startswith(("raft", "gmflow"))


ARMS = {
    **{
        f"{network}-{material}": Arm(network, material) for network in ("first-order", "dual") for material in MATERIALS
    },
    "dual-noise-matched": Arm("dual", NOISE_MATCHED, control=True),
    **{
        f"{network}-non-diffuse": Arm(network, "non-diffuse", True)
        for network in ("dual-linear", "dual-frozen", "plain-3d-cnn")
    },
    **{
        f"{n.partition('@')[0]}-{material}": Arm(n, material, True)
        for n in ("raft@4", "gmflow")
        for material in MATERIALS
    },
}


@dataclass(frozen=True)
class Budget:
    """What every arm gets."""

    scenes: int = 80
    steps: int = 400
    peer_steps: int = 150
    suite: str = "second-order"

    def recipe(self, arm: Arm, data: Path, seed: int) -> Recipe:
        """Kubric scenes alone: no curriculum, no painted clips, and no cue conflict."""
        shared: dict[str, Any] = {"network": arm.network, "data": (str(data),), "seed": seed}
        if arm.peer:  # RAFT needs 128 px, and both need a gentler rate.
            shared |= {"steps": self.peer_steps, "batch": 2, "crop": 128, "learning_rate": 1e-3}
        else:
            shared |= {"network": arm.network + NARROW, "steps": self.steps, "batch": 8, "crop": 96}
        return Recipe(**shared, curriculum=False, cue_conflict=0)


def run(
    out: Path, scenes: Path, budget: Budget, arms: list[str], seeds: int, device: str = "auto", format_: str = "png"
) -> Table:
    """Render what ``scenes`` lacks, train and score what ``out`` lacks, and write the summary and the figures."""
    chosen = {name: choose(ARMS, name, "arm") for name in arms or ARMS}
    if any(arm.peer for arm in chosen.values()):
        require_extra("baselines", "ptlflow")
    require_renderer()
    suite = open_suite(budget.suite)
    if not isinstance(suite, ProbedSuite):
        raise InputError("the experiment is scored on a suite with probes, not on a folder")
    for arm in chosen.values():
        budget.recipe(arm, out, 0)
    run_folder.claim(out / "experiment.json", asdict(budget))
    held_out = _render(scenes / "validation", MATERIALS, HELD_OUT_SCENES, "validation") / "diffuse"
    watched = _render(scenes / "train", MATERIAL_SETS["all"], budget.scenes, "train")
    runs: dict[str, list[list[Result]]] = {}
    for seed in range(seeds):
        for name, arm in chosen.items():
            if seed and arm.control:
                continue
            folder = out / f"{name}-seed{seed}"
            if not (folder / "result.json").exists():
                notice(f"{name}, seed {seed}")
                weights = train(budget.recipe(arm, watched / arm.material, seed), folder, device)
                results = score([str(weights)], [suite, str(held_out)], check=False)
                results[1].suite = "held-out diffuse scenes"
                Document(results=[r.model_copy(update={"model": name}) for r in results]).write(folder / "result.json")
            runs.setdefault(name, []).append(read_results(folder / "result.json"))
    return _summarise(out, budget, suite, runs, held_out, format_)


def _render(folder: Path, variants: tuple[str, ...], scenes: int, split: str) -> Path:
    if failed := generate(SceneSettings(preset="training", variants=variants, split=split), folder, scenes).failed:
        raise InputError(f"{len(failed)} scenes of {folder} failed to render; run the command again")
    return folder


def over_seeds(judged: list[Resampled]) -> Resampled:
    """The mean over seeds. Each resample of scenes and observers also draws its seeds afresh."""
    shares = counts(len(judged), stream=2).T / len(judged)

    def average(tables: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        return {m: (np.stack([t[m] for t in tables]) * shares[:, : len(tables[0][m])]).sum(axis=0) for m in tables[0]}

    groups = {name: average([one.groups[name] for one in judged]) for name in judged[0].groups}
    return Resampled(average([one.summary for one in judged]), groups)


def _summarise(
    out: Path, budget: Budget, suite: ProbedSuite, runs: dict[str, list[list[Result]]], held_out: Path, format_: str
) -> Table:
    judged = {
        name: over_seeds([suite.evaluate(from_rows(second.predictions, suite.probes, name)) for second, _ in seeds])
        for name, seeds in runs.items()
    }
    scores = {name: one.scores() for name, one in judged.items()}
    metric = suite.ranking_metric
    lead = judged.get("dual-non-diffuse")
    gaps = {name: (lead - one).scores() for name, one in judged.items() if lead and one is not lead}

    def first_order_error(result: Result) -> float:
        return result.groups["objects in diffuse"]["epe_gt"] or 0.0

    yardsticks = score(
        {"zero flow": lambda frames: np.zeros((*frames.shape[1:3], 2)), "dis": dis}, [str(held_out)], check=False
    )
    record, rows = {}, []
    for name, seeds in runs.items():
        recipe = budget.recipe(ARMS[name], out, 0)
        each = [second.summary[metric] for second, _ in seeds]
        error = float(np.mean([first_order_error(first) for _, first in seeds]))
        record[name] = {
            "clips_seen": recipe.steps * recipe.batch,
            f"{metric}_by_seed": each,
            "first_order_error": error,
            **scores[name].model_dump(),
            "dual_non_diffuse_minus_this": gaps[name].model_dump() if name in gaps else None,
        }
        by_seed = " ".join(cell(second, metric) for second, _ in seeds)
        figures_ = cell(scores[name], metric, interval=True), by_seed, cell(scores[name], "gain")
        rows.append(
            [
                name,
                str(recipe.steps * recipe.batch),
                *figures_,
                f"{error:.2f}",
                cell(gaps.get(name), metric, interval=True),
            ]
        )
    rows += [[f"({r.model})", "", "", "", "", f"{first_order_error(r):.2f}", ""] for r in yardsticks]
    atomic.write_text(
        out / "materials.json", json.dumps({"format": 1, "budget": asdict(budget), "arms": record}, indent=1)
    )
    ceiling = {name: row for name, row in suite.references.items() if name == CEILING}
    main = {name: row for name, row in scores.items() if not ARMS[name].control} or scores
    figures.save(figures.by_group(main | ceiling, metric), out / f"figure-5c.{format_}")
    figures.save(figures.ranking(scores | ceiling, metric), out / f"figure-5a.{format_}")
    header = ["", "clips seen", metric, "by seed", "gain", "first-order error", "dual-non-diffuse minus this"]
    return Table(f"The material experiment on {suite.name}", header, rows)


def follows_luminance(folder: Path) -> bool:
    """Whether the run in ``folder`` has learned ordinary motion. Otherwise its second-order score says nothing."""
    results = read_results(folder / "result.json") if (folder / "result.json").exists() else []
    return any((one.groups.get("objects in diffuse", {}).get("epe_gt") or np.inf) < TRAINED for one in results)
