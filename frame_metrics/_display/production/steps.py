"""A table of `explain_change` as the steps that lead from one score to the other."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._core.errors import MetricsError
from frame_metrics._display.drawing.canvas import FEWER_FACETS, MOST_FACETS
from frame_metrics._display.reading.table import Table, require_few

PARTS = {"mix": "Mix of segments", "within": "Within segments"}
# The segments that are named in each part.
MOST_NAMED = 4
# In a table that its caller has rounded, the segments may miss this share of their sizes' sum.
ROUNDED = 0.02
# What a step keeps of its row, for the tooltip.
KEPT = ("reference_value", "share", "reference_share", "n", "n_reference")
SCHEMA = {
    **dict.fromkeys(["step", "part", "role"], pl.String),
    **dict.fromkeys(["start", "value", "change", "low", "high", "score", *KEPT], pl.Float64),
}

Row = Mapping[str, Any]


def steps_of(table: Table, n_by: int) -> Table:
    """A row for each step, from `start` to `value`. Only the first `n_by` keys remain.

    Its `role` is "score" at both ends of a waterfall, and else "part", "segment" or "rest".
    """
    series, keys = [*table.series[:n_by], "model", "metric"], table.series[n_by:-1]
    data = table.data.with_columns(
        pl.col(pl.Float64).fill_nan(None),
        pl.col("is_total").cast(pl.Boolean),
        step=pl.concat_str(keys, separator=", ") if keys else pl.lit(""),
    )
    wholes = data.partition_by(series)
    require_few(len(wholes), MOST_FACETS, "facets", FEWER_FACETS)
    rows = [
        {name: whole[name][0] for name in series} | {"row": place} | step
        for whole in wholes
        for place, step in enumerate(_steps(whole))
    ]
    schema = {**dict.fromkeys(series, pl.String), "row": pl.Int64, **SCHEMA}
    steps = pl.DataFrame(rows, schema)
    return replace(table, data=steps, key_names=table.key_names[:n_by], positions=())


def _steps(whole: pl.DataFrame) -> Iterator[dict[str, Any]]:
    totals, segments = whole.filter("is_total"), whole.filter(~pl.col("is_total")).to_dicts()
    if totals.height != 1:
        raise MetricsError(
            "the chart of explain_change runs between the scores of a total, so each group and "
            "model needs its row with is_total."
        )
    total = totals.row(0, named=True)
    start, end = total["reference_value"], total["value"]
    yield _facts(total) | {"step": "Reference", "role": "score", "value": start}
    for part, name in PARTS.items():
        step = _facts(total) | _move(start, total[part], name, part, "part")
        if part == "within":
            step |= {side: _sum(start, total.get(f"within_{side}")) for side in ("low", "high")}
        yield step
        if step["value"] is not None and segments:
            yield from _segments(segments, part, start, total[part])
        start = step["value"]
    yield _facts(total) | {"step": "This frame", "role": "score", "start": start, "value": end}


def _segments(rows: Sequence[Row], part: str, start: Any, total: float) -> Iterator[dict[str, Any]]:
    """The largest, and then the rest. That is what the total leaves, since rows may be absent."""
    moved = [row for row in rows if row[part] and math.isfinite(row[part])]
    moved.sort(key=lambda row: -abs(row[part]))
    # A rest of one segment would take the room of its name.
    named = moved if len(moved) <= MOST_NAMED + 1 else moved[:MOST_NAMED]
    for row in named:
        yield _facts(row) | _move(start, row[part], row["step"], part, "segment")
        start += row[part]
    rest = total - sum(row[part] for row in named)
    is_whole = abs(total - sum(row[part] for row in moved)) <= ROUNDED * sum(
        abs(row[part]) for row in moved
    )
    if len(named) < len(moved) or not is_whole:
        name = f"{len(rows) - len(named):,} others" if is_whole else "All others"
        yield _move(start, rest, name, part, "rest")


def _move(start: Any, change: Any, name: str, part: str, role: str) -> dict[str, Any]:
    ends = {"start": start, "value": _sum(start, change), "change": change}
    return {"step": name, "part": part, "role": role, **ends}


def _facts(row: Row) -> dict[str, Any]:
    return {"score": row["value"], **{name: row.get(name) for name in KEPT}}


def _sum(start: float | None, change: float | None) -> float | None:
    return None if start is None or change is None else start + change
