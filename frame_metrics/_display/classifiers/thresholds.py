"""The chart of a threshold table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from frame_metrics._display.classifiers.curve_lines import PERCENT, Hue, hover
from frame_metrics._display.drawing.canvas import Chart, alt, draw
from frame_metrics._display.drawing.encodings import colour_above
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._display.reading.table import MOST_MARKS, Table, thin
from frame_metrics._families.labels.confusion import COUNTS

# The most characters in an axis title that lists several metrics.
LONGEST_TITLE = 45


def metrics_by_threshold(table: Table, metrics: Sequence[MetricFacts] = ()) -> Chart:
    """Draw these metrics, or else those that the table has, or else its four counts."""
    metrics = metrics or [facts_of(name) for name in table.scores or COUNTS]
    table = _long(table.by_class(), [metric.name for metric in metrics])
    hue = Hue(table)
    is_one_panel = len(metrics) == 1 or (
        not hue.is_class and len(table.distinct("model")) <= 1 and _fit_one_axis(metrics)
    )
    is_share = all(metric.is_share for metric in metrics)
    if not is_one_panel:
        table = _in_panels(table, metrics, scaled=not is_share)
    by_metric = is_one_panel and len(metrics) > 1
    base = alt.Chart().encode(
        alt.X("threshold:Q", title="Threshold", scale=alt.Scale(zero=False)).axis(tickCount=5),
        alt.Y("value:Q", title=_axis_title(metrics) if is_one_panel else None).axis(
            format=PERCENT if is_share else alt.Undefined, tickCount=5
        ),
        color=colour_above(table, "metric", "Metric") if by_metric else hue.colour(table),
    )
    name = "metric" if is_one_panel else "panel"
    titles = {"threshold": "Threshold", name: "Metric", "value": "Value"}
    layers = [base.mark_line(), hover(base, table, titles, ["value"] if is_share else [])]
    sides = {metric.better for metric in metrics}
    notes = [sides.pop().capitalize()] if len(sides) == 1 else []
    title, facet_keys = "Metrics by threshold", hue.facet_keys
    if is_one_panel:
        return draw(table, layers, title, notes, facet_keys=facet_keys, size=(300, 260))
    chart = draw(table, layers, title, notes, facet_keys=facet_keys, panel="panel", size=(260, 180))
    return chart.resolve_scale(y="independent") if len(table.distinct("panel")) > 1 else chart


def _long(table: Table, metrics: Sequence[str]) -> Table:
    """A thinned line of `value` for each `metric`."""
    finite = table.data.filter(pl.col("threshold").is_finite())
    series = finite.partition_by(table.series) or [finite]
    most = MOST_MARKS // (len(metrics) * len(series))

    def line(rows: pl.DataFrame, metric: str) -> pl.DataFrame:
        # The four counts are not among `scores`, and keep their names.
        value = pl.col(table.scores.get(metric, metric)).cast(pl.Float64)
        points = rows.select(*table.series, "threshold", value=value)
        return thin(points, ["value"], most).with_columns(metric=pl.repeat(metric, pl.len()))

    return replace(table, data=pl.concat(line(rows, name) for rows in series for name in metrics))


def _fit_one_axis(metrics: Sequence[MetricFacts]) -> bool:
    """Beside a count or a ratio without bounds, a share would lie flat."""
    are_small = all(metric.range[0] >= -1 and metric.range[1] <= 1 for metric in metrics)
    return are_small or all(metric.is_count for metric in metrics)


def _in_panels(table: Table, metrics: Sequence[MetricFacts], *, scaled: bool) -> Table:
    """Facets share the format of their axis, so among other metrics a share is `scaled` to 100."""
    shares = [metric.name for metric in metrics if scaled and metric.is_share]
    name, value = pl.col("metric"), pl.col("value")
    is_scaled = name.is_in(pl.Series(shares, dtype=pl.String).implode())
    return table.with_columns(
        panel=pl.when(is_scaled).then(name + " (%)").otherwise(name),
        value=pl.when(is_scaled).then(100 * value).otherwise(value),
    )


def _axis_title(metrics: Sequence[MetricFacts]) -> str | None:
    """Where the names are too many for the axis, the legend has them."""
    names = ", ".join(metric.name for metric in metrics)
    return names if len(metrics) == 1 or len(names) <= LONGEST_TITLE else None
