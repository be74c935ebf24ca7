"""A stored result as the table that its chart takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from frame_metrics._core.errors import MetricsError
from frame_metrics._display.drawing.canvas import MOST_FACETS
from frame_metrics._display.reading.stored import Stored
from frame_metrics._display.reading.table import Table
from frame_metrics._tables.kind import TableKind

_UNDRAWN = ("n_missing", "n_noise")


def table_of(stored: Stored) -> Table:
    return _table(stored, stored.columns)


def scores_of(stored: Stored) -> Table:
    """With a row for each metric, where the result has a column for each."""
    table = _table(stored, [name for name in stored.declared if name not in _UNDRAWN])
    has_intervals = any(map(stored.interval_of, stored.metrics))
    fields = ("value", "low", "high") if has_intervals else ("value",)

    def numbers(metric: str) -> dict[str, pl.Series | pl.Expr]:
        names = (metric, *stored.interval_of(metric))
        columns = [stored[name].rename("").cast(pl.Float64) for name in names]
        nulls = dict.fromkeys(fields, pl.lit(None, pl.Float64))
        return {**nulls, **dict(zip(fields, columns, strict=False))}

    return table.stacked({metric: numbers(metric) for metric in stored.metrics})


def require_distinct_rows(table: Table, kind: TableKind) -> None:
    """Two scores at one place would be drawn as one zigzag."""
    marks = {*table.series, "metric", *kind.labels, *kind.places}
    names = [name for name in table.data.columns if name in marks]
    if table.data.unique().select(names).is_duplicated().any():
        raise MetricsError(
            "several rows of this table have the same keys, so a chart could not tell them apart. "
            "Keep all of a result's keys, and put a column that you add, such as the name of a "
            "run, before them."
        )


def _table(stored: Stored, columns: Sequence[str]) -> Table:
    # A table from which the scores alone were selected has nothing else to give it its rows.
    if not stored.keys and not columns:
        return Table(pl.select(model=pl.repeat("", len(stored))), [])
    table = Table.of_columns(stored, columns)
    return replace(table, window=_window(table))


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
