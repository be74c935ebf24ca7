"""The errors for what cannot run in Spark or DuckDB, each with what to do instead."""

from __future__ import annotations

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._engines.remote.backend import Backend


def needs_rows(backend: Backend, purpose: str, way_out: str = "") -> MetricsError:
    lead = f"{way_out} Or take" if way_out else "Take"
    return MetricsError(
        f"{backend.name} sends back only summaries, and the rows themselves are needed for "
        f"{purpose}. {lead} as many rows as fit in memory, and make the call on those: "
        f"{backend.sampling}.metrics"
    )


def too_many_units(backend: Backend, most: int) -> MetricsError:
    return MetricsError(
        f"this call needs a summary of each unit, and over {most:,} are too many to bring out of "
        f"{backend.name}. Intervals, comparisons and some metrics do. Leave those out, keep a "
        "sample of the units, or raise fm.config(max_cells=...)."
    )


def no_expressions(expression: object, backend: Backend) -> MetricsError:
    return MetricsError(
        f"a column of a {backend.name} frame is given by its name, not as an expression such as "
        f"{expression}. Add the column there, with {backend.adding}, and pass its name."
    )


def refuse_infinite_times(values: pl.Series, column: Column) -> None:
    """DuckDB sends 'infinity' as the largest integer, which polars can neither show nor convert."""
    if not isinstance(values.dtype, pl.Date | pl.Datetime):
        return
    infinity = 2**31 - 1 if values.dtype == pl.Date else 2**63 - 1
    if (values.to_physical().abs() == infinity).any():
        raise MetricsError(
            f"{column} holds an infinite date or time, which polars cannot hold. Cast the column "
            "to text, or keep the rows where it is finite, with isfinite()."
        )
