"""Charts of `changes`: marked on the scores over time, or from its table alone."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._core.errors import MetricsError, listing
from frame_metrics._display.drawing.canvas import Chart, alt, heading
from frame_metrics._display.drawing.encodings import DASHES, PALETTE, colour, tooltips
from frame_metrics._display.reading.recognition import recognise
from frame_metrics._display.reading.table import Table
from frame_metrics._display.scores.axis import Measure, ScoreAxis
from frame_metrics._display.scores.captions import Captions, caption
from frame_metrics._display.scores.lines import along, lines
from frame_metrics._display.scores.panels import panels
from frame_metrics._display.scores.words import Words

NONE_SHOWN = "No change stands out from the usual swing"
DETAILS = {"kind": "Change", "start": "From", "end": "To", "rest": "Rest", "p_value": "p-value"}
# Of more groups or models than this, those without a change would only crowd the others.
MOST_COMPARED = 6


def listed(table: Table) -> Chart:
    """A row for each change. The table does not hold the scores of the periods."""
    notes = ["Each line runs from the rest's score to the change's dot"]
    words = Words("Changes", DETAILS, notes)
    spans = table.data.select(pl.format("{} from {} to {}", "kind", "start", "end")).to_series()
    place = pl.int_range(pl.len()).over(*table.series, "metric")
    captions = Captions.of(table, place, spans.to_list(), way_out="Filter the table.")

    def layers(scores: Table, measure: Measure) -> list[Any]:
        x = ScoreAxis(measure, "x", scores, table.kind.scores)
        row = alt.Chart().encode(captions.rows, tooltip=words.tooltips(scores, measure))
        marks = row.encode(x.of("value"), color=colour(scores, legend=None))
        line = marks.mark_rule(strokeWidth=2).encode(x2="rest:Q")
        return [line, marks.mark_circle(size=70, opacity=1), *x.guides(), caption(row)]

    table, size = captions.table, captions.size
    chart = panels(table, words, layers, facet_keys=len(table.key_names), size=size, panel="model")
    if table.data.is_empty():
        return chart.properties(title=heading(words.title, [NONE_SHOWN]))
    return chart


def over_time(scores: Table, result: Any) -> Chart:
    """`scores` has the period as its last key, and `result` is what `changes` gave."""
    stored = recognise(result)
    found = Table.of_columns(stored, stored.columns)
    _require_same_series(scores, found)
    frame = stored.frame
    if scores.positions[-1] is None:
        return listed(found.scored_by([*scores.facts.values()]))
    words = Words(f"Changes in {', '.join(scores.distinct('metric') or scores.facts)}")
    if found.data.is_empty():
        return lines(scores, words.noting(NONE_SHOWN))
    ends = {f"{end}_at": frame.positions(end, frame.texts(end)) for end in ("start", "end")}
    marked = _with_changes(scores, found.data.with_columns(**ends))
    words = words.noting(
        "Upright bands mark steps and stretches", "A dashed line is a change's score, or its trend"
    )
    for noun, columns in {"groups": scores.series[:-2], "models": ["model"]}.items():
        marked, notes = _only_changed(marked, columns, noun)
        words = words.noting(*notes)
    if len(marked.distinct("model")) > len(PALETTE):
        marked = replace(marked.with_first_key("model"), models=None).with_columns(model=pl.lit(""))
    return lines(marked, words, _marks)


def _require_same_series(scores: Table, found: Table) -> None:
    """Otherwise no change would be marked, and the chart would say that there is none."""
    if found.kind.name != "changes":
        raise MetricsError("changes= takes the table that `changes` gave.")
    if not scores.key_names or [*scores.key_names[:-1]] != [*found.key_names]:
        groups = f"{listing(found.key_names)}, and then " if found.key_names else ""
        raise MetricsError(f"to mark these changes, group the scores by {groups}the period.")
    if found.data.height and (scores.distinct("model") == [""]) != (
        found.distinct("model") == [""]
    ):
        raise MetricsError(
            "only one of the two tables names its models. Give both calls the same pred."
        )


def _only_changed(marked: Table, columns: list[str], noun: str) -> tuple[Table, list[str]]:
    """Without the groups or the models that have no change, if they are many, and a note of it."""
    if not columns or (n_all := marked.data.select(columns).n_unique()) <= MOST_COMPARED:
        return marked, []
    has_change = marked.data.select(pl.col("kind").is_not_null().any().over(columns)).to_series()
    if has_change.all() or not has_change.any():
        return marked, []
    note = f"Of the {n_all:,} {noun}, only those with a change are drawn"
    return marked.rows(has_change.arg_true()), [note]


def _with_changes(scores: Table, found: pl.DataFrame) -> Table:
    """The row of a change's first period gets all that is drawn of it."""
    positions, line = scores.positions[-1], [*scores.series[:-2], "model", "metric"]
    assert positions is not None
    dtype = pl.Datetime("us") if positions.dtype.is_temporal() else pl.Float64()
    points = scores.data.select(line).with_columns(at=positions.cast(dtype)).with_row_index("row")
    half_step = points["at"].unique().sort().diff().min() / 2  # type: ignore[operator]
    at, is_trend = pl.col("at"), pl.col("kind") == "trend"
    within = at.is_between(pl.col("start_at").cast(dtype), pl.col("end_at").cast(dtype))
    # A trend's two scores are those of a fifth of the time, so they lie a tenth from its ends.
    margin = pl.when(is_trend.first()).then((at.min() - at.max()) / 10).otherwise(half_step)
    marks = (
        points.join(found.rename({"value": "change_value"}), on=line)
        .filter(within)
        .group_by(*line, "change_value", *DETAILS, maintain_order=True)
        .agg(pl.col("row").min(), change_start=at.min() - margin, change_end=at.max() + margin)
        .with_columns(change_from=pl.when(is_trend).then("rest").otherwise("change_value"))
        .drop(line)
    )
    joined = points.select("row").join(marks, on="row", how="left", maintain_order="left")
    return scores.rows(joined["row"]).with_columns(*joined.drop("row"))


def _marks(scores: Table, base: Any, y: ScoreAxis) -> list[Any]:
    if scores.data["kind"].is_null().all():
        return []
    titles = {**DETAILS, "change_value": "Value"}
    shares = ("change_value", "rest") if y.measure.is_share else ()
    tips = tooltips(scores, titles, shares)
    change = base.encode(along(scores, "change_start"), x2="change_end", tooltip=tips)
    change = change.transform_filter("isValid(datum.kind)")
    band = change.mark_rect(opacity=0.15).transform_filter("datum.kind != 'trend'")
    level = change.mark_rule(strokeWidth=2, strokeDash=DASHES)
    return [band, level.encode(y.of("change_from"), y2="change_value:Q")]
