"""A score's interval from its influence, and the groups in which that cannot be trusted.

`python -m benchmarks.coverage` shows what the limits here do.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._analysis.intervals.flags import zeros_are_amounts
from frame_metrics._analysis.intervals.marks import are_right_or_wrong
from frame_metrics._analysis.intervals.moments import MOST_SKEWNESS, ScoreMoments
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._analysis.intervals.rare_events import MANY_EVENTS
from frame_metrics._analysis.intervals.spread import with_growing_spread
from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import ONE, Term, matches, total
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.ends import NO_SPREAD, Ends
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.unseen import has_one_class_a_row
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.influence import Influence, influence_of, telling_weight

# Under this many rows, the bootstrap gives the better interval. Uneven weights count as fewer.
FEWEST_ROWS = 100
# Where there is no bootstrap, a wider interval is better than none.
FEWEST_REMOTE_ROWS = 30
# In standard errors.
MOST_BIAS = 0.2
# About that of a probability of 0.3 for the true class: 0.49 in a Brier score, and 1.2 in log loss.
LOSS_OF_A_WRONG_ROW = 0.5

_WAY_OUT = "Make the call in memory, where the bootstrap serves such groups."
TOO_FEW = f"in Spark and DuckDB, a group needs {FEWEST_REMOTE_ROWS} rows of like weight. {_WAY_OUT}"
RARE_CLASS = f"in Spark and DuckDB, a group needs {MANY_EVENTS} rows of each class. {_WAY_OUT}"
BIASED = f"in Spark and DuckDB, it is too biased by classes that have few rows. {_WAY_OUT}"
INFINITE = "it is infinite."


@dataclass(frozen=True)
class Derived:
    """A score, or its difference from a baseline, with each row's influence on it."""

    evaluation: Evaluation
    scored: Scored
    influence: Influence
    common_truths: list[Term]
    # Whether it is a mean of marks that are all 0 or 1.
    is_share: bool
    is_difference: bool = False

    @classmethod
    def of(cls, evaluation: Evaluation, scored: Scored, common_truths: list[Term]) -> Derived:
        influence = influence_of(evaluation, scored.metric.plan)
        is_share = are_right_or_wrong(evaluation, scored.inputs, scored.method)
        if common_truths and not scored.method.unseen:
            finest, n_used = evaluation.finest, total(ONE, scored.inputs.used)
            zeros, rows = (count.sum() for count in finest.in_one_pass([common_truths[0], n_used]))
            if zeros == rows > 0 and zeros_are_amounts(finest, [scored.inputs]):
                common_truths = []
        return cls(evaluation, scored, influence, common_truths, is_share)

    @np.errstate(invalid="ignore")
    def minus(self, baseline: Derived) -> Derived:
        scored = replace(self.scored, value=self.scored.value - baseline.scored.value)
        influence = self.influence.minus(baseline.influence)
        is_share = self.is_share and baseline.is_share
        return replace(
            self, scored=scored, influence=influence, is_share=is_share, is_difference=True
        )

    @np.errstate(all="ignore")
    def ends(self, level: float | Floats, *, is_remote: bool) -> Ends:
        """For independent rows. They are NaN where they cannot be trusted."""
        inputs = self.scored.inputs
        moments = ScoreMoments.of(self.evaluation, self.influence, inputs, may_reread=is_remote)
        ends, variance = self._of_moments(moments, level), moments.variance
        if is_remote:
            ends, variance = self.widened(ends, variance, level)
        else:
            is_mild = np.abs(moments.skewness) <= MOST_SKEWNESS
            variance = np.where(is_mild & (variance >= self._least_variance), variance, np.nan)
        # Rounded, since equal weights of 0.1 may amount to a little less than their rows.
        is_few = ~(moments.size.round(6) >= (FEWEST_REMOTE_ROWS if is_remote else FEWEST_ROWS))
        return self.unless_rough(ends.without(is_few, TOO_FEW), variance)

    @np.errstate(all="ignore")
    def widened(self, ends: Ends, variance: Floats, level: float | Floats) -> tuple[Ends, Floats]:
        """Where few rows vary and there is no bootstrap, take the variance that many would give."""
        least, size = self._least_variance, np.full(len(variance), float(MANY_EVENTS))
        # The spread of equal marks may be lost in rounding, which leaves it NaN.
        is_coarse = ~(variance >= least) if self.is_share else variance < least
        for is_withheld in ends.withheld.values():
            is_coarse &= ~is_withheld
        wide = self._of_moments(ScoreMoments(least, 0 * least, size), level)
        chosen = replace(
            ends,
            low=np.where(is_coarse, wide.low, ends.low),
            high=np.where(is_coarse, wide.high, ends.high),
            p_value=np.where(is_coarse, wide.p_value, ends.p_value),
        )
        return chosen, np.where(is_coarse, least, variance)

    @np.errstate(all="ignore")
    def unless_rough(self, ends: Ends, variance: Floats) -> Ends:
        """No smooth curve fits a score that a few rows could move, be they seen or unseen."""
        value, sums = self.scored.value, [total(ONE, self.scored.inputs.used), *self.common_truths]
        n_used, *counts = self.evaluation.in_one_pass(sums)
        is_rare = np.zeros(len(value), np.bool_)
        for count in counts:
            is_rare |= n_used - count < MANY_EVENTS
        is_biased = np.abs(self.influence.bias) > MOST_BIAS * np.sqrt(variance)
        ends = ends.without(np.isinf(value), INFINITE).without(is_rare, RARE_CLASS)
        # Made-up rows give a share an interval even where no cluster differs from the others.
        is_spread = variance >= 0 if self.is_share else variance > 0
        ends = ends.without(~(np.isfinite(variance) & is_spread), NO_SPREAD)
        ends = ends.without(is_biased, BIASED)
        never_differ = self.is_difference & (value == 0) & (variance == 0) & ~is_rare
        return replace(ends, p_value=np.where(never_differ, 1.0, ends.p_value))

    @property
    def _least_variance(self) -> Floats:
        """That of so many rows that each move the score by a whole step."""
        method, step = self.scored.method, self.influence.step
        if self.is_share:
            evaluation, inputs = self.evaluation, self.scored.inputs
            step = telling_weight(evaluation, inputs) / evaluation.group_values(inputs.total_weight)
            return MANY_EVENTS * step**2
        if self.is_difference and not method.is_right_or_wrong:
            # Two close models can be right and wrong on one row, but hardly score it far apart.
            return 0 * step
        is_loss = method.unseen or method.is_error_size or method.range == (-np.inf, 1)
        if is_loss and not method.is_right_or_wrong:
            step = np.maximum(step, self._step_of_a_wrong_row)
        return MANY_EVENTS * step**2

    @property
    def _step_of_a_wrong_row(self) -> Floats:
        """Where the truth is a class, a strong model's few misses decide its loss. 0 elsewhere."""
        evaluation, inputs = self.evaluation, self.scored.inputs
        n_used, *counts = evaluation.in_one_pass([total(ONE, inputs.used), *self.common_truths])
        slope = np.max([np.abs(slope.by_group) for slope in self.influence.slopes], axis=0)
        step = LOSS_OF_A_WRONG_ROW * telling_weight(evaluation, inputs) * slope
        return step if self.scored.method.unseen else np.where(sum(counts) == n_used, step, 0)

    def _of_moments(self, moments: ScoreMoments, level: float | Floats) -> Ends:
        value = self.scored.value
        low, high = moments.interval(value, level, is_difference=self.is_difference)
        if self.is_difference:
            return Ends(low, high, {}, moments.p_value(value))
        if self.is_share:
            return Ends(np.clip(low, 0, 1), np.clip(high, 0, 1))
        return Ends(*self._with_unseen_errors(low, high))

    def _with_unseen_errors(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """For a size of errors, or 1 minus such a size, as R² is."""
        value, method = self.scored.value, self.scored.method
        if method.is_error_size:
            return low, value + with_growing_spread(high - value, value)
        if method.range == (-np.inf, 1):
            return value - with_growing_spread(value - low, 1 - value), high
        return low, high


def common_truths(metric: BoundMetric, method: Resample) -> list[Term]:
    """Counts of the truths that nearly all rows may have, as among loans that seldom default.

    The other rows then decide the score, and a sample without them shows no sign of that.
    """
    inputs = metric.plan.inputs
    if method.is_right_or_wrong or not has_one_class_a_row(inputs):
        return []
    truth, label = inputs.truth, method.unseen and method.unseen(metric.options).pos_label
    if label is not None:
        classes = [matches(truth.alias, label), ~matches(truth.alias, label)]
    else:
        classes = [truth.number.eq(flag) for flag in (0, 1) if truth.kind == "numbers"]
    return [total(ONE, inputs.used & rows) for rows in classes]
