"""A stored result as the table that its chart takes, whatever a file has made of its dtypes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import polars as pl

from frame_metrics._core.errors import MetricsError
from frame_metrics._display.drawing.canvas import MOST_FACETS
from frame_metrics._display.reading.columns import as_numbers
from frame_metrics._display.reading.stored import Stored
from frame_metrics._display.reading.table import GROUPS, LABELS, Table

# With the keys, these tell one mark from another.
_PLACES = (*(own for own in LABELS if own != "model"), "predicted", "threshold", "bin", "quantile")
_BESIDE_SCORES = ("is_total", "level", "model", "n", "n_units", "n_unscored", "n_clusters")


def table_of(stored: Stored) -> Table:
    """With the result's own columns."""
    return _table(stored, list(stored.frame.columns)[stored.n_keys :])


def scores_of(stored: Stored) -> Table:
    """With a row for each metric, where the result has a column for each."""
    metrics = [own.name for own in stored.metrics]
    beside = [name for name in _BESIDE_SCORES if stored.has(name) and name not in metrics]
    table = _table(stored, beside)
    has_intervals = any(own.low for own in stored.metrics)

    def numbers(name: str | None) -> pl.Series | pl.Expr:
        return pl.lit(None, pl.Float64) if name is None else as_numbers(stored.frame[name])

    columns = {
        own.name: {"value": numbers(own.name)}
        | ({"low": numbers(own.low), "high": numbers(own.high)} if has_intervals else {})
        for own in stored.metrics
    }
    return table.stacked(columns)


def require_distinct_rows(table: Table) -> None:
    """Two scores at one place would be drawn as one zigzag."""
    names = [own for own in (*table.series, *_PLACES) if own in table.data.columns]
    if table.data.unique().select(names).is_duplicated().any():
        raise MetricsError(
            "several rows of this table have the same keys, so a chart could not tell them apart. "
            "Keep all of a result's keys, and put a column that you add, such as the name of a "
            "run, before them."
        )


def _table(stored: Stored, own_columns: Sequence[str]) -> Table:
    keys = [_restored_key(stored.frame[name]) for name in stored.keys]
    rest = [_restored(stored.frame[name]) for name in own_columns]
    # A table from which the scores alone were selected has nothing else to give it its rows.
    if not keys and not rest:
        return Table(pl.select(model=pl.repeat("", len(stored.frame))), [])
    is_pandas = isinstance(stored.frame, pd.DataFrame)
    frame = pd.concat([*keys, *rest], axis="columns") if is_pandas else pl.DataFrame([*keys, *rest])
    table = Table.of(frame, stored.n_keys)
    return replace(table, window=_window(table))


def _restored_key(key: Any) -> Any:
    """pandas reads whole numbers as floats once a total has put a gap among them."""
    if isinstance(key, pd.Series) and key.dtype.kind == "f" and key.hasnans:
        values = key.dropna()
        if ((values % 1 == 0) & (values.abs() < 2**53)).all():
            return key.astype("Int64")
    return key


def _restored(column: Any) -> Any:
    """A CSV file gives back a column without any value, or Booleans with gaps, as text."""
    if column.name in (*LABELS, *GROUPS):
        return column
    if column.name == "is_total" and len(column) == 0:
        return column.cast(pl.Int8).cast(bool) if isinstance(column, pl.Series) else column != 0
    if isinstance(column, pl.Series):
        return column.cast(pl.Float64) if column.null_count() == len(column) else column
    if column.isna().all():
        return pd.Series(float("nan"), column.index, name=column.name)
    return column.astype("boolean") if pd.api.types.infer_dtype(column) == "boolean" else column


def _window(table: Table) -> int | None:
    """A result does not say which key was a window, so it is the last one that looks like one.

    Such a key has times, or more numbers than could be facets. The other keys must fit in facets.
    """
    for place, positions in reversed(list(enumerate(table.positions))):
        if positions is None:
            continue
        if positions.dtype.is_temporal() or positions.n_unique() > MOST_FACETS:
            others = [key for key in table.series[:-1] if key != f"key{place}"]
            has_room = not others or table.data.select(others).n_unique() <= MOST_FACETS
            return place if has_room else None
    return None
