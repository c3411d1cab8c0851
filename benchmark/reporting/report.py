"""One self-contained HTML page about a scoring run, and its plots as files."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.adapters import Adapter
from benchmark.data.predictions import from_rows
from benchmark.data.probes import NATURAL_COLUMNS, Key
from benchmark.evaluation.evaluator import CEILING
from benchmark.evaluation.metrics import speed
from benchmark.reporting import figures, pages, plots, tables
from benchmark.reporting.pages import embed, tile
from benchmark.results import Result, Scores
from benchmark.suites import Suite
from benchmark.suites.probed import ProbedSuite
from model.weights import names
from multiorder import atomic
from multiorder.media.clips import middle_frame
from multiorder.media.colour import colour_flow, colour_key, heat_map

TRUTH = "true flow"


class Report:
    """Collects pictures while a run goes on, and then renders the page."""

    def __init__(self) -> None:
        self.frames: dict[str, dict[Key, np.ndarray]] = defaultdict(dict)
        self.flows: dict[tuple[str, Key], dict[str, np.ndarray]] = defaultdict(dict)
        self.stages: dict[tuple[str, str], dict[str, np.ndarray]] = {}

    def watch(self, suite: Suite, clip: Key, frames: np.ndarray, adapter: Adapter) -> None:
        """Keep the flow of a few clips."""
        if clip in (shown := _shown(suite)):
            self.frames[suite.name][clip] = frames[middle_frame(len(frames))].copy()
            self.flows[suite.name, clip][adapter.name] = tile(adapter(frames.copy()))
            if clip == shown[0] and hasattr(adapter.predict, "record"):
                self.stages[suite.name, adapter.name] = _stages(adapter.predict, frames)

    def render(self, suites: Sequence[Suite], results: Sequence[Result]) -> str:
        """The page."""
        sections = [self._section(suite, _of(suite, results)) for suite in suites]
        return pages.environment().get_template("report.html").render(sections=sections)

    def _section(self, suite: Suite, results: list[Result]) -> dict[str, Any]:
        strips = {}
        for clip, frame in self.frames[suite.name].items():
            truth = suite.true_flow(clip, frame.shape[:2])
            flows = [(TRUTH, tile(truth)), *((r.model, self.flows[suite.name, clip].get(r.model)) for r in results)]
            strips[" ".join(clip)] = [("frame", embed(tile(frame))), *_coloured(flows)]
        return {
            "suite": suite,
            "results": results,
            "strips": strips,
            "models": [{"result": result, **self._pictures(suite, result)} for result in results],
        }

    def _pictures(self, suite: Suite, result: Result) -> dict[str, Any]:
        stages = [(name, embed(picture)) for name, picture in self.stages.get((suite.name, result.model), {}).items()]
        if not isinstance(suite, ProbedSuite):
            return {"stages": stages}
        vectors, maps = from_rows(result.predictions, suite.probes, result.model), {}
        for clip, frame in self.frames[suite.name].items() if suite.probes.columns == NATURAL_COLUMNS else ():
            figure = figures.closeness(frame, suite.probes, suite.probes.clips[clip], vectors)
            figure.savefig(buffer := io.BytesIO(), format="png", dpi=130)
            maps[" ".join(clip)] = embed(buffer.getvalue())
        return {"stages": stages, "maps": maps, "plots": plots.of_model(vectors, suite, bool(result.provenance.fitted))}


def save_figures(suites: Sequence[Suite], results: Sequence[Result], out: Path, format_: str = "pdf") -> None:
    """Fill the new folder ``out`` with each suite's ranking, its scores by group, and each model's plots."""

    def safe(number: int, name: str) -> str:
        return f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', name).strip('-')[-60:]}"

    with atomic.new_folder(out) as folder:
        for number, suite in enumerate(suites, start=1):
            own = _of(suite, results)
            rows: dict[str, Scores] = {result.model: result for result in own}
            rows |= {name: scores for name, scores in suite.references.items() if name == CEILING}
            drawn = {
                "ranking": figures.ranking(rows, own[0].ranking_metric),
                "groups": figures.by_group(rows, own[0].ranking_metric),
            }
            for rank, result in enumerate(own if isinstance(suite, ProbedSuite) else (), start=1):
                assert isinstance(suite, ProbedSuite)
                vectors = from_rows(result.predictions, suite.probes, result.model)
                drawn[safe(rank, result.model)] = figures.panels(
                    plots.of_model(vectors, suite, bool(result.provenance.fitted))
                )
            for name, figure in drawn.items():
                figures.save(figure, folder / safe(number, suite.name) / f"{name}.{format_}")


def _of(suite: Suite, results: Sequence[Result]) -> list[Result]:
    return tables.ranked([result for result in results if result.suite == suite.name])


def _shown(suite: Suite) -> list[Key]:
    """One scene in each modulation, the last clip of each experiment, or else the first two clips."""
    if isinstance(suite, ProbedSuite) and suite.probes.second_order:
        return [clip for clip in suite.clips if clip[0] == suite.clips[0][0]]
    if isinstance(suite, ProbedSuite) and suite.probes.columns[0] == "experiment":
        return list({clip[0]: clip for clip in suite.clips}.values())
    return suite.clips[:2]


def _coloured(flows: Sequence[tuple[str, np.ndarray | None]]) -> list[tuple[str, str]]:
    """Tiles on one scale of colour, which fits the first that moves, and the key."""
    known = [(name, flow) for name, flow in flows if flow is not None and np.isfinite(flow).any()]
    fastest = next((top for _, flow in known if (top := float(np.nanpercentile(speed(flow), 99.9))) > 0.1), 1.0)
    return [
        *((name, embed(colour_flow(flow, fastest))) for name, flow in known),
        ("key", embed(colour_key(96, fastest))),
    ]


def _stages(model: Any, frames: np.ndarray) -> dict[str, np.ndarray]:
    """Figure 3A: each stage's flow, then its graph's links from the central point."""
    from model.inference.flow_model import as_array
    from model.segmentation.graph import affinity_map

    activity, (height, width) = model.record(frames), frames.shape[1:3]
    flows = {stage: tile(as_array(flow)) for stage, flow in activity.flows.items()}
    fastest = max(1.0, float(np.percentile(speed(flows["mt4"]), 99.9)))
    shown = {f"{stage} flow": colour_flow(flow, fastest) for stage, flow in flows.items()}
    for stage in names.STAGES:
        shown[f"{stage} links"] = heat_map(
            tile(affinity_map(model, activity.nodes[stage], (width // 2, height // 2), (height, width)))
        )
    return shown | ({} if activity.gate is None else {"gate": heat_map(tile(as_array(activity.gate)))})
