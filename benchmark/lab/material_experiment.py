"""The paper's central experiment: does watching glass and metal teach second-order motion?"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.adapters.classical import dis
from benchmark.data.predictions import from_rows
from benchmark.evaluation.bootstrap import Resampled, counts
from benchmark.evaluation.evaluator import CEILING
from benchmark.lab.material_arms import ARMS, MAIN_ARMS, PEERS, Budget
from benchmark.reporting import figures
from benchmark.reporting.tables import Table, cell
from benchmark.results import Document, Result, read_results
from benchmark.scoring import score
from benchmark.suites import open_suite
from benchmark.suites.probed import ProbedSuite
from generators.generate import generate
from generators.scenes.settings import SceneSettings
from model.network.ptlflow_model import require_ptlflow
from model.training.run import train
from multiorder import atomic, run_folder
from multiorder.command import notice
from multiorder.errors import InputError, choose

RESULT = "result.json"
HELD_OUT_SCENES = 12
TRAINED = 2.0
"""The first-order error, in pixels, below which a network counts as trained: half that of zero flow."""


type Runs = dict[str, list[list[Result]]]
"""For each arm and seed, its result on each suite and then on the held-out scenes."""


def run(
    out: Path, scenes: Path, budget: Budget, arms: list[str], seeds: int, device: str = "auto", format_: str = "png"
) -> list[Table]:
    """Render what ``scenes`` lacks, train and score what ``out`` lacks, and write the summary and the figures."""
    chosen = {name: choose(ARMS, name, "arm") for name in arms or ARMS}
    peers = [peer for peer in PEERS if any(arm.network == peer for arm in chosen.values())]
    if peers:
        require_ptlflow()
    suites = [suite for suite in map(open_suite, budget.suites) if isinstance(suite, ProbedSuite)]
    if len(suites) < len(budget.suites):
        raise InputError("the experiment is scored on suites with probes, not on a folder")
    for arm in chosen.values():
        budget.recipe(arm, out, 0)
    settings = budget.watched
    run_folder.claim(out / "experiment.json", asdict(budget))
    matte = SceneSettings(preset="training", variants=("diffuse",), split="validation")
    held_out = str(_render(scenes / "validation", matte, HELD_OUT_SCENES))
    watched = _render(scenes / "train", settings, budget.scenes)
    starts = {peer: train(budget.pretraining(peer), out / f"{peer}-pretrained", device) for peer in peers}
    runs: Runs = {}
    for seed in range(seeds):
        folders = {name: out / f"{name}-seed{seed}" for name, arm in chosen.items() if arm.repeated or not seed}
        due = {}
        for name, arm in chosen.items():
            if name in folders and not (folders[name] / RESULT).exists():
                notice(f"{name}, seed {seed}")
                recipe = budget.recipe(arm, watched / arm.material, seed, starts.get(arm.network))
                due[name] = str(train(recipe, folders[name], device))
        # Together, so that each clip is painted once.
        results = score(list(due.values()), [*suites, held_out], check=False) if due else []
        for name, weights in due.items():
            own = [one.model_copy(update={"model": name, "differences": {}}) for one in results if one.model == weights]
            own[-1].suite = "held-out diffuse scenes"
            Document(results=own).write(folders[name] / RESULT)
        for name, folder in folders.items():
            runs.setdefault(name, []).append(read_results(folder / RESULT))
    yardsticks = score({"zero flow": _zero_flow, "dis": dis}, [held_out], check=False)
    for start in starts.values():
        yardsticks.append(
            score([str(start)], [held_out], check=False)[0].model_copy(update={"model": start.parent.name})
        )
    return _summarise(out, budget, suites, runs, yardsticks, format_)


def _render(folder: Path, settings: SceneSettings, scenes: int) -> Path:
    if failed := generate(settings, folder, scenes).failed:
        raise InputError(f"{len(failed)} scenes of {folder} failed to render; run the command again")
    return folder


def _zero_flow(frames: np.ndarray) -> np.ndarray:
    return np.zeros((*frames.shape[1:3], 2))


def _first_order_error(result: Result) -> float:
    return result.groups["objects in diffuse"]["epe_gt"] or 0.0


def over_seeds(judged: list[Resampled]) -> Resampled:
    """The mean over seeds. Each resample of scenes and observers also draws its seeds afresh."""
    shares = counts(len(judged), stream=2).T / len(judged)

    def average(tables: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        return {m: (np.stack([t[m] for t in tables]) * shares[:, : len(tables[0][m])]).sum(axis=0) for m in tables[0]}

    groups = {name: average([one.groups[name] for one in judged]) for name in judged[0].groups}
    return Resampled(average([one.summary for one in judged]), groups)


def _summarise(
    out: Path, budget: Budget, suites: list[ProbedSuite], runs: Runs, yardsticks: list[Result], format_: str
) -> list[Table]:
    record: dict[str, dict[str, Any]] = {}
    for name, seeds in runs.items():
        recipe = budget.recipe(ARMS[name], out, 0)
        error = float(np.mean([_first_order_error(results[-1]) for results in seeds]))
        record[name] = {"clips_seen": recipe.steps * recipe.batch, "first_order_error": error, "other_suites": {}}
    tables = []
    for number, suite in enumerate(suites):
        by_seed = {name: [results[number] for results in seeds] for name, seeds in runs.items()}
        table, scores = _compare(suite, by_seed, out / f"{f'{suite.name}-' * bool(number)}figure-5", format_)
        tables.append(table)
        for name, found in scores.items():
            place = record[name]["other_suites"].setdefault(suite.name, {}) if number else record[name]
            place.update(found)
    document = {"format": 1, "budget": asdict(budget), "arms": record}
    atomic.write_text(out / "materials.json", json.dumps(document, indent=1))
    rows = [[name, str(one["clips_seen"]), f"{one['first_order_error']:.2f}"] for name, one in record.items()]
    rows += [[f"({one.model})", "", f"{_first_order_error(one):.2f}"] for one in yardsticks]
    return [*tables, Table("Ordinary motion, on held-out matte objects", ["", "clips seen", "error, px"], rows)]


def _compare(
    suite: ProbedSuite, by_seed: dict[str, list[Result]], stem: Path, format_: str
) -> tuple[Table, dict[str, dict[str, Any]]]:
    """Draw one suite's figures, and return its table and each arm's record."""
    judged = {
        name: over_seeds([suite.evaluate(from_rows(one.predictions, suite.probes, name)) for one in seeds])
        for name, seeds in by_seed.items()
    }
    scores, metric = {name: one.scores() for name, one in judged.items()}, suite.ranking_metric
    lead = judged.get("dual-non-diffuse")
    gaps = {name: (lead - one).scores() for name, one in judged.items() if lead and one is not lead}
    ceiling = {name: row for name, row in suite.references.items() if name == CEILING}
    main = {name: row for name, row in scores.items() if name in MAIN_ARMS} or scores
    figures.save(figures.by_group(main | ceiling, metric), Path(f"{stem}c.{format_}"))
    figures.save(figures.ranking(scores | ceiling, metric), Path(f"{stem}a.{format_}"))
    records, rows = {}, []
    for name, seeds in by_seed.items():
        records[name] = {
            f"{metric}_by_seed": [one.summary[metric] for one in seeds],
            **scores[name].model_dump(),
            "dual_non_diffuse_minus_this": gaps[name].model_dump() if name in gaps else None,
        }
        mean, gap = (cell(one, metric, interval=True) for one in (scores[name], gaps.get(name)))
        rows.append([name, mean, " ".join(cell(one, metric) for one in seeds), cell(scores[name], "gain"), gap])
    header = ["", metric, "by seed", "gain", "dual-non-diffuse minus this"]
    return Table(f"The material experiment on {suite.name}", header, rows), records


def follows_luminance(folder: Path) -> bool:
    """Whether the run in ``folder`` has learned ordinary motion. Otherwise its second-order score says nothing."""
    return (folder / RESULT).exists() and _first_order_error(read_results(folder / RESULT)[-1]) < TRAINED
