"""Charts of scores against thresholds and bins."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._display.canvas import Chart, alt, colour, draw, guide, tooltips
from frame_metrics._display.table import MOST_MARKS, Table, thin

AXES = {
    "fpr": "False positive rate",
    "tpr": "True positive rate",
    "fnr": "False negative rate",
    "recall": "Recall",
    "precision": "Precision",
    "share": "Share of rows flagged",
    "gain": "Share of positives found",
    "predicted": "Mean predicted probability",
    "observed": "Observed share of positives",
}
UNIT = alt.Scale(domain=[0, 1])


def roc(table: Table, areas: Table) -> Chart:
    table = table.thinned("fpr", "tpr", most=MOST_MARKS // 2)
    area = pl.col("roc_auc").fill_nan(None)
    low, high = (
        end.round(3).cast(pl.Decimal(4, 3)).cast(pl.String) for end in (area.min(), area.max())
    )
    span = pl.when(low == high).then(low).otherwise(pl.format("{} to {}", low, high))
    legend = pl.format("{} AUC {}", "model", span.fill_null("undefined"))
    named = areas.data.select(*table.series, "roc_auc", legend=legend.over("model"))
    joined = table.data.join(named, on=table.series, maintain_order="left")
    table = replace(table, data=joined.with_columns(pl.col("legend").str.strip_chars()))
    return curve(table, "ROC curve", "fpr", "tpr", diagonal=True)


def gain(table: Table) -> Chart:
    """The table starts at the highest score, and the line at no rows flagged."""
    starts = table.data.drop_nulls("share").unique(table.series, keep="first", maintain_order=True)
    starts = starts.with_columns(threshold=math.inf, share=0.0, gain=0.0, lift=None)
    table = replace(table, data=pl.concat([starts, table.data], how="vertical_relaxed"))
    return curve(table, "Gain curve", "share", "gain", diagonal=True)


def curve(
    table: Table, title: str, x: str, y: str, *, diagonal: bool = False, steps: bool = False
) -> Chart:
    table = _in_order(table.thinned(x, y, most=MOST_MARKS // 2))
    details = {"threshold": "Threshold", "roc_auc": "AUC", "lift": "Lift", "n": "Rows"}
    shown = {field: name for field, name in details.items() if field in table.data.columns}
    base = alt.Chart().encode(
        alt.X(f"{x}:Q", title=AXES[x], scale=UNIT),
        alt.Y(f"{y}:Q", title=AXES[y], scale=UNIT),
        color=colour(table, "legend" if "legend" in table.data.columns else "model"),
    )
    if "threshold" in shown:
        # As text, which keeps an infinite threshold, and every digit of the others.
        table = table.with_columns(pl.col("threshold").cast(pl.String))
    line = base.mark_line(interpolate="step-before" if steps else "linear").encode(order="order:Q")
    points = base.mark_circle(size=50, opacity=int("n" in shown))
    hover = points.encode(tooltip=tooltips(table, {**shown, x: AXES[x], y: AXES[y]}))
    guides = [guide(x=0, y=0, x2=1, y2=1)] if diagonal else []
    return draw(table, [line, *guides, hover], title)


def thresholds(table: Table, metrics: Sequence[str]) -> Chart:
    finite = table.data.filter(pl.col("threshold").is_finite())
    series = finite.partition_by(table.series) or [finite]
    most = MOST_MARKS // (len(metrics) * len(series))

    def line(own: pl.DataFrame, metric: str) -> pl.DataFrame:
        # The four counts are always in the table, under their own names.
        points = own.select(*table.series, "threshold", value=table.scores.get(metric, metric))
        return thin(points, ["value"], most).with_columns(metric=pl.repeat(metric, pl.len()))

    lines = [line(own, metric) for own in series for metric in metrics]
    table = replace(table, data=pl.concat(lines, how="vertical_relaxed"))
    is_one_model = len(table.distinct("model")) == 1
    base: Any = alt.Chart().encode(
        alt.X("threshold:Q", title="Threshold", scale=alt.Scale(zero=False)),
        alt.Y("value:Q", title="Value"),
        color=colour(table, "metric", "Metric") if is_one_model else colour(table),
    )
    tips = tooltips(table, {"threshold": "Threshold", "metric": "Metric", "value": "Value"})
    layers = [base.mark_line(), base.mark_circle(size=50, opacity=0).encode(tooltip=tips)]
    panel, size = (None, (400, 300)) if is_one_model else ("metric", (260, 180))
    return draw(table, layers, "Metrics by threshold", panel=panel, free=["y"], size=size)


def _in_order(table: Table) -> Table:
    return table.with_columns(order=pl.int_range(pl.len()))
