"""Refusals of results and judgements that were joined so that items or queries got lost.

A list that lacks the relevant items which it did not retrieve scores too well, and looks sound.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.terms import ONE, Term, combine, example, greatest, total
from frame_metrics._engines.factorize import factorize
from frame_metrics._evaluation.arrangement import codes_of
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs

# Sums of the same grades in another order differ by less than this share.
ROUNDING = 1e-11


class ListKeys(NamedTuple):
    """The keys of a call that tell its lists apart, besides those of `by`."""

    query: tuple[Column, ...]
    model: Column | None

    def checks(self, inputs: Inputs, is_relevant: Term, is_retrieved: Term) -> list[Check]:
        if not self.query:
            return []
        checks: list[Check] = [JudgementsHaveQueries(self.query, inputs.used, is_retrieved)]
        if self.model:
            query = tuple(key.alias for key in self.query)
            request = ShortfallsOf(query, self.model.alias, inputs.truth, inputs.used, is_relevant)
            checks.append(ModelsShareJudgements(request))
        return checks


@dataclass(frozen=True)
class JudgementsHaveQueries(Check):
    """polars' full join leaves the keys null in the rows that only its right side has."""

    holds_for_any_part: ClassVar[bool] = False

    query: tuple[Column, ...]
    used: Term
    is_retrieved: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        has_no_query = ~combine(operator.and_, [key.present for key in self.query])
        return tuple(example(1, has_no_query & rows) for rows in (self.used, self.is_retrieved))

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        item, retrieved = found
        # If something was retrieved for the null key, it is a query like any other.
        if item is not None and retrieved is None:
            raise MetricsError(
                f"{' or '.join(map(str, self.query))} is null for items that were not retrieved, "
                "so they cannot count for their queries. Keep the keys of both sides in "
                "the full join, as polars does with coalesce=True. If null is a query, fill it."
            )


@dataclass(frozen=True)
class ShortfallsOf:
    """In long form, how far each model's judgements fall short of each query's fullest list."""

    query: tuple[str, ...]
    model: str
    relevance: Column
    used: Term
    is_relevant: Term

    @property
    def amounts(self) -> dict[str, Term]:
        """Counts and sums over a list that should be the same for every model."""
        return {
            "queries": greatest(ONE, self.used),
            "items": total(1, self.is_relevant),
            "grades": total(self.relevance.number, self.is_relevant),
        }

    def compute(self, evaluation: Evaluation) -> pl.DataFrame:
        keys = evaluation.key_table
        models, names = factorize(keys[self.model])
        queries = codes_of(keys, [key for key in evaluation.keys if key != self.model])
        of_models, most = {}, {}
        for name, amount in self.amounts.items():
            of_lists, of_queries = np.fmax(evaluation.group_values(amount), 0), np.zeros(len(keys))
            np.maximum.at(of_queries, queries, of_lists)
            of_models[name], most[name] = sum_by(models, of_lists, len(names)), of_queries.sum()
        return self.table(names, of_models, most)

    def table(
        self, names: pl.Series, of_models: Mapping[str, Floats], most: Mapping[str, float]
    ) -> pl.DataFrame:
        """It compares sums over all queries, so a query that a model lacks entirely counts too."""
        lacking = {
            name: np.where(held < most[name] * (1 - ROUNDING), most[name] - held, 0)
            for name, held in of_models.items()
        }
        return pl.DataFrame({"model": names, **lacking})


@dataclass(frozen=True)
class ModelsShareJudgements(Check):
    """In long form, all models must have the same queries and relevant items.

    In memory this compares the finest groups, and so needs no further pass.
    """

    holds_for_any_part: ClassVar[bool] = False
    looks_further: ClassVar[bool] = True

    request: ShortfallsOf

    @property
    def examples(self) -> tuple[Term, ...]:
        return tuple(self.request.amounts.values())

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        # Rows that were paired by pair_on= are in wide form, where all models share the items.
        if not (evaluation and self.request.model in evaluation.keys and evaluation.n_groups):
            return
        table = evaluation.summary(self.request).sort("items", "queries", "grades", "model")
        model, queries, items, grades = table.row(-1)
        join = "Join the judgements in full to each model's results before you stack them."
        if items:
            fault = f"has no row for at least {items:,.0f} of the relevant items that another has"
        elif queries:
            fault = f"has no row for {queries:,.0f} of the queries that another has"
            join = "Where a model retrieved nothing for a query, give it a row with a null score."
        elif grades:
            fault = "has other relevant items than another model, or other grades for them"
        else:
            return
        raise MetricsError(
            f"the model {quote(model)} {fault}, so it would score too well. {join} If the models "
            "are meant to differ in queries or judgements, pass by= in place of model=."
        )
