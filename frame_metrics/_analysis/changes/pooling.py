"""Scores of any grouping of the sums that one reading of the rows gave."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._engines.factorize import combine_codes
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.arrangement import codes_of
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._evaluation.regrouped import merged_groups
from frame_metrics._tables.averaging import Averaging, UnitScore


class Pooled(NamedTuple):
    """One metric of one model, in each group."""

    value: Floats
    # How many rows it has, or with `per=` units, and what they weigh.
    size: Floats
    weight: Floats

    def of_group(self, group: int, shape: tuple[int, ...]) -> Pooled:
        """One row, where the groups make a grid of this shape."""
        return Pooled(*(numbers.reshape(shape)[group] for numbers in self))


class Pooling:
    def __init__(
        self, groups: Evaluation, averaging: Averaging | None, plans: Sequence[Plan]
    ) -> None:
        """This reads the rows, and checks them."""
        self._averaging, self.finest = averaging, groups.finest
        if averaging:
            averaging.schedule(groups, plans)
            if self.finest.engine.is_remote:
                groups.run_pending()
            self.finest = self.finest.split_by(tuple(key.alias for key in averaging.keys))
        for plan in plans:
            plan.schedule(self.finest)
            self.finest.schedule([plan.inputs.total_weight])

    def scores(self, plans: Sequence[Plan], codes: Ints, n_groups: int) -> list[Pooled]:
        """`codes` has a group for each of the finest ones, or -1 to leave it out."""
        # A regrouping must hold every row, so those that are left out make one more group.
        codes, size = np.where(codes < 0, n_groups, codes), n_groups + int((codes < 0).any())
        if self._averaging:
            evaluation, plans = self._units(self._averaging, plans, codes, size)
        else:
            evaluation = merged_groups(self.finest, codes, size)
        found = []
        for plan, values in zip(plans, run_plans(evaluation, plans), strict=True):
            sizes = evaluation.in_one_pass([plan.inputs.n, plan.inputs.total_weight])
            found.append(Pooled(*(numbers[:n_groups] for numbers in (values, *sizes))))
        return found

    def _units(
        self, averaging: Averaging, plans: Sequence[Plan], codes: Ints, n_groups: int
    ) -> tuple[Evaluation, list[Plan]]:
        """The scores of each group's units as its rows, and the plans that average them."""
        units = codes_of(self.finest.key_table, [key.alias for key in averaging.keys])
        pairs, (group, _) = combine_codes([(codes, n_groups), (units, units.max(initial=0) + 1)])
        columns = averaging.scores(
            merged_groups(self.finest, pairs, len(group)), self.finest, plans
        )
        averages = [averaging.averaged(UnitScore.numbered(n)).plan for n in range(len(plans))]
        return Evaluation.of_rows(Rows.grouped(columns, group, n_groups), Checking.NONE), averages
