"""One model's columns, and the rules on missing values and weights."""

from __future__ import annotations

import operator
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

from frame_metrics._columns import Column
from frame_metrics._engines.rows import Check
from frame_metrics._errors import MetricsError
from frame_metrics._summaries.checks import Forbid, finite, require_numbers
from frame_metrics._terms import ALWAYS, ONE, Operand, Term, combine, total


@dataclass(frozen=True)
class Sample:
    """The columns that a metric reads. A row missing in any of them is left out."""

    given_truth: Column | None = None
    given_pred: Column | None = None
    weight: Column | None = None
    missing: str = "drop"
    # In place of one prediction: a column of scores for each label.
    classes: tuple[tuple[Hashable, Column], ...] = ()
    features: tuple[Column, ...] = ()
    others: tuple[Column, ...] = ()
    # Rows outside this condition, such as noise, are neither scored nor missing.
    scope: Term = ALWAYS

    @property
    def truth(self) -> Column:
        if self.given_truth is None:
            raise MetricsError("this metric compares clusters with classes. Pass truth=.")
        return self.given_truth

    @property
    def pred(self) -> Column:
        if self.given_pred is None:
            raise MetricsError(
                "this needs one column of predictions. fm.class_scores(...) is for log_loss, "
                "brier, roc_auc, average_precision and top_k_accuracy, and with pos_label= for "
                "gini, ks and ece."
            )
        return self.given_pred

    def including(self, *columns: Column) -> Sample:
        return replace(self, others=(*self.others, *columns))

    @cached_property
    def columns(self) -> list[Column]:
        scores = (column for _, column in self.classes)
        given = (self.given_truth, self.given_pred, *scores, *self.features, *self.others)
        return [column for column in (*given, self.weight) if column is not None]

    @cached_property
    def complete(self) -> Term:
        return combine(operator.and_, [column.present for column in self.columns])

    @cached_property
    def counted(self) -> Term:
        return self.complete & self.scope

    @cached_property
    def used(self) -> Term:
        """The rows that count toward a score. One of zero weight is as good as absent."""
        return self.counted & (self.weight.number > 0) if self.weight else self.counted

    @cached_property
    def row_weight(self) -> Term:
        return self.weight.number if self.weight else ONE

    @cached_property
    def n(self) -> Term:
        return total(1, self.counted)

    @cached_property
    def n_missing(self) -> Term:
        return total(1, ~self.complete)

    @cached_property
    def total_weight(self) -> Term:
        return self.sum(1)

    def sum(self, value: Operand, rows: Term = ALWAYS) -> Term:
        """The weighted sum over the used rows that meet a condition."""
        return total(self.row_weight * value, self.used & rows)

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        checks = []
        if self.missing == "raise":
            message = 'has missing values (null or NaN). Fill them, or pass missing="drop".'
            checks += [Forbid(column, ~column.present, message, ONE) for column in self.columns]
        if self.weight:
            require_numbers(self.weight, "a weight")
            message = "holds a negative weight, such as {}. Clip it to 0, or filter such rows out."
            checks.append(Forbid(self.weight, (self.weight.number < 0) & self.complete, message))
            checks.append(finite(self.weight, self.complete, "a weight"))
        return tuple(checks)
