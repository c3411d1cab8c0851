"""One self-contained HTML page about a scoring run."""

import base64
import io
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cv2
import jinja2
import numpy as np

from benchmark.adapters import Adapter
from benchmark.data.predictions import from_rows
from benchmark.data.probes import Key
from benchmark.evaluation.evaluator import CEILING
from benchmark.reporting import tables
from benchmark.results import Result, Scores
from benchmark.suites import Suite
from benchmark.suites.probed import ProbedSuite
from model.weights import names
from multiorder.media import pictures
from multiorder.media.clips import middle_frame
from multiorder.media.colour import caption, colour_flow, colour_key, heat_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TILE = 200


def _embed(image: "Figure | np.ndarray") -> str:
    """A picture as a data URI."""
    if isinstance(image, np.ndarray):
        data = pictures.encode_png(image)
    else:
        image.savefig(buffer := io.BytesIO(), format="png", dpi=110)
        data = buffer.getvalue()
    return "data:image/png;base64," + base64.b64encode(data).decode()


def _shrunk(picture: np.ndarray) -> np.ndarray:
    scale = TILE / np.sqrt(picture.shape[0] * picture.shape[1])
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


class Report:
    """Collects pictures while a run goes on, and then renders the page."""

    def __init__(self) -> None:
        self.frames: dict[str, dict[Key, np.ndarray]] = defaultdict(dict)
        self.flows: dict[tuple[str, Key], dict[str, np.ndarray]] = defaultdict(dict)
        self.stages: dict[tuple[str, str], np.ndarray] = {}

    def watch(self, suite: Suite, clip: Key, frames: np.ndarray, adapter: Adapter) -> None:
        """Keep the flow of a few clips: one scene in each modulation, or the first two."""
        second_order = isinstance(suite, ProbedSuite) and suite.probes.second_order
        if not (clip[0] == suite.clips[0][0] if second_order else clip in suite.clips[:2]):
            return
        self.frames[suite.name][clip] = frames[middle_frame(len(frames))].copy()
        self.flows[suite.name, clip][adapter.name] = _shrunk(adapter(frames.copy()))
        if clip == suite.clips[0] and hasattr(adapter.predict, "activity"):
            self.stages[suite.name, adapter.name] = _stages(adapter.predict, frames)

    def render(self, suites: Sequence[Suite], results: Sequence[Result]) -> str:
        """The page."""
        environment = jinja2.Environment(loader=jinja2.PackageLoader("benchmark.reporting"), autoescape=True)
        sections = [self._section(suite, [r for r in results if r.suite == suite.name]) for suite in suites]
        return environment.get_template("report.html").render(sections=sections)

    def _section(self, suite: Suite, results: list[Result]) -> dict[str, Any]:
        from benchmark.reporting import figures

        metric = results[0].ranking_metric
        rows: dict[str, Scores] = {result.model: result for result in results}
        rows |= {name: scores for name, scores in suite.references.items() if name == CEILING}
        shared = {
            f"{metric} with its 95% interval, as in the paper's figure 5A.": figures.ranking(rows, metric),
            f"{metric} in each group, as in figure 5C.": figures.by_group(rows, metric),
        }
        pictures = {text: _embed(figure) for text, figure in shared.items()}
        for clip, frame in self.frames[suite.name].items():
            pictures[f"Flow on {' '.join(clip)}."] = _embed(_strip(frame, self.flows[suite.name, clip]))
        models = []
        for result in results:
            own: dict[str, Any] = {}
            if (suite.name, result.model) in self.stages:
                text = "Each stage's flow, above its graph's links from the central point, as in figure 3A."
                own[text] = self.stages[suite.name, result.model]
            if isinstance(suite, ProbedSuite):
                vectors = from_rows(result.predictions, suite.probes, result.model)
                own["Every probe, with the line of best fit and its 95% band, as in figure 3B."] = figures.scatter(
                    vectors, suite.probes
                )
                for clip, frame in self.frames[suite.name].items() if not suite.probes.second_order else ():
                    text = f"{' '.join(clip)}, as in figure 3C: red is nearer to the observers, blue to the truth."
                    own[text] = figures.closeness(frame, suite.probes, suite.probes.clips[clip], vectors)
            embedded = {text: _embed(image) for text, image in own.items()}
            models.append({"result": result, "table": tables.by_group(result), "pictures": embedded})
        return {
            "suite": suite,
            "tables": tables.suite_tables(results)[len(results) :],
            "pictures": pictures,
            "models": models,
        }


def _strip(frame: np.ndarray, flows: dict[str, np.ndarray]) -> np.ndarray:
    fastest = max(1.0, float(np.median([np.percentile(np.linalg.norm(f, axis=2), 99.5) for f in flows.values()])))
    tiles = [caption(_shrunk(frame), "frame"), *(caption(colour_flow(f, fastest), name) for name, f in flows.items())]
    return np.hstack([*tiles, colour_key(len(_shrunk(frame)), fastest)])


def _stages(model: Any, frames: np.ndarray) -> np.ndarray:
    from model.segmentation.graph import affinity_map

    activity = model.record(frames)
    flows = {stage: _shrunk(activity.flows[stage][0].permute(1, 2, 0).cpu().numpy()) for stage in names.STAGES}
    height, width = frames.shape[1:3]
    links = [
        affinity_map(model, activity.nodes[stage], (width // 2, height // 2), (height, width)) for stage in names.STAGES
    ]
    heat = [heat_map(_shrunk(link)) for link in links]
    upper = _strip(frames[middle_frame(len(frames))], flows)
    lower = np.hstack([np.full_like(heat[0], 255), *heat])
    return np.vstack(
        [upper, np.pad(lower, ((0, 0), (0, upper.shape[1] - lower.shape[1]), (0, 0)), constant_values=255)]
    )
