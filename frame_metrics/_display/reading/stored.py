"""What the columns of a stored result mean. Only their names and order survive every file."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import polars as pl

from frame_metrics._core.errors import MetricsError
from frame_metrics._display.metric_facts import facts_of

_SCORED = "(is_total (level )?)?(model )?"
_UNITS = "(n_units n_unscored )?"
# Keys may be called "metric" and "value" too, but then the counts are yet to come.
_NO_KEYS = r"(?!(\S+ )*n n_missing )"
_BY_CLASS = "(model )?(label )?"
_COUNTS = "threshold tp fp fn tn "
# Each kind's own columns, as a pattern of names that each end in a space. The keys come before
# them. Where a kind has a column for each metric, those follow. The first that fits counts.
LAYOUTS = {
    "cluster_scores": f"{_SCORED}n (n_missing )?n_clusters n_noise ",
    "evaluate_long": f"{_SCORED}(n )?(n_missing )?{_UNITS}metric value {_NO_KEYS}",
    "compare": "model baseline (metric )?n (n_units )?value baseline_value difference ",
    "leaderboard": "model rank n value ",
    "worst_slices": "(model )?slice n value rest difference ",
    "cv_summary": "(model )?metric mean std ",
    "cluster_summary": "(model )?cluster n share silhouette ",
    "disparity": "(model )?metric (n_groups n_unscored )?min max difference ",
    "drift": "column n n_reference psi ",
    "best_threshold": rf"{_BY_CLASS}{_COUNTS}(?=(\S+ )*feasible )",
    "threshold_table": f"{_BY_CLASS}{_COUNTS}",
    "roc_curve": f"{_BY_CLASS}threshold fpr tpr ",
    "pr_curve": f"{_BY_CLASS}threshold recall precision ",
    "det_curve": f"{_BY_CLASS}threshold fpr fnr ",
    "gain_curve": f"{_BY_CLASS}threshold share gain lift ",
    "calibration_curve": f"{_BY_CLASS}bin n predicted observed ",
    "gains_table": f"{_BY_CLASS}bin score_low score_high n positives ",
    "classification_report": r"(model )?kind label (?=(\S+ )+support )",
    "confusion_matrix": "(model )?actual predicted count ",
    "class_distribution": "label count share ",
    "quantile_calibration": "(model )?quantile n observed ",
    "evaluate": f"{_SCORED}n n_missing {_UNITS}(?=.)",
    "confusion_matrix_wide": "(model )?actual (?=.)",
}
# What is left of a score table from which a caller has selected columns.
_SELECTED_SCORES = f"{_SCORED}(n )?(n_missing )?(n_units )?(n_unscored )?"
# The kinds that have a column for each metric, with the columns that follow those.
_AFTER_METRICS = {
    "evaluate": (),
    "cluster_scores": (),
    "threshold_table": (),
    "best_threshold": ("feasible",),
    "classification_report": ("support",),
}
# What a file calls the column in which pandas wrote an index without a name.
_ROW_NUMBERS = ("", "Unnamed: 0")


@dataclass(frozen=True)
class MetricColumns:
    """A metric's column, and those of its interval if it has one."""

    name: str
    low: str | None = None
    high: str | None = None


@dataclass(frozen=True)
class Stored:
    # An eager pandas or polars frame, whose columns are named by text.
    frame: Any
    # A key of `LAYOUTS`, or "other". One metric's table and `regression_report` are "evaluate".
    kind: str
    # The leading columns that are the call's keys: not `is_total`, `level` or `model`.
    n_keys: int = 0
    # Only where each metric has a column. Other kinds have a `metric` column, or do not name it.
    metrics: Sequence[MetricColumns] = ()

    @classmethod
    def of(cls, table: object) -> Stored:
        frame = _as_eager(table)
        names = list(frame.columns)
        for kind, layout in LAYOUTS.items():
            if (span := _find(layout, names)) and _has_numbers_for(kind, frame, names[span[1] :]):
                return cls(frame, kind, span[0], _metrics(kind, frame, names[span[1] :]))
        for place, name in enumerate(names):
            if facts_of(name).is_known and _are_numbers(frame, names[place:]):
                n_keys, _ = _find(f"{_SELECTED_SCORES}$", names[:place]) or (place, place)
                if any(_has_fractions(frame[key]) for key in names[:n_keys]):
                    break
                return cls(frame, "evaluate", n_keys, _metrics("evaluate", frame, names[place:]))
        return cls(frame, "other")

    @property
    def keys(self) -> list[str]:
        return list(self.frame.columns[: self.n_keys])

    def has(self, column: str) -> bool:
        """Whether the result has this column of its own. A key of that name does not count."""
        return column in list(self.frame.columns[self.n_keys :])


def unnamed(column: Any) -> Any:
    """Many methods of a polars Series would take a name such as "^a$" for a pattern."""
    return column.rename("")


def _as_eager(table: object) -> Any:
    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    if isinstance(table, pd.DataFrame):
        if any(name is not None for name in table.index.names) or table.index.dtype.kind != "i":
            table = table.reset_index(allow_duplicates=True)
        table = table.set_axis(_distinct_texts(list(table.columns)), axis="columns")
        # Arrow's floats lack some of the arithmetic that NumPy's have.
        table = table.astype(
            {
                name: dtype.pyarrow_dtype.to_pandas_dtype()
                for name, dtype in table.dtypes.items()
                if isinstance(dtype, pd.ArrowDtype) and dtype.kind == "f"
            }
        )
    if not isinstance(table, pd.DataFrame | pl.DataFrame):
        raise MetricsError(
            f"a table must be a pandas or polars frame, not {type(table).__name__}. A metric "
            "gives one with by=, ci= or several models, and evaluate always does."
        )
    first = next(iter(table.columns), None)
    if first in _ROW_NUMBERS and all(isinstance(own, int) for own in table[first].to_list()):
        return table.iloc[:, 1:] if isinstance(table, pd.DataFrame) else table[:, 1:]
    return table


def _distinct_texts(labels: Sequence[Hashable]) -> list[str]:
    texts = [
        " ".join(map(str, own)).strip() if isinstance(own, tuple) else str(own) for own in labels
    ]
    for place, text in enumerate(texts):
        if text in texts[:place]:
            raise MetricsError(f'the table has two columns called "{text}". Rename one of them.')
    return texts


def _find(layout: str, names: Sequence[str]) -> tuple[int, int] | None:
    """The places at which a layout's columns start and end."""
    words = "".join(f"{name if name.isidentifier() else '?'} " for name in names)
    if match := re.search(rf"(?<!\S){layout}", words):
        return words[: match.start()].count(" "), words[: match.end()].count(" ")
    return None


def _has_numbers_for(kind: str, frame: Any, rest: Sequence[str]) -> bool:
    """Two layouts are so short that a frame of something else may have their names."""
    if kind == "confusion_matrix_wide":
        labels = {str(own).casefold() for own in frame["actual"].to_list()}
        return _are_numbers(frame, rest) and labels <= {name.casefold() for name in rest}
    return kind != "evaluate" or _are_numbers(frame, rest[:1])


def _are_numbers(frame: Any, names: Sequence[str]) -> bool:
    """A column without any answer comes back from a CSV file as text."""

    def is_numeric(column: Any) -> bool:
        if isinstance(column, pl.Series):
            return column.dtype.is_numeric() or column.null_count() == len(column)
        return bool(column.dtype.kind in "iuf" or column.isna().all())

    return all(is_numeric(frame[name]) for name in names)


def _has_fractions(column: Any) -> bool:
    """Such a column is more likely a measurement than a key."""
    if isinstance(column, pl.Series):
        return column.dtype.is_float() and bool((unnamed(column).fill_nan(None) % 1 > 0).any())
    return column.dtype.kind == "f" and bool((column % 1 > 0).any())


def _metrics(kind: str, frame: Any, names: Sequence[str]) -> list[MetricColumns]:
    if kind not in _AFTER_METRICS:
        return []
    names = [own for own in names if own not in _AFTER_METRICS[kind] and _are_numbers(frame, [own])]
    metrics, ends = [], set[str]()
    for name in names:
        low, high = f"{name}_low", f"{name}_high"
        if low in names and high in names:
            metrics.append(MetricColumns(name, low, high))
            ends |= {low, high}
        else:
            metrics.append(MetricColumns(name))
    return [own for own in metrics if own.name not in ends]
