"""Intervals and tests from sums, in the groups whose data show that those keep their level.

The other groups get the bootstrap. Spark and DuckDB have no rows to resample, so there they get no
interval.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._analysis.intervals import percentiles
from frame_metrics._analysis.intervals.moments import Moments
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._analysis.intervals.rare_events import MANY_EVENTS
from frame_metrics._analysis.intervals.resampler import Resampler
from frame_metrics._analysis.intervals.unit_sums import UnitSums
from frame_metrics._analysis.intervals.units import FEWEST_UNITS
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.products import products_of
from frame_metrics._core.terms import ONE, Term, matches, total
from frame_metrics._core.weights import effective_size
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.unseen import has_one_class_a_row
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.influence import Influence, influence_of, sums_behind, weight_sums
from frame_metrics._evaluation.regrouped import some_groups

# `python -m benchmarks.coverage` shows what these limits do. Uneven weights count as fewer rows.
FEWEST_ROWS = 100
MOST_SKEWNESS = 0.15
# In standard errors.
MOST_BIAS = 0.2
# More sums than this take longer than the bootstrap.
MOST_PRODUCTS = 100

IN_MEMORY = "Make the call on a sample in memory, where the bootstrap serves such groups."
TOO_FEW = (
    f"Spark and DuckDB need at least {FEWEST_ROWS} rows of like weight in a group. {IN_MEMORY}"
)
TOO_ROUGH = (
    "it rests on too few rows for Spark and DuckDB, such as those of a rare class, those with huge "
    f"errors or those on which two models differ. {IN_MEMORY}"
)

# Takes an evaluation of some groups, their numbers, and the places of the scores to resample.
Fallback = Callable[[Evaluation, Ints, Sequence[int]], list[Ends]]


@dataclass(frozen=True)
class FromSums:
    resampler: Resampler
    # Whether the caller asked for the bootstrap, with `fm.Bootstrap`.
    is_forced: bool
    # Whether the rows stay in Spark or DuckDB. The units of `per=` do not.
    is_remote: bool
    # Whether the rows are units, each with a score and no truth.
    is_of_units: bool

    def schedule(self, evaluation: Evaluation, metric: BoundMetric, method: Resample) -> None:
        """Put the sums of an interval on the first pass."""
        if (sums := self._sums_behind(metric)) is not None:
            inputs = metric.plan.inputs
            products = () if self.resampler.columns else products_of(sums)
            evaluation.schedule(product.sum for product in products)
            evaluation.schedule((total(ONE, inputs.used), *weight_sums(inputs)))
            evaluation.schedule(self._common_truths(metric, method))

    def intervals(
        self, evaluation: Evaluation, together: Sequence[Scored], level: float | Floats
    ) -> list[Ends]:
        """For metrics that read the same inputs and have the same unseen rows."""
        levels = np.broadcast_to(level, evaluation.n_groups)

        def resampled(part: Evaluation, groups: Ints, places: Sequence[int]) -> list[Ends]:
            some = [together[place].in_groups(groups) for place in places]
            return percentiles.intervals(self.resampler, part, some, levels[groups])

        influences = self._influences(evaluation, together)
        if self.resampler.columns and influences and len(influences) == len(together):
            units = UnitSums.of(
                evaluation, together, [*influences.values()], self.resampler.columns
            )
            found = percentiles.intervals(self.resampler, units.evaluation, units.scored, levels)
            variances = (units.variance(place) for place in influences)
            cases = zip(together, found, influences.values(), variances, strict=True)
            return [self._unless_rough(evaluation, *case) for case in cases]
        derived = {
            place: self._ends(evaluation, together[place], together[place].value, influence, levels)
            for place, influence in influences.items()
        }
        return self._completed(evaluation, together, derived, resampled)

    @np.errstate(invalid="ignore")
    def tests(
        self, evaluation: Evaluation, baseline: Scored, models: Sequence[Scored], level: float
    ) -> list[Ends]:
        """For each model: the interval of its difference from the baseline, with its p-value."""

        def resampled(part: Evaluation, groups: Ints, places: Sequence[int]) -> list[Ends]:
            some = [models[place].in_groups(groups) for place in places]
            return percentiles.tests(self.resampler, part, baseline.in_groups(groups), some, level)

        of_baseline = self._influences(evaluation, [baseline]).get(0)
        influences = self._influences(evaluation, models) if of_baseline else {}
        gaps = {place: one.minus(of_baseline) for place, one in influences.items() if of_baseline}
        if not baseline.method.is_right_or_wrong:
            # Two close models can be right and wrong on one row, but hardly score it far apart.
            gaps = {place: replace(gap, step=0 * gap.step) for place, gap in gaps.items()}
        if self.resampler.columns and of_baseline and len(influences) == len(models):
            every = [*influences.values(), of_baseline]
            units = UnitSums.of(evaluation, [*models, baseline], every, self.resampler.columns)
            *others, against = units.scored
            found = percentiles.tests(self.resampler, units.evaluation, against, others, level)
            variances = (units.variance(place, minus=-1) for place in gaps)
            cases = zip(models, found, gaps.values(), variances, strict=True)
            return [self._unless_rough(evaluation, *case) for case in cases]
        for gap in gaps.values():
            gap.schedule(evaluation)
        differences = [replace(model, value=model.value - baseline.value) for model in models]
        derived = {
            place: self._ends(evaluation, models[place], differences[place].value, gap, level)
            for place, gap in gaps.items()
        }
        return self._completed(evaluation, differences, derived, resampled)

    def _sums_behind(self, metric: BoundMetric) -> tuple[Term, ...] | None:
        if self.is_remote:
            return sums_behind(metric.plan, may_rank=True)
        sums = None if self.is_forced else sums_behind(metric.plan, may_rank=False)
        return None if sums is None or len(products_of(sums)) > MOST_PRODUCTS else sums

    def _influences(self, evaluation: Evaluation, some: Sequence[Scored]) -> dict[int, Influence]:
        """By place, for the scores that have one."""
        places = [p for p, one in enumerate(some) if self._sums_behind(one.metric) is not None]
        for place in places:
            evaluation.schedule(self._common_truths(some[place].metric, some[place].method))
        return {place: influence_of(evaluation, some[place].metric.plan) for place in places}

    @np.errstate(all="ignore")
    def _ends(
        self,
        evaluation: Evaluation,
        scored: Scored,
        estimate: Floats,
        influence: Influence,
        level: float | Floats,
    ) -> Ends:
        """NaN in the groups where they cannot be trusted."""
        weight, squares, _ = evaluation.in_one_pass(weight_sums(scored.inputs))
        is_few = ~(effective_size(weight, squares) >= FEWEST_ROWS - 1e-6)
        moments = Moments.of(evaluation, influence, scored.inputs)
        variance = np.where(np.abs(moments.skewness) <= MOST_SKEWNESS, moments.variance, np.nan)
        ends = Ends(*moments.interval(estimate, level), p_value=moments.p_value(estimate))
        return self._unless_rough(
            evaluation, scored, ends.without(is_few, TOO_FEW), influence, variance
        )

    @np.errstate(all="ignore")
    def _unless_rough(
        self,
        evaluation: Evaluation,
        scored: Scored,
        ends: Ends,
        influence: Influence,
        variance: Floats,
    ) -> Ends:
        """A normal curve does not fit a score that a few rows could move, seen or not."""
        is_smooth = np.isfinite(variance) & (variance >= MANY_EVENTS * influence.step**2)
        is_smooth &= np.abs(influence.bias) <= MOST_BIAS * np.sqrt(variance)
        n_used = evaluation.group_values(total(ONE, scored.inputs.used))
        for count in evaluation.in_one_pass(self._common_truths(scored.metric, scored.method)):
            is_smooth &= n_used - count >= MANY_EVENTS
        return ends.without(~is_smooth, TOO_ROUGH)

    def _common_truths(self, metric: BoundMetric, method: Resample) -> list[Term]:
        """Counts of the truths that nearly all rows may have, as among loans that seldom default.

        The other rows then decide the score, and a sample without them shows no sign of that.
        """
        inputs = metric.plan.inputs
        if self.is_of_units or method.is_right_or_wrong or not has_one_class_a_row(inputs):
            return []
        truth, label = inputs.truth, method.unseen and method.unseen(metric.options).pos_label
        if label is not None:
            classes = [matches(truth.alias, label), ~matches(truth.alias, label)]
        else:
            classes = [truth.number.eq(flag) for flag in (0, 1) if truth.kind == "numbers"]
        return [total(ONE, inputs.used & rows) for rows in classes]

    def _completed(
        self,
        evaluation: Evaluation,
        scores: Sequence[Scored],
        derived: dict[int, Ends],
        resampled: Fallback,
    ) -> list[Ends]:
        """Each score's ends: the `derived` ones at its place, and elsewhere the bootstrap's."""
        found, every_group = dict(derived), np.arange(evaluation.n_groups)
        if others := [place for place in range(len(scores)) if place not in derived]:
            found |= zip(others, resampled(evaluation, every_group, others), strict=True)
        left = {place: _left(evaluation, scores[place], ends) for place, ends in derived.items()}
        places = [place for place, is_left in left.items() if is_left.any()]
        if places and not self.is_remote:
            groups = np.flatnonzero(np.any([left[place] for place in places], axis=0))
            part = (
                evaluation if len(groups) == len(every_group) else some_groups(evaluation, groups)
            )
            for place, ends in zip(places, resampled(part, groups, places), strict=True):
                found[place] = derived[place].filled(groups, ends)
        elif not self.is_remote:
            found |= {place: replace(ends, withheld={}) for place, ends in derived.items()}
        return [found[place] for place in range(len(scores))]


def _left(evaluation: Evaluation, scored: Scored, derived: Ends) -> Mask:
    """The groups for the bootstrap. It refuses tiny ones, but a warning may need its reason."""
    n, is_open = evaluation.group_values(scored.inputs.n), np.isnan(derived.low)
    return is_open & ~np.isnan(scored.value) & (n >= (1 if is_open.all() else FEWEST_UNITS))
