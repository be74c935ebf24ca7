"""Charts of what was promised against what happened: for probabilities, and for quantiles."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import polars as pl

from frame_metrics._display.classifiers.curve_lines import (
    PERCENT,
    SHARE_AXIS,
    SHARES,
    Hue,
    share_axes,
    spaced,
)
from frame_metrics._display.drawing.canvas import Chart, alt, draw
from frame_metrics._display.drawing.encodings import colour_above, guide, tooltips
from frame_metrics._display.reading.table import Table

FEW_ROWS = 30
ENDS = {"observed_low": "Low", "observed_high": "High"}
ROOT_TICKS = [0, *(step / 10**power for step in (1, 5, 2) for power in range(8))]


def probabilities(table: Table) -> Chart:
    """Draw the table of `calibration_curve`."""
    table = table.by_class().with_columns(is_few=pl.col("n").is_between(1, FEW_ROWS - 1))
    hue = Hue(table)
    low, high = _reach(table)
    is_crowded = _is_crowded(table, low, high)
    scale, axis = alt.Scale(domain=[low, high], nice=False, zero=False), SHARE_AXIS
    if is_crowded:
        ticks = spaced(ROOT_TICKS, lambda share: math.sqrt(share / high))
        low, scale = 0, alt.Scale(type="sqrt", domain=[0, high], nice=False)
        axis = alt.Axis(format=PERCENT, values=ticks)
    x = alt.X("predicted:Q", title=SHARES["predicted"], scale=scale, axis=axis)
    y = partial(alt.Y, title=SHARES["observed"], scale=scale, axis=axis)
    base = alt.Chart().encode(x, y("observed:Q"), color=hue.colour(table))
    shares = {name: SHARES[name] for name in ("predicted", "observed")} | ENDS
    tips = tooltips(table, {"n": "Rows", **shares}, shares)
    layers = [
        base.mark_line(strokeWidth=1.2, opacity=0.7),
        guide(x=low, y=low, x2=high, y2=high),
        *_dots(base, table, tips),
    ]
    notes = ["Dashed: calibrated. Larger dots have more rows"]
    if table.data["is_few"].any():
        notes.append(f"Hollow dots have under {FEW_ROWS} rows")
    if is_crowded:
        notes.append("Square-root axes")
    if "observed_low" in table.data:
        # A lone bin has no band to either side, so each bin has a bar too.
        spans = base.mark_area(opacity=0.15), base.mark_rule(opacity=0.4)
        layers[:0] = [span.encode(y=y("observed_low:Q"), y2="observed_high:Q") for span in spans]
        level = f"{100 * table.level:g}% " if table.level else ""
        notes.append(f"Bands are {level}intervals of each bin")
    return draw(table, layers, "Calibration", notes, facet_keys=hue.facet_keys)


def quantiles(table: Table) -> Chart:
    """Draw the table of `quantile_calibration`."""
    shares = {"quantile": "Predicted quantile", "observed": "Share of truths at or below it"}
    base = alt.Chart().encode(*share_axes(shares), color=colour_above(table))
    tips = tooltips(table, {**shares, "n": "Rows"}, shares)
    layers = [
        base.mark_line(strokeWidth=1.2),
        guide(x=0, y=0, x2=1, y2=1),
        base.mark_circle(size=50, opacity=1).encode(tooltip=tips),
    ]
    note = "Below the dashed line, a quantile is too low"
    return draw(table, layers, "Quantile calibration", [note])


def _dots(base: Any, table: Table, tips: list[alt.Tooltip]) -> list[Any]:
    # A dot grows with the square root of its rows, as the bin's precision does.
    scale = alt.Scale(type="sqrt", domain=[0, max(table.data["n"], default=1)], range=[14, 150])
    dots = base.encode(alt.Size("n:Q", scale=scale, legend=None), tooltip=tips)
    return [
        dots.mark_circle(opacity=0.85).transform_filter("!datum.is_few"),
        dots.mark_point(fill="white", strokeWidth=1, opacity=1).transform_filter("datum.is_few"),
    ]


def _reach(table: Table) -> tuple[float, float]:
    """The ends of both axes, which hold the bins and their bands with a margin."""
    fields = [name for name in ("predicted", "observed", *ENDS) if name in table.data]
    values = pl.concat(table.data[name].cast(pl.Float64) for name in fields).drop_nulls()
    low, high = min(values, default=0.0), max(values, default=1.0)
    # Around a lone point, a close view would make a small gap look large.
    margin = max(0.05 * (high - low), 0.25 * min(high, 1 - low) - (high - low)) or 1
    return max(low - margin, 0), min(high + margin, 1)


def _is_crowded(table: Table, low: float, high: float) -> bool:
    """Whether most bins would lie in the first tenth of an even axis."""
    is_low = table.data["predicted"].drop_nulls() < low + (high - low) / 10
    n_lines = table.data.select(table.series).n_unique()
    return low < high / 10 and is_low.sum() > max(len(is_low) / 2, 2 * n_lines)
