"""Charts of any metric: by segment, over time, by slice, over folds and by clustering."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._display.canvas import Chart, alt, colour, draw, guide, position, tooltips
from frame_metrics._display.table import Table, require_few

FROM_DATA = alt.Scale(zero=False, padding=10)


def evaluate(table: Table) -> Chart:
    """The last key runs along an axis, and the others are facets."""
    table = replace(
        table, data=table.data.rename({"value_low": "low", "value_high": "high"}, strict=False)
    )
    names = ", ".join(table.distinct("metric")) or "Scores"
    if not table.key_names:
        return _dots(table, "model", "Model", names, {"n": "Rows"})
    key, name = table.series[-2], table.key_names[-1]
    title, facet_keys = f"{names} by {name}", len(table.key_names) - 1
    if table.positions is None:
        return _dots(table, key, name, title, {"n": "Rows"}, facet_keys=facet_keys)
    table = table.with_columns(at=table.positions)
    base = alt.Chart().encode(position(table, "at", name), color=colour(table))
    y = alt.Y("value:Q", title=_value_title(table), scale=FROM_DATA)
    tips = tooltips(table, {**_values(table), "n": "Rows"})
    layers = [
        base.mark_line(strokeJoin="round").encode(y),
        base.mark_circle(opacity=1).encode(y, tooltip=tips),
    ]
    if "low" in table.data.columns:
        band = base.mark_area(opacity=0.2)
        layers.insert(0, band.encode(alt.Y("low:Q", title=_value_title(table)), y2="high:Q"))
        layers.append(_hollows(base.encode(y, tooltip=tips), 10))
    return draw(
        table, layers, title, facet_keys=facet_keys, panel="metric", free=["y"], size=(380, 220)
    )


def cv_summary(table: Table) -> Chart:
    mean, std = pl.col("mean"), pl.col("std")
    table = table.with_columns(value=mean, low=mean - std, high=mean + std)
    title = "Mean over folds, ± one standard deviation"
    return _dots(table, "model", "Model", title, {"n_folds": "Folds", "pooled": "Pooled"})


def worst_slices(table: Table, metric: str) -> Chart:
    base = alt.Chart().encode(
        alt.Y("slice:N", title="Slice", sort=None, axis=alt.Axis(labelLimit=400, maxExtent=410)),
        alt.X("value:Q", title=metric, scale=FROM_DATA),
        color=colour(table),
        tooltip=tooltips(
            table, {"slice": "Slice", "value": metric, "rest": "Rest", "n": "Rows", "q_value": "q"}
        ),
    )
    layers = [base.mark_rule().encode(x2="rest:Q"), base.mark_circle(size=70, opacity=1)]
    found = "Each line runs from the other rows' score to the slice's, at the dot"
    subtitle = found if table.data.height else "No slice is worse than the rest beyond chance"
    size = (300, 24 * max(table.data.group_by(table.series).len()["len"], default=2))
    chart = draw(table, layers, "Worst slices", subtitle=subtitle, panel="model", size=size)
    return chart.resolve_scale(y="independent") if isinstance(chart, alt.FacetChart) else chart


def compare(table: Table, metric: str) -> Chart:
    name = f"Difference in {metric}"
    table = table.with_columns(value=pl.col("difference"), metric=pl.repeat(name, pl.len()))
    title = f"{name} from {', '.join(table.distinct('baseline')) or 'the baseline'}"
    details = {"p_value": "p-value", "n": "Rows"}
    if not table.key_names:
        return _dots(table, "model", "Model", title, details, [guide(x=0)])
    key, facet_keys = table.series[-2], len(table.key_names) - 1
    return _dots(table, key, table.key_names[-1], title, details, [guide(x=0)], facet_keys)


def cluster_scores(table: Table) -> Chart:
    counts = [*table.series, "n", "n_clusters", "n_noise"]
    long = table.data.unpivot(index=counts, variable_name="metric")
    names = {column: metric for metric, column in table.scores.items()}
    table = replace(table, data=long.with_columns(pl.col("metric").replace(names)))
    line = alt.Chart().mark_line(point=True, color="#0072B2")
    line = line.encode(
        alt.X("n_clusters:O", title="Number of clusters", axis=alt.Axis(labelAngle=0)),
        alt.Y("value:Q", title=_value_title(table), scale=FROM_DATA, axis=alt.Axis(tickCount=4)),
        tooltip=tooltips(table, {"n_clusters": "Clusters", **_values(table)}),
    )
    title = "Scores by number of clusters"
    return draw(table, [line], title, panel="metric", free=["y"], size=(200, 140))


def _dots(
    table: Table,
    field: str,
    name: str,
    title: str,
    details: Mapping[str, str],
    guides: Sequence[Any] = (),
    facet_keys: int | None = None,
) -> Chart:
    """A dot for each value of a field and each model, with its interval if there is one."""
    rows, models = table.distinct(field), table.distinct("model")
    require_few(len(rows), 100, "rows", "Filter the rows, or group by a coarser key.")
    scale = alt.Scale(type="band", domain=rows, paddingInner=0, paddingOuter=0)
    lanes = alt.Axis(grid=True, tickBand="extent")
    base = alt.Chart().encode(
        alt.Y(f"{field}:N", title=None if rows == [""] else name, scale=scale, axis=lanes),
        color=colour(table),
        tooltip=tooltips(table, {**_values(table), **details}),
    )
    if field != "model":
        offsets = alt.Scale(domain=models, padding=1)
        # The domain sets the order. Without a sort, Vega-Lite pastes the names into an expression.
        base = base.encode(alt.YOffset("model:N", scale=offsets, sort="ascending"))
    # An axis fitted to a single value has a single, rounded, tick.
    is_lone = len(rows) * len(models) == 1 and "low" not in table.data.columns
    x = alt.X("value:Q", title=_value_title(table), scale=alt.Scale(zero=is_lone, padding=10))
    x = x.axis(tickCount=5, labelFlush=False)
    layers = [base.mark_circle(size=60, opacity=1).encode(x), *guides]
    if "low" in table.data.columns:
        bars = base.mark_rule(strokeWidth=2)
        layers.append(bars.encode(alt.X("low:Q", title=_value_title(table)), x2="high:Q"))
        layers.append(_hollows(base.encode(x), 26))
    size = (300, len(rows) * (14 + 7 * (1 if field == "model" else len(models))))
    return draw(table, layers, title, facet_keys=facet_keys, panel="metric", free=["x"], size=size)


def _hollows(dots: Any, size: int) -> Any:
    """A dot without an interval must not look like one with a very narrow interval."""
    centres = dots.mark_circle(size=size, opacity=1).encode(color=alt.value("white"))
    return centres.transform_filter("!isValid(datum.low)")


def _value_title(table: Table) -> str:
    metrics = table.distinct("metric")
    return metrics[0] if len(metrics) == 1 else "Value"


def _values(table: Table) -> dict[str, str]:
    titles = {"metric": "Metric", "value": "Value", "low": "Low", "high": "High"}
    return {field: title for field, title in titles.items() if field in table.data.columns}
