"""Metrics that users write as polars expressions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any, SupportsIndex

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats
from frame_metrics._catalog.definition import CUSTOM, Definition, Direction, Options
from frame_metrics._catalog.metric import Metric
from frame_metrics._columns import GROUP, Column, kind_of
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import Rows
from frame_metrics._errors import MetricsError, require_choice, warn
from frame_metrics._summaries.checks import finite
from frame_metrics._summaries.plan import Plan
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import summarized


def custom_metric(
    name: str, fn: Callable[[pl.Expr, pl.Expr, pl.Expr], pl.Expr], *, direction: Direction = "none"
) -> Metric:
    """Wrap your own formula, to use wherever a metric's name goes.

    Args:
        name: the name of its column in results.
        fn: takes the truth, the prediction and the weight, and returns an aggregate of them.
            It sees only the rows that count: none missing, none of zero weight. Numbers come as
            Float64, and without `weight=` every weight is 1.
        direction: "minimize", "maximize", "zero" (best at 0) or "none".

    Examples:
        >>> def within_one(truth, pred, weight):
        ...     return (weight * ((truth - pred).abs() <= 1)).sum() / weight.sum()
        >>> close = fm.custom_metric("close", within_one, direction="maximize")
        >>> df = pl.DataFrame({"y": [1, 2, 3, 4], "p": [1, 3, 3, 9]})
        >>> df.metrics.evaluate("y", "p", metrics=[close])["close"].item()
        0.75
    """
    require_choice("direction", direction, ("minimize", "maximize", "zero", "none"))
    if not callable(fn):
        raise MetricsError("fn must be a function of (truth, pred, weight) that returns a pl.Expr.")
    return CustomMetric(name, Definition(name, CUSTOM, fn, _plan, direction, (-inf, inf), ""), {})


custom_metric.__module__ = "frame_metrics"


class CustomMetric(Metric):
    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        definition = self._definition
        make = partial(custom_metric, direction=definition.direction)
        return make, (self.name, definition.function)


def _plan(definition: Definition, sample: Sample, options: Options) -> Plan:
    is_numeric = sample.truth.kind == "numbers"
    checks = (finite(sample.truth, sample.used, "a truth"),) if is_numeric else ()
    return Plan(sample, summarized(CustomOf(sample, definition)), checks)


@dataclass(frozen=True)
class CustomOf:
    sample: Sample
    definition: Definition

    def compute(self, rows: Rows) -> Floats:
        sample, held = self.sample, rows.in_memory("a custom metric")
        columns = {
            "truth": _values(held, sample.truth),
            "pred": _values(held, sample.pred),
            "weight": held.floats(sample.row_weight),
        }
        frame = pl.DataFrame({GROUP: held.group_codes, **columns}).filter(held.values(sample.used))
        try:
            value = self.definition.function(*map(pl.col, columns))
            table = frame.group_by(GROUP).agg(value=value) if isinstance(value, pl.Expr) else None
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise MetricsError(
                f'the custom metric "{self.definition.name}" failed with {type(error).__name__}: '
                f"{cause}. Its function gets three polars expressions, "
                "(truth, pred, weight), sees no other column, and returns an expression."
            ) from error
        if table is None:
            raise self._not_a_number(type(value).__name__)
        if kind_of(table["value"].dtype) not in ("numbers", "nothing"):
            raise self._not_a_number(str(table["value"].dtype))
        if sample.weight and "weight" not in value.meta.root_names() and not rows.is_rehearsal:
            warn(
                f'the custom metric "{self.definition.name}" does not use its third argument, so '
                "weight= only leaves out the rows whose weight is zero or missing."
            )
        values = np.full(rows.n_groups, np.nan)
        values[table[GROUP].to_numpy()] = table["value"].cast(pl.Float64).to_numpy()
        return values

    def _not_a_number(self, given: str) -> MetricsError:
        return MetricsError(
            f'the custom metric "{self.definition.name}" gave a {given}, but must give an '
            "expression of one number a group. End it with an aggregate such as .mean()."
        )


def _values(rows: MemoryRows, column: Column) -> pl.Series:
    values = rows.columns[column.alias]
    is_number = column.dtype.is_numeric() or column.kind == "nothing"
    return values.cast(pl.Float64) if is_number else values
