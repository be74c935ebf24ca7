"""Charts of scores against thresholds and bins."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._display.canvas import PALETTE, Chart, alt, colour, draw, guide, tooltips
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


def roc(table: Table, areas_of: Callable[[Hashable], Table]) -> Chart:
    """`areas_of` gives the AUCs of one class, or for None those of the call as it was made."""
    table = table.thinned("fpr", "tpr", most=MOST_MARKS // 2)
    area = pl.col("roc_auc").fill_nan(None)
    low, high = (
        end.round(3).cast(pl.Decimal(4, 3)).cast(pl.String) for end in (area.min(), area.max())
    )
    span = pl.when(low == high).then(low).otherwise(pl.format("{} to {}", low, high))
    hue = "label" if _colours_classes(table) else "model"
    legend = pl.format("{} AUC {}", hue, span.fill_null("undefined")).over(hue)
    joined = table.data.join(_areas(table, areas_of), table.series, "left", maintain_order="left")
    table = replace(table, data=joined.with_columns(legend=legend.str.strip_chars()))
    return curve(table, "ROC curve", "fpr", "tpr", diagonal=True)


def _areas(table: Table, areas_of: Callable[[Hashable], Table]) -> pl.DataFrame:
    if not table.classes:
        return areas_of(None).data.select(*table.series, "roc_auc")
    # A class that never occurs has no area, and cannot be asked for as the positive one.
    present = table.data.filter(pl.col("tpr").is_not_nan())["label"].unique()
    key = table.series[-2]
    areas = [
        areas_of(table.classes[text]).data.with_columns(pl.lit(text).alias(key)) for text in present
    ]
    none = table.data.clear().with_columns(roc_auc=pl.lit(None, pl.Float64))
    return pl.concat(own.select(*table.series, "roc_auc") for own in (none, *areas))


def _colours_classes(table: Table) -> bool:
    """Classes are colours unless models need those, or there are too few. They are then facets."""
    return 0 < len(table.classes) <= len(PALETTE) and len(table.distinct("model")) == 1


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
    details |= {"observed_low": "Low", "observed_high": "High"}
    shown = {field: name for field, name in details.items() if field in table.data.columns}
    hue, name, facet_keys = (
        ("label", "Class", -1) if _colours_classes(table) else ("model", "Model", None)
    )
    base = alt.Chart().encode(
        alt.X(f"{x}:Q", title=AXES[x], scale=UNIT),
        alt.Y(f"{y}:Q", title=AXES[y], scale=UNIT),
        color=colour(table, "legend" if "legend" in table.data.columns else hue, name),
    )
    if "threshold" in shown:
        # As text, which keeps an infinite threshold, and every digit of the others.
        table = table.with_columns(pl.col("threshold").cast(pl.String))
    line = base.mark_line(interpolate="step-before" if steps else "linear").encode(order="order:Q")
    points = base.mark_circle(size=50, opacity=int("n" in shown))
    hover = points.encode(tooltip=tooltips(table, {**shown, x: AXES[x], y: AXES[y]}))
    guides = [guide(x=0, y=0, x2=1, y2=1)] if diagonal else []
    layers, subtitle = [line, *guides, hover], ""
    if table.level is not None:
        low = alt.Y(f"{y}_low:Q", title=AXES[y], scale=UNIT)
        # A lone bin has no band to either side, so each bin has a bar too.
        spans = base.mark_area(opacity=0.15), base.mark_rule(opacity=0.4)
        layers = [*(own.encode(y=low, y2=f"{y}_high:Q") for own in spans), *layers]
        subtitle = f"Bands are {100 * table.level:g}% intervals of each bin"
    return draw(table, layers, title, subtitle=subtitle, facet_keys=facet_keys)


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
    panel: str | None = "metric"
    facet_keys = None
    if _colours_classes(table):
        color, facet_keys = colour(table, table.series[-2], "Class"), -1
    elif len(table.distinct("model")) == 1:
        color, panel = colour(table, "metric", "Metric"), None
    else:
        color = colour(table)
    base: Any = alt.Chart().encode(
        alt.X("threshold:Q", title="Threshold", scale=alt.Scale(zero=False)),
        alt.Y("value:Q", title="Value"),
        color=color,
    )
    tips = tooltips(table, {"threshold": "Threshold", "metric": "Metric", "value": "Value"})
    layers = [base.mark_line(), base.mark_circle(size=50, opacity=0).encode(tooltip=tips)]
    title, size = "Metrics by threshold", (260, 180) if panel else (400, 300)
    return draw(table, layers, title, facet_keys=facet_keys, panel=panel, free=["y"], size=size)


def _in_order(table: Table) -> Table:
    return table.with_columns(order=pl.int_range(pl.len()))
