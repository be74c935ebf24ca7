"""Scores by row, model and metric, whichever shape the result has them in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from frame_metrics._display.digits import Number
from frame_metrics._display.reading.stored import MetricColumns, Stored
from frame_metrics._display.styled.metrics import Score
from frame_metrics._display.styled.reading import (
    has_levels,
    keys_kept,
    labels_of,
    named_keys,
    numbers_of,
    rows_of,
    standing_in,
)
from frame_metrics._display.styled.sheet import MOST_ROWS
from frame_metrics._display.styled.words import COUNTS

# For each kind of result that is a grid, its own columns that tell rows apart, as keys do.
ROW_COLUMNS = {
    "evaluate": (),
    "evaluate_long": (),
    "cluster_scores": (),
    "classification_report": ("label",),
    "quantile_calibration": ("quantile",),
    "confusion_matrix": ("model", "actual"),
}
# The one column of values, in the kinds that have no column for each metric.
VALUES = {
    "evaluate_long": "value",
    "quantile_calibration": "observed",
    "confusion_matrix": "count",
}


class Row(NamedTuple):
    labels: tuple[str, ...]
    is_summary: bool
    is_grand_total: bool


@dataclass(frozen=True)
class Grid:
    kind: str
    row_headings: Sequence[str]
    # The first rows and the total, out of `n_rows`.
    rows: Sequence[Row]
    n_rows: int
    # What stands side by side. In a confusion matrix these are the predicted labels.
    models: Sequence[str]
    metrics: Sequence[str]
    scores: Mapping[tuple[Row, str, str], Score]
    # By name, row and model. A long table has one for each metric.
    counts: Mapping[str, Mapping[tuple[Row, str], Sequence[Number]]]

    def rivals(self, row: Row, metric: str) -> list[Score]:
        return [self.scores.get((row, model, metric), Score()) for model in self.models]

    def shortened(self, most: int) -> Grid:
        rows = [row for place, row in enumerate(self.rows) if place < most or row.is_grand_total]
        return replace(self, rows=rows)


def as_grid(stored: Stored) -> Grid | None:
    """None where a grid would lose something, as of two results that were put together."""
    if stored.kind not in ROW_COLUMNS or len(stored.frame) == 0:
        return None
    row_columns = [name for name in ROW_COLUMNS[stored.kind] if stored.has(name)]
    side = "predicted" if stored.kind == "confusion_matrix" else "model"
    values = _value_columns(stored)
    counts = [name for name in COUNTS if stored.has(name)]
    used = {*row_columns, side, *counts, *(name for own in values for name in vars(own).values())}
    used |= {"is_total", *["level"] * has_levels(stored)}
    used |= {"evaluate_long": {"metric"}, "classification_report": {"kind"}}.get(stored.kind, set())
    if not values or not used.issuperset(stored.frame.columns[stored.n_keys :]):
        return None

    heads = _heads(stored, row_columns)
    distinct = heads.unique(maintain_order=True)
    shown = distinct.filter((pl.int_range(pl.len()) < MOST_ROWS) | pl.col("is_grand_total"))
    kept = heads.with_row_index().join(shown, heads.columns, "semi", maintain_order="left")
    frame = rows_of(stored.frame, kept["index"].to_list())
    rows = [Row(tuple(labels), summary, total) for _, summary, total, *labels in kept.rows()]
    models = labels_of(frame[side]).to_list() if stored.has(side) else [""] * len(rows)

    scores: dict[tuple[Row, str, str], Score] = {}
    for own in values:
        is_long = stored.kind == "evaluate_long"
        metrics = labels_of(frame["metric"]).to_list() if is_long else [own.name] * len(rows)
        numbers = (numbers_of(frame[name]) for name in vars(own).values() if name is not None)
        places = zip(rows, models, metrics, strict=True)
        scores |= dict(zip(places, map(Score, *numbers), strict=True))
    if len(scores) < len(rows) * len(values):
        return None
    return Grid(
        stored.kind,
        [*stored.keys, *row_columns],
        list(dict.fromkeys(rows)),
        distinct.height,
        list(dict.fromkeys(models)),
        list(dict.fromkeys(metric for _, _, metric in scores)),
        scores,
        {name: _gathered(rows, models, numbers_of(frame[name])) for name in counts},
    )


def _value_columns(stored: Stored) -> list[MetricColumns]:
    if stored.kind not in VALUES:
        return [own for own in stored.metrics if own.name not in COUNTS]
    name = VALUES[stored.kind]
    ends = (f"{name}_low", f"{name}_high")
    return [MetricColumns(name, *ends) if all(map(stored.has, ends)) else MetricColumns(name)]


def _heads(stored: Stored, row_columns: Sequence[str]) -> pl.DataFrame:
    """For each row of the result: is_summary, is_grand_total, and then its labels."""
    kept = keys_kept(stored)
    labels = [*named_keys(stored, kept), *(labels_of(stored.frame[own]) for own in row_columns)]
    is_summary = kept < stored.n_keys
    is_grand_total = is_summary & (kept == 0)
    if stored.kind == "classification_report":
        kinds = labels_of(stored.frame["kind"])
        is_summary = kinds != "class"
        is_grand_total = is_summary & (stored.n_keys == 0)
        for kind in kinds.filter(is_summary).unique(maintain_order=True):
            name = {"accuracy": "Accuracy"}.get(kind, f"{kind.capitalize()} average")
            labels[-1] = standing_in(labels[-1], kinds == kind, name)
    named = {f"label{place}": own for place, own in enumerate(labels)}
    return pl.DataFrame({"is_summary": is_summary, "is_grand_total": is_grand_total, **named})


def _gathered(
    rows: Sequence[Row], models: Sequence[str], counts: Sequence[Number]
) -> dict[tuple[Row, str], list[Number]]:
    gathered = defaultdict(list)
    for row, model, count in zip(rows, models, counts, strict=True):
        gathered[row, model].append(count)
    return dict(gathered)
