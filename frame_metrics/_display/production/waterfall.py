"""The chart of `explain_change`: a waterfall from the reference's score to the frame's."""

from __future__ import annotations

from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import PANEL_WIDTH, Chart, alt
from frame_metrics._display.drawing.encodings import DARK, PALETTE, scale_of, tooltips
from frame_metrics._display.drawing.guides import AXIS_LETTERS, BETWEEN, LINE, MOST_LINES
from frame_metrics._display.drawing.labels import BREAK, abridged, count_lines, labels_of
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.production.steps import PARTS, steps_of
from frame_metrics._display.reading.columns import ALL
from frame_metrics._display.reading.table import Table
from frame_metrics._display.scores.axis import Measure, ScoreAxis
from frame_metrics._display.scores.dots import LANE
from frame_metrics._display.scores.panels import panels
from frame_metrics._display.scores.words import Words, intervals_note

DETAILS = {
    "step": "Step",
    "change": "Change",
    "reference_value": "Reference value",
    "score": "Value",
    "reference_share": "Reference share",
    "share": "Share",
    "n_reference": "Reference rows",
    "n": "Rows",
}
# It leaves room on a phone for the numbers beside the panel.
WIDTH = PANEL_WIDTH - 60
# In pixels between facets, so that one's numbers are not read with the next one's names.
APART = 45
IS_MAIN = "(datum.role == 'score' || datum.role == 'part')"


def explain_change(table: Table, n_by: int | None = None) -> Chart:
    """`n_by` counts the keys that a total keeps. A stored table shows them in its totals."""
    if n_by is None:
        n_by = sum(ALL not in table.data[key] for key in table.series[:-1])
    facts = table.facts_of([*table.distinct("metric"), *table.facts, "score"][0])
    across = " and ".join(abridged(table.key_names[n_by:]).values())
    title = f"Change in {facts.name}" + (f" across {across}" if across else "")
    table = _with_texts(steps_of(table, n_by), facts)
    notes = ["Mix comes from new shares, and within from new scores"]
    if table.data["low"].is_not_null().any():
        notes.append(f"{intervals_note(table)} of within")
    n_rows = max(table.data["row"], default=0) + 1
    lane = max(LANE, count_lines(table.distinct("label")) * LINE + BETWEEN)

    def layers(steps: Table, measure: Measure) -> list[Any]:
        x = ScoreAxis(measure, "x", steps)
        scores = ["change", "score", "reference_value"] * measure.is_share
        tips = tooltips(steps, DETAILS, ["share", "reference_share", *scores])
        scale = alt.Scale(domain=[n_rows - 0.5, -0.5], nice=False, zero=False)
        row = alt.Chart().encode(alt.Y("row:Q", scale=scale, axis=None), tooltip=tips)
        return [*_marks(row, x), *x.guides(), *_texts(row)]

    words, size = Words(title, notes=notes, has_intervals=False), (WIDTH, lane * n_rows)
    chart = panels(table, words, layers, facet_keys=n_by, size=size, panel="model")
    return chart.properties(spacing=APART) if isinstance(chart, alt.FacetChart) else chart


def _with_texts(table: Table, facts: MetricFacts) -> Table:
    """Adds each step's `label` and its `number`: a score at the ends, and else a signed change."""
    data = table.data
    is_score = pl.col("role") == "score"
    ends = data.filter(is_score)["value"].to_list()
    of_scores = facts.digits(ends, list(zip(ends[::2], ends[1::2], strict=True)))
    # The many small steps must not lengthen the large ones.
    of_changes = facts.digits([max(data["change"].drop_nulls().abs(), default=None)])
    # With fewer decimals than the steps, the two scores would not seem to differ by their sum.
    of_scores = max(of_scores, of_changes, key=lambda digits: digits.decimals)
    numbers = [
        of_scores.text(value)
        if role == "score"
        else of_changes.text(change, signed=True, unit=" points")
        for role, value, change in data.select("role", "value", "change").rows()
    ]
    labels = labels_of(table.distinct("step"), AXIS_LETTERS, MOST_LINES - 1)
    return table.with_columns(
        label=pl.col("step").replace(labels), number=pl.Series(numbers, dtype=pl.String)
    )


def _marks(row: Any, x: ScoreAxis) -> list[Any]:
    # The rows name the parts, so the colours need no legend.
    colour = alt.Color(
        "part:N", scale=scale_of(dict(zip(PARTS, PALETTE, strict=False))), legend=None
    )
    bars = row.encode(x.of("start"), x2="value:Q", color=colour)
    links = row.mark_rule(color="gray", aria=False).encode(x.of("start"), y2="above:Q")
    dots = row.mark_circle(size=80, opacity=1, color=DARK).encode(x.of("value"))
    return [
        links.transform_calculate(above="datum.row - 1"),
        bars.mark_rule(strokeWidth=15).transform_filter("datum.role == 'part'"),
        bars.mark_rule(strokeWidth=8, opacity=0.6).transform_filter(f"!{IS_MAIN}"),
        row.mark_rule(strokeWidth=2, color=DARK).encode(x.of("low"), x2="high:Q"),
        dots.transform_filter("datum.role == 'score'"),
    ]


def _texts(row: Any) -> list[Any]:
    """Names left of the panel and numbers right of it. An axis could not name a segment twice."""
    weight = alt.ExprRef(f"{IS_MAIN} ? 'bold' : 'normal'")
    slant = alt.ExprRef("datum.role == 'rest' ? 'italic' : 'normal'")
    # Vega centres the first line.
    centred = alt.ExprRef(f"(1 - length(split(datum.label, '{BREAK}'))) * {LINE / 2}")
    font = {"fontWeight": weight, "fontStyle": slant, "lineBreak": BREAK, "lineHeight": LINE}
    names = row.mark_text(align="right", dx=-6, dy=centred, **font)
    numbers = row.mark_text(align="left", dx=6, **font)
    return [
        names.encode(x=alt.value(0), text="label:N"),
        numbers.encode(x=alt.value(WIDTH), text="number:N"),
    ]
