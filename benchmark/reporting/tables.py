"""Results as tables of text, for the terminal and for pages."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from benchmark.evaluation.evaluator import CEILING, POOLED
from benchmark.reporting.glossary import LOWER, METRICS
from benchmark.results import HEADLINE, HELD_OUT, LIKENESS, Result, Scores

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
        body = ("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines)
        return "\n".join([self.title, *body, ""])


def cell(scores: Scores | None, metric: str, group: str = "summary", interval: bool = False) -> str:
    """One figure, with its 95% interval if asked and known."""
    value = scores and (scores.summary if group == "summary" else scores.groups[group]).get(metric)
    if scores is None or value is None:
        return UNDEFINED
    digits = 2 if metric.startswith(("epe", "gain", "angle")) else 3
    ends = scores.intervals.get(group, {}).get(metric) if interval else None
    return f"{value:z.{digits}f}" + (f" [{ends[0]:z.{digits}f}, {ends[1]:z.{digits}f}]" if ends else "")


def metrics_of(everyone: Iterable[Scores], wanted: Iterable[str] = METRICS) -> list[str]:
    """Those of the ``wanted`` metrics that a suite measures, going by some of its scores."""
    everyone = list(everyone)
    measured = {
        name for one in everyone for row in (one.summary, *one.groups.values()) for name in row if row[name] is not None
    }
    # A correlation that is undefined for every model still has its column.
    measured |= {f"r_{other}" for other in ("human", "gt") if f"epe_{other}" in measured}
    return [name for name in wanted if name in measured]


def has_intervals(scores: Scores) -> bool:
    """Whether the suite was large enough to resample."""
    return bool(scores.intervals.get("summary"))


def ranked(results: Sequence[Result]) -> list[Result]:
    """One suite's results, the best first. Those whose ranking metric is undefined come last."""
    lead = results[0].ranking_metric
    sign = 1 if METRICS[lead].better == LOWER else -1
    return sorted(results, key=lambda one: math.inf if (value := one.summary.get(lead)) is None else sign * value)


def comparison(better: Result, other: Result) -> str:
    """Whether the difference between two neighbours in ``ranked`` is real."""
    lead, gap = better.ranking_metric, better.differences[other.model]
    if gap.summary.get(lead) is None:
        return "cannot be compared"
    if not (ends := gap.intervals.get("summary", {}).get(lead)):
        return "too few scenes to tell"
    return "really better" if ends[0] > 0 or ends[1] < 0 else "no real difference"


def why_undefined(everyone: Iterable[Scores]) -> str:
    """A sentence on the dashes in a table, if there are any."""
    everyone = list(everyone)
    shown = metrics_of(everyone, ("r_human", "r_gt"))
    rows = [row for one in everyone for row in (one.summary, *one.groups.values())]
    return (
        f"A correlation is undefined ({UNDEFINED}) where a group has a single scene, or a model gave one vector "
        "for all of it. In a mean over groups it counts as 0, unless all are undefined."
    ) * any(row.get(metric) is None for row in rows for metric in shown)


def by_group(result: Result) -> Table:
    """One model by modulation, dataset or experiment, beside the human ceiling."""
    lead, ceiling = result.ranking_metric, result.references.get(CEILING)
    others = [metric for metric in metrics_of([result], (*HEADLINE, HELD_OUT)) if metric != lead]
    labels = {group: group for group in result.groups if group != POOLED}
    labels["summary"] = "mean" if POOLED in result.groups or lead == LIKENESS else "all"
    rows = [
        [label, cell(result, lead, group, True), *[cell(ceiling, lead, group)] * bool(ceiling)]
        + [cell(result, metric, group) for metric in others]
        for group, label in labels.items()
    ]
    return Table(f"{result.model} on {result.suite}", ["", lead, *[CEILING] * bool(ceiling), *others], rows)


def overview(results: Sequence[Result]) -> Table:
    """All the models of one suite, the best first, and its reference rows."""
    first, metrics = results[0], metrics_of(results)
    lead = first.ranking_metric
    everyone: dict[str, Scores] = {
        one.model + " (fitted)" * bool(one.provenance.fitted): one for one in ranked(results)
    }
    everyone |= {f"({name})": scores for name, scores in first.references.items()}
    rows = [
        [name, *(cell(scores, metric, interval=metric == lead) for metric in metrics)]
        for name, scores in everyone.items()
    ]
    title = f"Summary of {first.suite}, by {lead} ({METRICS[lead].better})"
    return Table(title + ", with 95% intervals" * any(map(has_intervals, results)), ["", *metrics], rows)


def differences(results: Sequence[Result]) -> Table:
    """The first model against each of the others."""
    first = results[0]
    metrics = metrics_of([first], dict.fromkeys([first.ranking_metric, "epe_gt"]))
    rows = [
        [name, *(cell(gap, metric, interval=True) for metric in metrics)] for name, gap in first.differences.items()
    ]
    return Table(f"{first.model} minus each other model, paired", ["", *metrics], rows)


def suite_tables(results: Sequence[Result]) -> list[Table]:
    """Every table of one suite's results."""
    return [*map(by_group, results), overview(results), *([differences(results)] if len(results) > 1 else [])]
