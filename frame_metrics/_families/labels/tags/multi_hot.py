"""The check against multi-hot lists, such as [1, 0, 1], which would pass for the tags 0 and 1."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._evaluation.evaluation import Check, Evaluation

MULTI_HOT_ADVICE = (
    "If the lists are multi-hot, name their places with fm.label_set(column, labels=[...])."
)
# Real lists of tags usually show one other than 0 and 1 within this many rows.
FIRST_ROWS = 1000


@dataclass(frozen=True)
class IsMultiHot:
    lists: Column

    def compute(self, evaluation: Evaluation) -> bool:
        lists = evaluation.rows("lists of tags").columns[self.lists.alias]
        lists = lists.arr.to_list() if isinstance(lists.dtype, pl.Array) else lists
        for rows in (lists.head(FIRST_ROWS), lists):
            tags = rows.explode(empty_as_null=False, keep_nulls=False).cast(pl.Float64)
            if not tags.drop_nans().is_in([0.0, 1.0]).all():
                return False
        lengths = lists.list.len()
        first, second = (lists.list.get(place, null_on_oob=True) for place in (0, 1))
        return self.verdict(lengths.min(), lengths.max(), first.max(), second.min())

    @staticmethod
    def verdict(shortest: Any, longest: Any, highest_first: Any, lowest_second: Any) -> bool:
        """Whether lists of only 0 and 1 are multi-hot. [0, 1] in every row may be two tags."""
        if shortest == longest == 2:
            return bool(highest_first == 1 or lowest_second == 0)
        return bool((longest or 0) > 2)


@dataclass(frozen=True)
class NotMultiHot(Check):
    looks_further = True

    lists: Column

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        if evaluation.summary(IsMultiHot(self.lists)):
            raise MetricsError(
                f"the lists of {self.lists} hold only 0 and 1, as the rows of an indicator matrix "
                f"do, but a list names the tags that its row has. {MULTI_HOT_ADVICE}"
            )
