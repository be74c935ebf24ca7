"""Which chart a stored result has, and the table that this chart takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from frame_metrics._catalog.metric import Metric, MetricSpec
from frame_metrics._core.errors import MetricsError, listing, quote, require_flag, warn_of_no_effect
from frame_metrics._display.classifiers import calibration, classes, curves, gains
from frame_metrics._display.classifiers.thresholds import metrics_by_threshold
from frame_metrics._display.drawing.canvas import MOST_FACETS, Chart
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._display.production import alerts, gates, waterfall
from frame_metrics._display.reading.differences import has_relative_differences
from frame_metrics._display.reading.recognition import nearest_kind, recognise
from frame_metrics._display.reading.spacing import are_evenly_spaced
from frame_metrics._display.reading.stored import Stored
from frame_metrics._display.reading.table import Table
from frame_metrics._display.scores import (
    changes,
    charts,
    clusterings,
    comparisons,
    disparities,
    drifts,
    faults,
)
from frame_metrics._families.labels.confusion import COUNTS

# Stands for the metric of a table that does not name it.
UNNAMED = MetricFacts("score")
# How far from 1 the sum of shares may be after a caller has rounded them.
ROUNDED = 0.02
UNDRAWN = ("n_missing", "n_noise")


def _compare(table: Table) -> Chart:
    # The baseline is by default the first model, and so the others keep their colours.
    models = list(dict.fromkeys([*table.distinct("baseline"), *table.distinct("model")]))
    is_relative = has_relative_differences(table.data)
    return comparisons.compare(replace(table, models=models), is_relative=is_relative)


def _confusion_matrix(table: Table) -> Chart:
    """The table does not say how it was normalized, but the sums of its shares do."""
    if table.data["count"].dtype.is_float() and table.data["count"].sum():
        for normalize in ("actual", "predicted", "all"):
            keys = [] if normalize == "all" else [normalize]
            total = pl.col("count").sum().over(*table.series, *keys)
            if table.data.select((((total - 1).abs() < ROUNDED) | (total == 0)).all()).item():
                return classes.confusion_matrix(table, normalize)
    return classes.confusion_matrix(table, None)


OF_SCORES: dict[str, Callable[[Table], Chart]] = {
    "evaluate": charts.evaluate,
    "evaluate_long": charts.evaluate,
    "compare": _compare,
    "leaderboard": comparisons.leaderboard,
    "worst_slices": charts.worst_slices,
    "cv_summary": charts.cv_summary,
    "cluster_scores": clusterings.cluster_scores,
    "disparity": disparities.disparity,
    "changes": changes.listed,
    "check": gates.of_stored,
    "monitor": alerts.monitor,
    "explain_change": waterfall.explain_change,
}
WITHOUT_METRICS: dict[str, Callable[[Table], Chart]] = {
    "roc_curve": curves.roc,
    "pr_curve": curves.pr,
    "det_curve": curves.det,
    "gain_curve": curves.gain,
    "gains_table": gains.lift_by_bin,
    "calibration_curve": calibration.probabilities,
    "quantile_calibration": calibration.quantiles,
    "confusion_matrix": _confusion_matrix,
    "class_distribution": classes.class_distribution,
    "diagnose": faults.diagnose,
}
DRAWN = [*OF_SCORES, "drift", "threshold_table", *WITHOUT_METRICS]
WITH_LINES = ("evaluate", "evaluate_long", "compare", "disparity", "drift")


def chart_of(
    result: object, metrics: Sequence[MetricSpec], marked: object = None, lines: bool | None = None
) -> Chart:
    """`marked` is a table of `changes`, to be marked on a result's scores over time."""
    for metric in metrics:
        if not isinstance(metric, str | Metric):
            raise MetricsError(f"metric takes a name or what fm.metric gives, not {quote(metric)}.")
    stored, asked = recognise(result), [*map(facts_of, metrics)]
    kind = stored.kind.name
    lacks_scores = kind in OF_SCORES and not (stored.metrics or stored.kind.scores)
    if kind not in DRAWN or lacks_scores:
        raise _no_chart(stored)
    _require_columns(stored)
    is_wide = stored.metrics and kind in OF_SCORES
    table = _long(stored) if is_wide else _table(stored, stored.columns)
    _require_distinct_rows(table)
    if kind not in WITH_LINES:
        if lines is not None:
            warn_of_no_effect("lines", f"the chart of {kind} has only one form")
    elif lines is None:
        table = _with_axis_last(table, is_marked=marked is not None)
    else:
        table = _with_lines(table, lines, is_marked=marked is not None)
    if marked is not None:
        if kind not in ("evaluate", "evaluate_long"):
            raise MetricsError(f"changes= marks scores by period, but this is a table of {kind}.")
        scores = _of_metrics(table, asked).renamed(value_low="low", value_high="high")
        return changes.over_time(scores, marked)
    if kind in OF_SCORES:
        return OF_SCORES[kind](_of_metrics(table, asked))
    if kind == "drift":
        name = _only(asked).name if asked else "psi"
        _require_held([name], [*filter(stored.has, drifts.MEASURES)])
        return drifts.drift(table, name)
    if kind == "threshold_table":
        _require_held([facts.name for facts in asked], [*table.scores, *COUNTS])
        return metrics_by_threshold(table, asked)
    if asked:
        warn_of_no_effect("metric", f"the chart of {kind} shows none")
    is_curve = "threshold" in table.kind.places
    return WITHOUT_METRICS[kind](_by_falling_threshold(table) if is_curve else table)


def _by_falling_threshold(table: Table) -> Table:
    """A curve is drawn in the order of its rows, which the caller may have sorted."""
    line = pl.struct(name for name in (*table.series, "label") if name in table.data.columns)
    first_row = pl.col("row").min().over(line)
    order = pl.col("row").sort_by(first_row, -pl.col("threshold"), maintain_order=True)
    return table.rows(table.data.with_row_index("row").select(order).to_series())


def _table(stored: Stored, columns: Sequence[str]) -> Table:
    # A table from which the scores alone were selected has nothing else to give it its rows.
    if not stored.keys and not columns:
        return Table(pl.select(model=pl.repeat("", len(stored))), stored.kind, [])
    return Table.of_columns(stored, columns)


def _with_lines(table: Table, lines: bool, *, is_marked: bool) -> Table:
    require_flag("lines", lines)
    if is_marked and not lines:
        raise MetricsError("changes= are marked on lines. Leave out lines=False.")
    if lines and table.data.height and (not table.positions or table.positions[-1] is None):
        raise MetricsError("lines=True needs a table whose last key holds numbers or times.")
    return replace(table, has_lines=lines)


def _with_axis_last(table: Table, *, is_marked: bool) -> Table:
    """A result does not say which key was a window, so the axis is the last that could be one.

    Such a key has times, or more numbers than could be facets. The other keys must fit in facets.
    Where changes are marked, many numbers before the last key are groups.
    """
    for place, positions in reversed(list(enumerate(table.positions))):
        if positions is None:
            continue
        is_time = positions.dtype.is_temporal()
        if is_time or (positions.n_unique() > MOST_FACETS and not is_marked):
            others = [key for key in table.series[:-1] if key != f"key{place}"]
            if others and table.data.select(others).n_unique() > MOST_FACETS:
                return table
            table = replace(table, window=place).with_window_last()
            return table if is_time or are_evenly_spaced(positions) else replace(table, window=None)
    return table


def _long(stored: Stored) -> Table:
    """With a row for each metric, where the result has a column for each."""
    table = _table(stored, [name for name in stored.declared if name not in UNDRAWN])
    has_intervals = any(map(stored.interval_of, stored.metrics))
    fields = ("value", "low", "high") if has_intervals else ("value",)

    def numbers(metric: str) -> dict[str, pl.Series | pl.Expr]:
        names = (metric, *stored.interval_of(metric))
        columns = [stored[name].rename("").cast(pl.Float64) for name in names]
        nulls = dict.fromkeys(fields, pl.lit(None, pl.Float64))
        return {**nulls, **dict(zip(fields, columns, strict=False))}

    return table.stacked({metric: numbers(metric) for metric in stored.metrics})


def _of_metrics(table: Table, asked: Sequence[MetricFacts]) -> Table:
    if "metric" not in table.data.columns:
        return table.scored_by([_only(asked) if asked else UNNAMED])
    if asked and table.data.height:
        names = [facts.name for facts in asked]
        _require_held(names, table.distinct("metric"))
        table = table.of_metrics(names)
    return table.scored_by(asked)


def _only(asked: Sequence[MetricFacts]) -> MetricFacts:
    if len(asked) > 1:
        raise MetricsError(f"this table is drawn for one metric, but metric= has {len(asked)}.")
    return asked[0]


def _require_held(names: Sequence[str], held: Sequence[str]) -> None:
    for name in names:
        if name not in held:
            raise MetricsError(f"this table has no metric {quote(name)}. It has {listing(held)}.")


def _require_columns(stored: Stored) -> None:
    """Refuse a table that lacks an optional column which its chart needs."""
    needed = [*gains.SHARES, *gains.DETAILS] if stored.kind.name == "gains_table" else []
    for ends in map(stored.kind.interval_of, stored.declared):
        needed += ends if any(map(stored.has, ends)) else ()
    if absent := [name for name in needed if not stored.has(name)]:
        raise MetricsError(f"the chart of this table also needs {listing(absent)}.")


def _require_distinct_rows(table: Table) -> None:
    """Two scores at one place would be drawn as one zigzag."""
    marks = {*table.series, "metric", *table.kind.labels, *table.kind.places}
    names = [name for name in table.data.columns if name in marks]
    if (table.data.unique().group_by(names).len()["len"] > table.kind.most_alike).any():
        raise MetricsError(
            "several rows of this table have the same keys, so a chart could not tell them apart. "
            "Keep all of a result's keys, and put a column that you add, such as the name of a "
            "run, before them."
        )


def _no_chart(stored: Stored) -> MetricsError:
    columns = stored.frame.data.columns
    kinds = ", ".join(kind for kind in DRAWN if kind != "evaluate_long")
    advice = f"It takes the table of a metric, or of {kinds}. A confusion matrix needs wide=False."
    if (kind := nearest_kind(columns)) and kind.name in DRAWN:
        absent = [name for name in kind.required if name not in columns]
        advice = f"As a table of {kind.name}, it lacks {listing(absent)}."
    return MetricsError(
        f"fm.plot has no chart for a table with the columns {listing(columns)}. {advice}"
    )
