"""Which chart a stored result has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from frame_metrics._catalog.metric import Metric, MetricSpec
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._display import comparisons, disparities, drifts, scores
from frame_metrics._display.canvas import Chart
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._display.stored import Stored
from frame_metrics._display.stored_tables import require_distinct_rows, scores_of, table_of
from frame_metrics._display.table import Table

# Stands for the metric of a table that does not name it.
UNNAMED = MetricFacts("score")


def _compare(table: Table) -> Chart:
    # The baseline is by default the first model, and so the others keep their colours.
    models = list(dict.fromkeys([*table.distinct("baseline"), *table.distinct("model")]))
    is_relative = comparisons.has_relative_differences(table)
    return comparisons.compare(replace(table, models=models), is_relative=is_relative)


OF_SCORES: dict[str, Callable[[Table], Chart]] = {
    "evaluate": scores.evaluate,
    "evaluate_long": scores.evaluate,
    "compare": _compare,
    "leaderboard": comparisons.leaderboard,
    "worst_slices": scores.worst_slices,
    "cv_summary": scores.cv_summary,
    "cluster_scores": scores.cluster_scores,
    "disparity": disparities.disparity,
}


def chart_of(result: object, metrics: Sequence[MetricSpec]) -> Chart:
    for own in metrics:
        if not isinstance(own, str | Metric):
            raise MetricsError(f"metric takes a name or what fm.metric gives, not {quote(own)}.")
    stored, asked = Stored.of(result), [facts_of(own) for own in metrics]
    if stored.kind == "drift":
        return _drift(stored, asked)
    if stored.kind not in OF_SCORES:
        raise _no_chart(stored)
    table = scores_of(stored) if stored.metrics else table_of(stored)
    require_distinct_rows(table)
    return OF_SCORES[stored.kind](_of_metrics(table, asked))


def _drift(stored: Stored, asked: Sequence[MetricFacts]) -> Chart:
    name = _only(asked).name if asked else "psi"
    if name in drifts.MEASURES and not stored.has(name):
        raise MetricsError(f"this table has no column {quote(name)}.")
    table = table_of(stored)
    require_distinct_rows(table)
    return drifts.drift(table, name)


def _of_metrics(table: Table, asked: Sequence[MetricFacts]) -> Table:
    if "metric" not in table.data.columns:
        return table.scored_by([_only(asked) if asked else UNNAMED])
    if not asked:
        return table
    held = table.distinct("metric")
    for own in asked:
        if held and own.name not in held:
            raise MetricsError(
                f"this table has no metric {quote(own.name)}. It has {listing(held)}."
            )
    return table.of_metrics([own.name for own in asked]).scored_by(asked)


def _only(asked: Sequence[MetricFacts]) -> MetricFacts:
    if len(asked) > 1:
        raise MetricsError(f"this table is drawn for one metric, but metric= has {len(asked)}.")
    return asked[0]


def _no_chart(stored: Stored) -> MetricsError:
    kinds = ", ".join(kind for kind in [*OF_SCORES, "drift"] if kind != "evaluate_long")
    return MetricsError(
        f"fm.plot has no chart for a table with the columns {listing(stored.frame.columns)}. It "
        f"takes the table of a metric, or of {kinds}, with its columns in their order."
    )
