"""Scores by row, model and metric, whichever shape the result has them in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from frame_metrics._display.digits import Number
from frame_metrics._display.reading.columns import standing_in
from frame_metrics._display.reading.stored import Stored
from frame_metrics._display.styled.cutting import kept
from frame_metrics._display.styled.metrics import Metrics, Score, scores_in
from frame_metrics._display.styled.reading import marks_of_totals, named_keys, numbers_of, rows_by
from frame_metrics._display.styled.sheet import MOST_ROWS
from frame_metrics._display.styled.words import COUNTS, FAULTS
from frame_metrics._display.worst import worst_rows
from frame_metrics._tables.classification_report import CLASSIFICATION_REPORT
from frame_metrics._tables.kind import TableKind


class Row(NamedTuple):
    labels: tuple[str, ...]
    is_summary: bool
    is_grand_total: bool


@dataclass(frozen=True)
class Grid:
    kind: TableKind
    row_headings: Sequence[str]
    # The first rows, the worst and the total, out of `n_rows`.
    rows: Sequence[Row]
    n_rows: int
    # Those that can be judged, worst first.
    worst: Sequence[Row]
    # What stands side by side. In a confusion matrix these are the predicted labels.
    models: Sequence[str]
    metrics: Sequence[str]
    scores: Mapping[tuple[Row, str, str], Score]
    # The columns of counts, and where each row and model is in them. In long form, at many places.
    counts: Mapping[str, Sequence[Number]]
    places: Mapping[tuple[Row, str], Sequence[int]]

    def rivals(self, row: Row, metric: str) -> list[Score]:
        return [self.scores.get((row, model, metric), Score()) for model in self.models]

    def shortened(self, most: int) -> Grid:
        places = {*kept(len(self.rows), most, [*map(self.rows.index, self.worst)])}
        rows = [row for place, row in enumerate(self.rows) if place in places or row.is_grand_total]
        return replace(self, rows=rows)


def as_grid(stored: Stored, metrics: Metrics) -> Grid | None:
    """None where a grid would lose something, as of two results that were put together."""
    kind = stored.kind
    if kind.across is None or len(stored) == 0:
        return None
    # A metric becomes a heading, and the `kind` of a classification report's row names its average.
    elsewhere = (kind.across, "metric", "kind")
    row_columns = [name for name in kind.labels if stored.has(name) and name not in elsewhere]
    values = [kind.cell] if kind.cell else [name for name in stored.metrics if name not in COUNTS]
    counts = [name for name in COUNTS if stored.has(name)]
    ends = [end for name in values for end in stored.interval_of(name)]
    used = {*kind.labels, kind.across, *marks_of_totals(stored), *counts, *values, *ends}
    if not values or not used.issuperset(stored.columns):
        return None

    heads = _heads(stored, row_columns)
    distinct = heads.unique(maintain_order=True).with_row_index("line")
    lines = heads.join(distinct, heads.columns, "left", maintain_order="left")["line"]
    worst = [*lines.gather(worst_rows(stored, metrics.of_column)).unique(maintain_order=True)]
    is_shown = lines.is_in(kept(distinct.height, MOST_ROWS, worst)) | heads["is_grand_total"]
    part = stored.rows(is_shown.arg_true().to_list())
    shown = heads.filter(is_shown).rows()
    rows = [Row(tuple(texts), summary, total) for summary, total, *texts in shown]
    by_line = dict(zip(lines.filter(is_shown), rows, strict=True))

    def labels(name: str, default: str) -> list[str]:
        is_label = name in kind.labels and stored.has(name)
        return part.frame.texts(name).to_list() if is_label else [default] * len(rows)

    models = labels(kind.across, "")
    scores: dict[tuple[Row, str, str], Score] = {}
    for name in values:
        places = zip(rows, models, labels("metric", name), strict=True)
        scores |= dict(zip(places, scores_in(part, [name, *stored.interval_of(name)]), strict=True))
    if len(scores) < len(rows) * len(values):
        return None
    numbers = {name: numbers_of(part, name) for name in counts}
    return Grid(
        kind,
        [*stored.keys, *row_columns],
        list(dict.fromkeys(rows)),
        distinct.height,
        [by_line[line] for line in worst if line in by_line],
        list(dict.fromkeys(models)),
        list(dict.fromkeys(metric for _, _, metric in scores)),
        scores,
        {name: found for name, found in numbers.items() if name not in FAULTS or any(found)},
        rows_by(zip(rows, models, strict=True)),
    )


def _heads(stored: Stored, row_columns: Sequence[str]) -> pl.DataFrame:
    """For each row of the result: is_summary, is_grand_total, and then its labels."""
    n_keys = stored.keys_kept
    labels = [*named_keys(stored), *map(stored.frame.texts, row_columns)]
    is_summary = n_keys < len(stored.keys)
    is_grand_total = is_summary & (n_keys == 0)
    if stored.kind is CLASSIFICATION_REPORT:
        kinds = stored.frame.texts("kind")
        is_summary = kinds != "class"
        is_grand_total = is_summary & (not stored.keys)
        for kind in kinds.filter(is_summary).unique(maintain_order=True):
            name = {"accuracy": "Accuracy"}.get(kind, f"{kind.capitalize()} average")
            labels[-1] = standing_in(labels[-1], kinds == kind, name)
    named = {f"label{place}": texts for place, texts in enumerate(labels)}
    return pl.DataFrame({"is_summary": is_summary, "is_grand_total": is_grand_total, **named})
