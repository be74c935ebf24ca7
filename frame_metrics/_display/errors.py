"""Charts of a regression's predictions and residuals."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._display.canvas import Chart, alt, colour, draw, guide, position, tooltips
from frame_metrics._display.rows import sample_note
from frame_metrics._display.table import Table


def predictions(table: Table, truth: str) -> Chart:
    ends = pl.concat([table.data["truth"], table.data["pred"]])
    low, high = min(ends, default=0), max(ends, default=1)
    same = alt.Scale(domain=[low, high], zero=False, nice=False, padding=10)
    points = _points(table).encode(
        alt.X("truth:Q", title=f"Actual {truth}", scale=same),
        alt.Y("pred:Q", title="Predicted", scale=same),
        tooltip=tooltips(table, {"truth": "Actual", "pred": "Predicted"}),
    )
    layers = [points, guide(x=low, y=low, x2=high, y2=high)]
    title, subtitle = "Predictions against the truth", sample_note(table)
    return draw(table, layers, title, subtitle=subtitle, panel="model", size=(260, 260))


def predictions_along(table: Table, truth: str, x: str) -> Chart:
    data = table.data
    is_binned, is_mean = data["is_binned"].any(), (data["n"] > 1).any()
    model = pl.col("model").replace({"": "Predicted", "Actual": "Actual (model)"})
    lines = pl.concat(
        data.with_columns(line=line, value=pl.col(value), is_truth=value == "truth")
        for line, value in ((pl.lit("Actual"), "truth"), (model, "pred"))
    )
    table = replace(table, data=lines)
    tips = {"x": f"{x}, from" if is_binned else x, "truth": "Actual", "pred": "Predicted"}
    base = alt.Chart().encode(
        position(table, "x", x),
        alt.Y("value:Q", title=truth, scale=alt.Scale(zero=False)),
        color=colour(table, "line", None, neutral="Actual"),
        detail="is_truth:N",
    )
    hover = base.mark_circle(size=50, opacity=0)
    layers = [
        base.mark_line(strokeWidth=1.2, strokeJoin="round"),
        hover.encode(tooltip=tooltips(table, {**tips, "n": "Rows"})),
    ]
    where = f"in bins of {x}" if is_binned else f"at each {x}"
    # Each model has a panel, since its truth is that of the rows it has a prediction for.
    return draw(
        table,
        layers,
        f"Predictions along {x}",
        subtitle=f"Mean of the rows {where}" if is_mean else "",
        panel="model",
        size=(560, 160),
    )


def residuals(table: Table, x: str | None) -> Chart:
    table = table.with_columns(residual=pl.col("truth") - pl.col("pred"))
    tips = {"truth": "Actual", "pred": "Predicted", "residual": "Residual"}
    points = _points(table).encode(
        position(table, "pred", "Predicted") if x is None else position(table, "x", x),
        alt.Y("residual:Q", title="Residual (actual − predicted)"),
        tooltip=tooltips(table, tips if x is None else {"x": x, **tips}),
    )
    layers, subtitle = [points, guide(y=0)], sample_note(table)
    return draw(table, layers, "Residuals", subtitle=subtitle, panel="model", size=(300, 220))


def _points(table: Table) -> Any:
    opacity = 0.8 if table.data.height < 300 else 0.35
    return alt.Chart().mark_circle(size=18, opacity=opacity).encode(color=colour(table))
