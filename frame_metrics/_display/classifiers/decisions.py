"""The decision curve: net benefit against the threshold, beside treating all and treating none."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from frame_metrics._catalog.resolve import resolve
from frame_metrics._display.classifiers.curve_lines import SHARE_AXIS, hover
from frame_metrics._display.drawing.canvas import Chart, alt, draw
from frame_metrics._display.drawing.encodings import DASHES, colour_above, scale_of
from frame_metrics._display.reading.table import Table
from frame_metrics._families.labels.confusion import COUNTS
from frame_metrics._tables.models import Models
from frame_metrics._tables.thresholds import threshold_table

# Net benefit is computed under this name, so that its errors name the call that was made.
NAME = "decision_curve"
# Net benefit changes between two scores too, so the scores themselves would not trace it. The
# steps are finer where rare events have their thresholds.
GRID = [
    step / 10_000
    for step in (*range(10), *range(10, 100, 5), *range(100, 1000, 25), *range(1000, 10_000, 100))
]
POLICIES = {"Treat all": DASHES, "Treat none": [1, 0]}


def benefits(models: Models, thresholds: object, pos_label: Hashable) -> Table:
    """The threshold table of net benefit, for scores that must be probabilities."""
    (benefit,) = resolve("net_benefit")
    cuts = GRID if thresholds is None else thresholds
    result = threshold_table(models, cuts, [replace(benefit, name=NAME)], pos_label)
    table = Table.of(result, len(models.selection.keys), "threshold_table")
    return _while_flagging(table) if thresholds is None else table


def decision_curve(table: Table) -> Chart:
    """Draw the table of `benefits`."""
    table = table.by_class()
    tp, fp, fn, tn = map(pl.col, COUNTS)
    threshold, rows = pl.col("threshold"), tp + fp + fn + tn
    points = table.data.filter(threshold.is_between(0, 1, closed="left")).select(
        *table.series,
        threshold,
        value=table.scores[NAME],
        treat_all=((tp + fn - (fp + tn) * threshold / (1 - threshold)) / rows).fill_nan(None),
        flagged=((tp + fp) / rows).fill_nan(None),
    )
    table = replace(table, data=points).thinned("threshold", "value")
    title, scale = "Net benefit (true positives a row)", alt.Scale(domain=_reach(table), nice=False)
    y = partial(alt.Y, title=title, scale=scale, axis=alt.Axis(tickCount=6))
    x = alt.X("threshold:Q", title="Threshold", scale=alt.Scale(zero=False, nice=False))
    along = alt.Chart().encode(x.axis(SHARE_AXIS))
    base = along.encode(y("value:Q"), color=colour_above(table))
    titles = {
        "threshold": "Threshold",
        "value": "Net benefit",
        "treat_all": "Of treating all",
        "flagged": "Share of rows flagged",
    }
    # Treating all is a separate line for each model, since it may be scored on other rows.
    treat_all = along.mark_line(color="gray", strokeWidth=1, clip=True, aria=False)
    treat_none = alt.Chart().mark_rule(color="gray", aria=False).transform_aggregate(n="count()")
    layers = [
        _named(treat_all.encode(y("treat_all:Q"), detail="model:N"), "Treat all"),
        _named(treat_none.transform_calculate(zero="0").encode(y("zero:Q")), "Treat none"),
        base.mark_line(clip=True),
        hover(base, table, titles, ["threshold", "flagged"]),
    ]
    note = "A model helps where it is above both grey lines"
    return draw(table, layers, "Decision curve", [note], size=(300, 260))


def _while_flagging(table: Table) -> Table:
    """Up to the first threshold at which no model flags a row. All lines are at zero from there."""
    threshold = pl.col("threshold")
    last_flagging = threshold.filter(pl.col("tp") + pl.col("fp") > 0).max()
    end = threshold.filter(threshold > last_flagging).min().fill_null(1)
    return replace(table, data=table.data.filter(threshold <= end))


def _reach(table: Table) -> list[float]:
    """Losses have no bound, so the axis shows only their start, unless there is nothing else."""
    values = table.data["value"].drop_nans().drop_nulls()
    best = max([*values, *table.data["treat_all"].drop_nulls()], default=0)
    worst = min(values, default=0)
    if best <= 0:
        return [1.05 * worst, -0.1 * worst] if worst < 0 else [-0.1, 1]
    return [min(max(1.05 * worst, -0.5 * best), -0.1 * best), 1.05 * best]


def _named(layer: Any, policy: str) -> Any:
    legend = alt.Legend(
        orient="bottom", offset=6, symbolType="stroke", symbolStrokeColor="gray", symbolSize=300
    )
    dashes = alt.StrokeDash("policy:N", title=None, scale=scale_of(POLICIES), legend=legend)
    return layer.transform_calculate(policy=repr(policy)).encode(dashes)
