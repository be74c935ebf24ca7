"""Rows whose keys sort as time does, for splits, folds and blocks."""

from __future__ import annotations

from collections.abc import Sequence

from frame_metrics._core.columns import Column
from frame_metrics._core.times.numbers import require_year_first
from frame_metrics._core.times.reading import as_times, is_text
from frame_metrics._engines.rows import Rows


def with_times_read(rows: Rows, keys: Sequence[Column]) -> Rows:
    """The same rows and groups, with times in place of the text in these columns."""
    for key in keys:
        require_year_first(rows.columns[key.alias], key)
    texts = [key for key in keys if is_text(key.dtype)]
    if not texts:
        return rows
    columns = {
        **rows.columns,
        **{key.alias: as_times(rows.columns[key.alias], key) for key in texts},
    }
    return Rows.grouped(columns, rows.group_codes, rows.n_groups) if rows.keys else Rows(columns)
