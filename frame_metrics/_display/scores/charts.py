"""Charts of any metric: by segment, over time, by slice and over folds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import Chart, alt, heading
from frame_metrics._display.drawing.encodings import colour
from frame_metrics._display.reading.spacing import are_evenly_spaced
from frame_metrics._display.reading.table import Table
from frame_metrics._display.scores.axis import Measure, ScoreAxis
from frame_metrics._display.scores.captions import Captions, caption
from frame_metrics._display.scores.dots import MOST_ROWS, dots
from frame_metrics._display.scores.lines import lines, scatter
from frame_metrics._display.scores.panels import panels
from frame_metrics._display.scores.words import Words

SLICE_DETAILS = {
    "slice": "Slice",
    "rest": "Rest",
    "q_value": "q",
    "holdout_value": "Holdout",
    "holdout_rest": "Holdout rest",
    "holdout_n": "Holdout rows",
}


def evaluate(table: Table) -> Chart:
    table = table.renamed(value_low="low", value_high="high")
    return along_last_key(table, Words(", ".join(table.distinct("metric")) or "Scores"))


def along_last_key(table: Table, words: Words) -> Chart:
    """A window or the last key is an axis, and the others are facets. Ids get no line."""
    if not table.key_names:
        return dots(table, words)
    table = table.with_window_last()
    words = replace(words, title=f"{words.title} by {table.key_names[-1]}")
    if table.runs_over_time:
        return lines(table, words)
    numbers = table.positions[-1]
    if numbers is None or table.has_lines is False:
        return dots(table, words)
    if are_evenly_spaced(numbers):
        return lines(table, words)
    # An axis has floats, which may not tell long ids apart.
    are_apart = numbers.cast(pl.Float64).n_unique() == numbers.n_unique()
    is_crowded = len(table.last_key_in_order) > MOST_ROWS
    return scatter(table, words) if is_crowded and are_apart else dots(table, words)


def cv_summary(table: Table) -> Chart:
    mean, std = pl.col("mean"), pl.col("std")
    table = table.with_columns(value=mean, low=mean - std, high=mean + std)
    details = {"n_folds": "Folds", "pooled": "Pooled"}
    words = Words("Mean over folds, ± one standard deviation", details, has_intervals=False)
    return dots(table, words, by_model=True)


def worst_slices(table: Table) -> Chart:
    notes = ["Each line runs from the other rows' score to the slice's dot"]
    has_holdout = "holdout_value" in table.data.columns
    if has_holdout:
        notes.append("Diamonds are the slice's score in the holdout")
    words = Words("Worst slices", SLICE_DETAILS, notes)
    place, slices = pl.int_range(pl.len()).over(table.series), table.data["slice"].to_list()
    captions = Captions.of(table, place, slices, way_out="Ask for fewer slices with top=.")

    def layers(scores: Table, measure: Measure) -> list[Any]:
        x = ScoreAxis(measure, "x", scores, ["value", "rest", "holdout_value"])
        row = alt.Chart().encode(captions.rows, tooltip=words.tooltips(scores, measure))
        # Several models are facets, whose headers name them.
        marks = row.encode(x.of("value"), color=colour(scores, legend=None))
        found = [
            marks.mark_rule(strokeWidth=2).encode(x2="rest:Q"),
            marks.mark_circle(size=70, opacity=1),
        ]
        if has_holdout:
            diamonds = marks.mark_point(shape="diamond", size=90, opacity=1)
            found.append(diamonds.encode(x.of("holdout_value")))
        return [*found, *x.guides(), caption(row)]

    table, size = captions.table, captions.size
    chart = panels(table, words, layers, facet_keys=len(table.key_names), size=size, panel="model")
    if table.data.is_empty():
        nothing = ["No slice with at least min_rows rows is worse than the rest beyond chance"]
        return chart.properties(title=heading(words.title, nothing))
    return chart
