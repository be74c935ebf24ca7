"""Read the frame and the keys back from what a host's `group_by` or `groupby` returned."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl
from polars.dataframe.group_by import DynamicGroupBy, GroupBy, RollingGroupBy
from polars.lazyframe.group_by import LazyGroupBy

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.groupers import PANDAS_GROUPS, PANDAS_WINDOWS, RECORD
from frame_metrics._core.libraries import is_instance

_USE_A_WINDOW = (
    'Give the frame itself a window, as in df.metrics.mae("y", "p", by=fm.window("time", "1w")). '
    "A period= longer than the step makes it roll."
)


def is_grouped(value: object) -> bool:
    is_of_polars = isinstance(value, GroupBy | LazyGroupBy | DynamicGroupBy | RollingGroupBy)
    return is_of_polars or _is_of_pandas(value, (*PANDAS_GROUPS, *PANDAS_WINDOWS))


def frame_and_keys(grouped: Any) -> tuple[Any, list[Any]]:
    """The keys are as `by=` takes them."""
    if isinstance(grouped, GroupBy):
        _require_all_groups(has_filter=bool(grouped.predicates))
        return grouped.df, _polars_keys(grouped.by, grouped.named_by)
    if isinstance(grouped, LazyGroupBy):
        return _of_lazy_groups(grouped)
    if _is_of_pandas(grouped, PANDAS_GROUPS):
        from frame_metrics._hosts import pandas_groupings

        return pandas_groupings.frame_and_keys(grouped)
    raise MetricsError(f".metrics cannot read a {type(grouped).__name__}. {_USE_A_WINDOW}")


def _is_of_pandas(value: object, kinds: Iterable[str]) -> bool:
    return any(is_instance(value, "pandas.api.typing", kind) for kind in kinds)


def _of_lazy_groups(grouped: LazyGroupBy) -> tuple[pl.LazyFrame, list[Any]]:
    if RECORD not in vars(grouped):
        raise MetricsError(
            ".metrics cannot read the groups of group_by_dynamic or rolling, nor those of a "
            f"group_by that ran before frame_metrics was imported. {_USE_A_WINDOW}"
        )
    frame, by, named, plan = vars(grouped)[RECORD]
    # `having` returns the same object, with another plan inside.
    _require_all_groups(has_filter=grouped.lgb is not plan)
    return frame, _polars_keys(by, named)


def _require_all_groups(*, has_filter: bool) -> None:
    if has_filter:
        raise MetricsError(
            ".metrics cannot follow having. Filter the result, or first keep the rows of those "
            'groups, as in df.filter(pl.len().over("shop") > 10).'
        )


def _polars_keys(by: Sequence[Any], named: Mapping[str, Any]) -> list[Any]:
    """By polars' rules: one collection holds several keys, and a text may be a pattern."""
    if len(by) == 1 and isinstance(by[0], Iterable) and not isinstance(by[0], str | pl.Series):
        by = list(by[0])
    keys = [pl.col(key) if _is_pattern(key) else key for key in by]
    for name, key in named.items():
        keys.append((pl.col(key) if isinstance(key, str) else key).alias(name))
    if not keys:
        raise MetricsError(
            "this group_by has no keys, or has them in an iterator that is used up. Give a list."
        )
    return keys


def _is_pattern(key: object) -> bool:
    return isinstance(key, str) and (key == "*" or (key.startswith("^") and key.endswith("$")))
