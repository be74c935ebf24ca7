"""The chart of how far a metric differs between the groups of a sensitive column."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import Chart, alt
from frame_metrics._display.drawing.encodings import colour_above
from frame_metrics._display.drawing.labels import abridged
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.reading.table import Table
from frame_metrics._display.scores.axis import Measure, ScoreAxis
from frame_metrics._display.scores.captions import Captions, caption
from frame_metrics._display.scores.lines import lines
from frame_metrics._display.scores.panels import panels
from frame_metrics._display.scores.words import Words, intervals_note

DETAILS = {
    "min_group": "Lowest group",
    "min": "Lowest",
    "max_group": "Highest group",
    "max": "Highest",
    "ratio": "Ratio",
    "n_groups": "Groups",
    "left_out": "Groups left out",
}
ENDS = ("min_group", "max_group")


def disparity(table: Table, across: str = "") -> Chart:
    """A line from the lowest group to the highest. Over time, a line of the gap between them."""
    names = ", ".join(table.distinct("metric")) or "scores"
    title = f"Widest gap in {names}" + (f" across {across}" if across else " between groups")
    words = Words(title, DETAILS, value="Gap")
    table = table.renamed(
        difference="value", difference_low="low", difference_high="high", n_unscored="left_out"
    ).with_window_last()
    if table.runs_over_time:
        return lines(table, replace(words, measure=_gap))
    return _ranges(table, words.noting("Lines run from the lowest group to the highest"))


def _gap(facts: MetricFacts) -> Measure:
    width = facts.range[1] - facts.range[0]
    return Measure(f"Gap in {facts.name}", "", facts.is_share, (0, width), starts_at_zero=True)


def _ranges(table: Table, words: Words) -> Chart:
    models = table.distinct("model")
    rows = table.data.to_dicts()
    groups = abridged(row.get(end, "") for row in rows for end in ENDS)
    texts = [_caption(row, table.facts_of(row["metric"]), groups) for row in rows]
    places = pl.Series([models.index(model) for model in table.data["model"]], dtype=pl.Int64)
    captions = Captions.of(
        table, places, *zip(*texts, strict=True), way_out="Draw a few at a time."
    )
    table = captions.table
    colour = colour_above(table, title=words.model)

    def layers(scores: Table, measure: Measure) -> list[Any]:
        # The interval is that of the gap, and has no place on the axis of the scores.
        x = ScoreAxis(measure, "x", scores.without("low", "high"), table.kind.scores)
        row = alt.Chart().encode(captions.rows, tooltip=words.tooltips(scores, measure))
        marks = row.encode(color=colour)
        return [
            marks.mark_rule(strokeWidth=2).encode(x.of("min"), x2="max:Q"),
            *(marks.mark_circle(size=70, opacity=1).encode(x.of(end)) for end in table.kind.scores),
            *x.guides(),
            caption(row),
        ]

    # An interval that is written out needs no note on hollow dots.
    notes = [intervals_note(table) + " of the gap"] if "low" in table.data.columns else []
    words = replace(words, has_intervals=False).noting(*notes)
    return panels(table, words, layers, facet_keys=len(table.key_names), size=captions.size)


def _caption(row: dict[str, Any], facts: MetricFacts, groups: Mapping[str, str]) -> tuple[str, str]:
    if row["value"] is None or math.isnan(row["value"]):
        return "No gap can be measured:", "fewer than two groups have a score"
    least, most = facts.text(row["min"], [row["max"]]), facts.text(row["max"], [row["min"]])
    gap = f"Gap {facts.difference_text(row['value'])}"
    if "low" in row:
        ends = [row["low"], row["high"]]
        interval = facts.digits([row["value"]]).interval(*ends, unit="")
        gap += " (no interval)" if None in ends else f" ({interval})"
    lowest, highest = (groups[row.get(end, "")] for end in ENDS)
    return gap, f"from {lowest} at {least} to {highest} at {most}"
