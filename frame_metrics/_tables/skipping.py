"""Rows whose truth is known, but which go unscored for want of a prediction or a scale.

A model that skips the hard rows looks better than it is. A score table shows that in `n_missing`.
A float and a comparison have no such column, so they warn.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import warn
from frame_metrics._core.terms import ALWAYS, Term, combine, ratio, total
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs
from frame_metrics._evaluation.plan import Plan


def loses_over_a_tenth(whole: Floats | float, kept: Floats | float) -> Mask:
    return np.asarray(10 * (whole - kept) > whole)


def known_truths(metric: BoundMetric) -> Term:
    """The rows that every model should predict."""
    shared = metric.inputs.without(PREDICTION)
    return replace(shared, others=(), may_be_null=metric.plan.inputs.may_be_null).used


def with_known_truth(noun: str, inputs: Inputs) -> str:
    """How a warning calls the rows or units that every model should predict."""
    return f"{noun} whose truth is known" if inputs.given(TRUTH) else noun


def all_present(columns: Iterable[Column]) -> Term:
    return combine(operator.and_, [column.present for column in columns] or [ALWAYS])


def percent(part: float, whole: float) -> str:
    """Only the whole is 100%."""
    return f"{min(part / whole, 0.99) if part < whole else 1:.0%}"


@dataclass(frozen=True)
class Skipping:
    """The warning of a result that has no `n_missing`."""

    name: str
    metric: BoundMetric
    # The rows that are meant to have a prediction.
    among: Term = ALWAYS

    @property
    def conditions(self) -> tuple[Term, Term]:
        """Of the skipped rows, and of all with a known truth."""
        known = known_truths(self.metric) & self.among
        return known & ~all_present(self._columns), known

    @property
    def counts(self) -> tuple[Term, ...]:
        """Of the rows that meet the `conditions`, and of those that are scored."""
        return tuple(total(1, rows) for rows in (*self.conditions, self.metric.plan.inputs.used))

    @property
    def plan_of_units(self) -> Plan:
        """It scores a unit 1 if all its rows are skipped, and otherwise 0."""
        skipped, known, _ = self.counts
        return Plan(Inputs(()), ratio(skipped, known).floor())

    @property
    def plan_of_perfect_labels(self) -> Plan | None:
        """The metric of a model that predicts the truth, if it is one that scores decisions.

        Where that has an answer and the real model has none, the model is the cause.
        """
        metric, inputs = self.metric, self.metric.inputs
        # With at=, the truth may be what leaves a unit without a threshold, and so without a score.
        is_plain_decision = "at" in metric.options and metric.options["at"] is None
        if not is_plain_decision or (truth := inputs.given(TRUTH)) is None:
            return None
        options = {**metric.options, "threshold": None}
        inputs = inputs.having(PREDICTION, truth).including(*self._columns)
        plan = replace(metric, inputs=inputs, options=options).plan
        return replace(plan, checks=())

    def warn_of_answers(self, unanswered: float, answerable: float) -> None:
        """No warning is needed if no unit has a score, since the result is then null."""
        if unanswered < answerable and loses_over_a_tenth(answerable, answerable - unanswered):
            warn(
                f"{self.name} leaves out {unanswered:,.0f} of {answerable:,.0f} units whose truth "
                f"is known ({percent(unanswered, answerable)}), since the predictions in "
                f"{self._columns[0]} give it no answer there. A model that has no score in hard "
                "units looks better than it is. Use a metric that scores every unit, or leave out "
                "per= to pool the rows."
            )

    def warn_of_rows(self, pooled: Evaluation) -> bool:
        """Returns whether it warned."""
        inputs = self.metric.plan.inputs
        n, n_missing = (pooled.group_values(count)[0] for count in (inputs.n, inputs.n_missing))
        if not loses_over_a_tenth(n + n_missing, n):
            return False
        (skipped,), (known,), (scored,) = pooled.in_one_pass(self.counts)
        return self.warn(skipped, known, "rows", scored)

    def warn(self, skipped: float, known: float, noun: str, scored: float = 0) -> bool:
        """A lacking scale needs no warning if no row is `scored`, since the result is then null."""
        needs, unscored = self.metric.plan.also_needs, known - skipped - scored
        if loses_over_a_tenth(known, known - skipped):
            first, *others = self._columns
            lost = skipped
            cause = (
                f"predictions in {first}{' or those given with it' if others else ''}. A model "
                "that skips hard rows looks better than it is. Fill in a fallback prediction"
            )
        elif needs and scored and loses_over_a_tenth(known, known - unscored):
            lost, cause = unscored, f"{needs}. Supply what is lacking"
        else:
            return False
        noun = with_known_truth(noun, self.metric.inputs)
        warn(
            f"{self.name} leaves out {lost:,.0f} of {known:,.0f} {noun} "
            f"({percent(lost, known)}), for want of {cause}, or filter those rows out."
        )
        return True

    @property
    def _columns(self) -> list[Column]:
        """Where a null prediction is a value, as for an item not retrieved, it skips nothing."""
        columns = self.metric.inputs.columns_in(PREDICTION)
        return [column for column in columns if column not in self.metric.plan.inputs.may_be_null]
