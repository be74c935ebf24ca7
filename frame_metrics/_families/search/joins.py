"""Warnings for results and judgements that were joined so that relevant items got lost.

A list that lacks the relevant items which it did not retrieve scores too well, and looks sound.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import quote, warn
from frame_metrics._core.terms import Term, combine, example, total
from frame_metrics._evaluation.arrangement import codes_of
from frame_metrics._evaluation.evaluation import Check, Evaluation


class ListKeys(NamedTuple):
    """The keys of a call that tell its lists apart, besides those of `by`."""

    query: tuple[Column, ...]
    model: Column | None

    def checks(self, is_relevant: Term, is_retrieved: Term) -> list[Check]:
        checks: list[Check] = []
        if self.query:
            checks.append(JudgementsHaveQueries(self.query, is_relevant, is_retrieved))
        if self.model:
            checks.append(ModelsShareJudgements(self.model.alias, total(1, is_relevant)))
        return checks


@dataclass(frozen=True)
class JudgementsHaveQueries(Check):
    """polars' full join leaves the keys null in the rows that only its right side has."""

    holds_for_any_part: ClassVar[bool] = False

    query: tuple[Column, ...]
    is_relevant: Term
    is_retrieved: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        has_no_query = ~combine(operator.and_, [key.present for key in self.query])
        return tuple(
            example(1, has_no_query & own) for own in (self.is_relevant, self.is_retrieved)
        )

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        relevant, retrieved = found
        # With results of its own, null is a query like any other.
        if relevant is not None and retrieved is None:
            warn(
                f"{' or '.join(map(str, self.query))} is null for relevant items that were not "
                "retrieved, so their own queries score too well without them. Keep the keys of "
                "both sides in the full join, as polars does with coalesce=True."
            )


@dataclass(frozen=True)
class ModelsShareJudgements(Check):
    """It compares the engine's own groups, and so needs no further pass.

    In Spark and DuckDB those are not split by query, so only the sums over queries are compared.
    """

    holds_for_any_part: ClassVar[bool] = False
    looks_further: ClassVar[bool] = True

    model: str
    n_relevant: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        return (self.n_relevant,)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        # Rows that were paired by pair_on= are in wide form, where all models share the items.
        if evaluation is None or self.model not in evaluation.keys or not evaluation.n_groups:
            return
        keys, counts = evaluation.key_table, evaluation.group_values(self.n_relevant)
        models = codes_of(keys, [self.model])
        queries = codes_of(keys, [key for key in evaluation.keys if key != self.model])
        most = np.zeros(queries.max() + 1)
        np.maximum.at(most, queries, counts)
        # From sums, so that a query for which a model has no row at all counts too.
        lacking = most.sum() - np.bincount(models, counts)
        if lacking.any():
            worst = int(lacking.argmax())
            name = keys[self.model][int((models == worst).argmax())]
            warn(
                f"the models differ in their relevant items: {quote(name)} has no row for at least "
                f"{lacking[worst]:,.0f} that another has, so it may score too well. Join the "
                "judgements in full to each model's results before you stack them. If each has "
                "queries or judgements of its own, pass by= in place of model=."
            )
