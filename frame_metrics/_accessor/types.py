"""The types of the public arguments."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

import polars as pl

from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import Metric
from frame_metrics._evaluation.inputs import ColumnsByLabel


class HasArray(Protocol):
    """A Series or an array."""

    def __array__(self) -> Any: ...


Values: TypeAlias = HasArray | list[Any] | tuple[Any, ...] | range
ColumnSpec: TypeAlias = Hashable | pl.Expr | HasArray
# What is certain to be one model, so that a type checker knows when a score is a float.
OneModel: TypeAlias = str | int | pl.Expr | HasArray | ColumnsByLabel
ModelsSpec: TypeAlias = ColumnSpec | Sequence[ColumnSpec] | Mapping[Any, Any]
FeaturesSpec: TypeAlias = ColumnSpec | Sequence[ColumnSpec]
KeysSpec: TypeAlias = ColumnSpec | Sequence[ColumnSpec]
# On pandas, also whatever groupby takes.
By: TypeAlias = Any
PerSpec: TypeAlias = Any
Total: TypeAlias = bool | Literal["rollup"]
Missing: TypeAlias = Literal["drop", "raise"]
Average: TypeAlias = Literal["binary", "macro", "micro", "weighted", "samples"]
Threshold: TypeAlias = float | ColumnSpec | Mapping[Any, Any]
Distance: TypeAlias = Literal["euclidean", "sqeuclidean", "manhattan", "cosine"]
MetricsSpec: TypeAlias = str | Metric | Sequence[str | Metric]
# A number for each of some metrics, which are names or what `fm.metric` returns.
Limits: TypeAlias = Mapping[Any, float] | None
Thresholds: TypeAlias = int | Iterable[float] | None


class ForExpression(TypedDict, total=False):
    weight: ColumnSpec
    missing: Missing


class ForScore(ForExpression, total=False):
    """The shared arguments with which one model's metric is a single score."""

    by: None
    total: Literal[False]
    ci: None
    per: PerSpec
    model: None


class ForTable(ForExpression, total=False):
    by: By
    total: Total
    ci: Interval
    per: PerSpec
    model: ColumnSpec
