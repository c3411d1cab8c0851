"""Results as tables of text, for the terminal and for pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmark.evaluation.evaluator import CEILING, POOLED
from benchmark.results import HEADLINE, Result, Scores

UNDEFINED = "–"


@dataclass(frozen=True)
class Table:
    """Cells that are ready to print."""

    title: str
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        body = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join([self.title, *body, ""])


def cell(scores: Scores | None, metric: str, group: str = "summary", interval: bool = False) -> str:
    """One figure, with its 95% interval if asked and known."""
    value = scores and (scores.summary if group == "summary" else scores.groups[group]).get(metric)
    if scores is None or value is None:
        return UNDEFINED
    digits = 2 if metric.startswith(("epe", "gain", "angle")) else 3
    ends = scores.intervals.get(group, {}).get(metric) if interval else None
    return f"{value:z.{digits}f}" + (f" [{ends[0]:z.{digits}f}, {ends[1]:z.{digits}f}]" if ends else "")


def by_group(result: Result) -> Table:
    """One model by modulation or dataset, beside the human ceiling."""
    lead, ceiling = result.ranking_metric, result.references.get(CEILING)
    rows = [
        [label, cell(result, "r_human", group, lead == "r_human"), cell(ceiling, "r_human", group)]
        + [cell(result, metric, group, metric == lead) for metric in HEADLINE[1:]]
        for group, label in (
            {g: g for g in result.groups if g != POOLED} | {"summary": "mean" if POOLED in result.groups else "all"}
        ).items()
    ]
    return Table(f"{result.model} on {result.suite}", ["", "r_human", CEILING, *HEADLINE[1:]], rows)


def overview(results: Sequence[Result]) -> Table:
    """All the models of one suite, and its reference rows."""
    first = results[0]
    lead = first.ranking_metric
    metrics = [*HEADLINE, *(name for name in ("partial_r_both", "r_spd_human", "angle_human") if name in first.summary)]
    everyone: dict[str, Scores] = {result.model: result for result in results}
    everyone |= {f"({name})": scores for name, scores in first.references.items()}
    rows = [
        [name, *(cell(scores, metric, interval=metric == lead) for metric in metrics)]
        for name, scores in everyone.items()
    ]
    return Table(f"Summary of {first.suite}, with 95% intervals", ["", *metrics], rows)


def differences(results: Sequence[Result]) -> Table:
    """The first model against each of the others."""
    first = results[0]
    metrics = list(dict.fromkeys([first.ranking_metric, "epe_gt"]))
    rows = [
        [name, *(cell(gap, metric, interval=True) for metric in metrics)] for name, gap in first.differences.items()
    ]
    return Table(f"{first.model} minus each other model, paired", ["", *metrics], rows)


def suite_tables(results: Sequence[Result]) -> list[Table]:
    """Every table of one suite's results."""
    return [*map(by_group, results), overview(results), *([differences(results)] if len(results) > 1 else [])]
