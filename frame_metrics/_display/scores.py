"""Charts of any metric: by segment, over time, by slice, over folds and by clustering."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from frame_metrics._display.canvas import Chart, alt, colour, draw, tooltips
from frame_metrics._display.score_axis import FROM_DATA, with_room
from frame_metrics._display.score_marks import dots, lines
from frame_metrics._display.score_words import Words
from frame_metrics._display.table import Table


def evaluate(table: Table) -> Chart:
    """A window or the last key runs along an axis, and the others are facets."""
    table = table.with_window_last()
    table = replace(
        table, data=table.data.rename({"value_low": "low", "value_high": "high"}, strict=False)
    )
    names = ", ".join(table.distinct("metric")) or "Scores"
    if not table.key_names:
        return dots(table, Words(names))
    words = Words(f"{names} by {table.key_names[-1]}")
    return dots(table, words) if table.positions[-1] is None else lines(table, words)


def cv_summary(table: Table) -> Chart:
    mean, std = pl.col("mean"), pl.col("std")
    table = table.with_columns(value=mean, low=mean - std, high=mean + std)
    title = "Mean over folds, ± one standard deviation"
    return dots(table, Words(title, {"n_folds": "Folds", "pooled": "Pooled"}), by_model=True)


def worst_slices(table: Table, metric: str) -> Chart:
    titles = {"slice": "Slice", "value": metric, "rest": "Rest", "n": "Rows", "q_value": "q"}
    has_holdout = "holdout_value" in table.data.columns
    if has_holdout:
        titles |= {
            "holdout_value": "Holdout",
            "holdout_rest": "Holdout rest",
            "holdout_n": "Holdout rows",
        }
    base = alt.Chart().encode(
        alt.Y("slice:N", title="Slice", sort=None, axis=alt.Axis(labelLimit=400, maxExtent=410)),
        alt.X("value:Q", title=metric, scale=FROM_DATA),
        color=colour(table),
        tooltip=tooltips(table, titles),
    )
    layers = [base.mark_rule().encode(x2="rest:Q"), base.mark_circle(size=70, opacity=1)]
    found = "Each line runs from the other rows' score to the slice's, at the dot"
    if has_holdout:
        diamonds = base.mark_point(shape="diamond", size=90, opacity=1)
        layers.append(diamonds.encode(alt.X("holdout_value:Q", title=metric, scale=FROM_DATA)))
        found += ". Diamonds are the holdout's"
    subtitle = found if table.data.height else "No slice is worse than the rest beyond chance"
    size = (300, 24 * max(table.data.group_by(table.series).len()["len"], default=2))
    chart = draw(table, layers, "Worst slices", subtitle=subtitle, panel="model", size=size)
    return chart.resolve_scale(y="independent") if isinstance(chart, alt.FacetChart) else chart


def cluster_scores(table: Table) -> Chart:
    counts = [*table.series, "n", "n_clusters", "n_noise"]
    long = table.data.unpivot(list(table.scores.values()), index=counts, variable_name="metric")
    names = {column: metric for metric, column in table.scores.items()}
    table = replace(table, data=long.with_columns(pl.col("metric").replace(names)))
    words = Words("Scores by number of clusters")
    table, room = with_room(table, "y", words.axis_title(table), len(table.key_names))
    line = alt.Chart().mark_line(point=True, color="#0072B2")
    line = line.encode(
        alt.X("n_clusters:O", title="Number of clusters", axis=alt.Axis(labelAngle=0)),
        alt.Y("value:Q", title=words.axis_title(table), scale=FROM_DATA).axis(tickCount=4),
        tooltip=tooltips(table, {"n_clusters": "Clusters", "metric": "Metric", "value": "Value"}),
    )
    return draw(table, [line, *room], words.title, panel="metric", free=["y"], size=(200, 140))
