"""Intervals and tests from sums where those keep their level, and from the bootstrap elsewhere.

Spark and DuckDB have no rows to resample, so there the other groups get no interval.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from frame_metrics._analysis.intervals import percentiles
from frame_metrics._analysis.intervals.derived import Derived, common_truths
from frame_metrics._analysis.intervals.marks import counts_of_marks
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._analysis.intervals.resampler import Resampler
from frame_metrics._analysis.intervals.unit_sums import UnitSums
from frame_metrics._analysis.intervals.units import FEWEST_UNITS
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.products import products_of
from frame_metrics._core.terms import ONE, Term, total
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.intervals import Resample
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.influence import sums_behind, weight_sums
from frame_metrics._evaluation.regrouped import some_groups

# More sums than this take longer than the bootstrap.
MOST_PRODUCTS = 100

# Takes an evaluation of some groups, their numbers, and the places of the scores to resample.
Resampling: TypeAlias = Callable[[Evaluation, Ints, Sequence[int]], list[Ends]]


@dataclass(frozen=True)
class FromSums:
    resampler: Resampler
    # Whether the caller asked for the bootstrap, with `fm.Bootstrap`.
    is_forced: bool
    # Whether the rows stay in Spark or DuckDB. The units of `per=` do not.
    is_remote: bool

    def schedule(self, evaluation: Evaluation, metric: BoundMetric, method: Resample) -> None:
        """Put the sums of a score's interval on the next pass."""
        if (sums := self._sums_behind(metric)) is not None:
            inputs, products = metric.plan.inputs, () if self.is_forced else products_of(sums)
            evaluation.schedule(product.sum for product in products)
            evaluation.schedule((total(ONE, inputs.used), *weight_sums(inputs)))
            evaluation.schedule(common_truths(metric, method))
            evaluation.schedule(counts_of_marks(inputs, method))

    def intervals(
        self, evaluation: Evaluation, together: Sequence[Scored], level: float | Floats
    ) -> list[Ends]:
        """For metrics that read the same inputs and have the same unseen rows."""
        levels = np.broadcast_to(level, evaluation.n_groups)

        def resampled(part: Evaluation, groups: Ints, places: Sequence[int]) -> list[Ends]:
            some = [together[place].in_groups(groups) for place in places]
            return percentiles.intervals(self.resampler, part, some, levels[groups])

        derived = self._derived(evaluation, together)
        if not self.is_forced or len(derived) < len(together):
            return self._completed(evaluation, len(together), derived, levels, resampled)
        units = UnitSums.of([*derived.values()], self.resampler.columns)
        found = percentiles.intervals(self.resampler, units.evaluation, units.scored, levels)
        return [
            one.unless_rough(*one.widened(found[at], units.variance(at), levels))
            for at, one in derived.items()
        ]

    def tests(
        self, evaluation: Evaluation, baseline: Scored, models: Sequence[Scored], level: float
    ) -> list[Ends]:
        """For each model: the interval of its difference from the baseline, with its p-value."""

        def resampled(part: Evaluation, groups: Ints, places: Sequence[int]) -> list[Ends]:
            some = [models[place].in_groups(groups) for place in places]
            return percentiles.tests(self.resampler, part, baseline.in_groups(groups), some, level)

        derived = self._derived(evaluation, [*models, baseline])
        base = derived.pop(len(models), None)
        gaps = {place: one.minus(base) for place, one in derived.items()} if base else {}
        if not self.is_forced or not base or len(gaps) < len(models):
            return self._completed(evaluation, len(models), gaps, level, resampled)
        units = UnitSums.of([*derived.values(), base], self.resampler.columns)
        *others, against = units.scored
        found = percentiles.tests(self.resampler, units.evaluation, against, others, level)
        return [
            gap.unless_rough(*gap.widened(found[at], units.variance(at, -1), level))
            for at, gap in gaps.items()
        ]

    def _sums_behind(self, metric: BoundMetric) -> tuple[Term, ...] | None:
        if self.is_remote:
            return sums_behind(metric.plan, may_rank=True)
        sums = None if self.is_forced else sums_behind(metric.plan, may_rank=False)
        return None if sums is None or len(products_of(sums)) > MOST_PRODUCTS else sums

    def _derived(self, evaluation: Evaluation, scores: Sequence[Scored]) -> dict[int, Derived]:
        """By place, for the scores whose influence follows from their formula."""
        truths = {
            place: common_truths(scored.metric, scored.method)
            for place, scored in enumerate(scores)
            if self._sums_behind(scored.metric) is not None
        }
        evaluation.schedule(count for counts in truths.values() for count in counts)
        for at in truths:
            evaluation.schedule(counts_of_marks(scores[at].inputs, scores[at].method))
        return {at: Derived.of(evaluation, scores[at], counts) for at, counts in truths.items()}

    def _completed(
        self,
        evaluation: Evaluation,
        count: int,
        derived: dict[int, Derived],
        level: float | Floats,
        resampled: Resampling,
    ) -> list[Ends]:
        """The ends of so many scores: the derived ones that hold, and elsewhere the bootstrap's."""
        found, every_group = {}, np.arange(evaluation.n_groups)
        if others := [place for place in range(count) if place not in derived]:
            found = dict(zip(others, resampled(evaluation, every_group, others), strict=True))
        for one in derived.values():
            one.influence.schedule(evaluation)
        for place, one in derived.items():
            ends = one.ends(level, is_remote=self.is_remote)
            found[place] = ends if self.is_remote else replace(ends, withheld={})
        left = {place: _left(one, found[place]) for place, one in derived.items()}
        if not self.is_remote and (places := [place for place in left if left[place].any()]):
            groups = np.flatnonzero(np.any([left[place] for place in places], axis=0))
            is_all = len(groups) == evaluation.n_groups
            part = evaluation if is_all else some_groups(evaluation, groups)
            for place, ends in zip(places, resampled(part, groups, places), strict=True):
                found[place] = found[place].filled(groups, ends)
        return [found[place] for place in range(count)]


def _left(derived: Derived, ends: Ends) -> Mask:
    """The groups for the bootstrap. It refuses tiny ones, but a warning may need its reason."""
    n, is_open = derived.evaluation.group_values(derived.scored.inputs.n), np.isnan(ends.low)
    return is_open & ~np.isnan(derived.scored.value) & (n >= (1 if is_open.all() else FEWEST_UNITS))
