"""How sure an AUC is: DeLong's interval, the test of two models, and the test of a slice."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.settings import require_draws
from frame_metrics._declaration import wilson
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.ends import NO_SPREAD, Ends, part_by_part
from frame_metrics._declaration.intervals import ClosedFormWithTest
from frame_metrics._declaration.slices import RankedRows, SliceTest, averaged_over_classes
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.scores.placements import ClassVariance, ClassVariancesOf, PlacedRowsOf
from frame_metrics._families.scores.planners import binary_ranking, max_fpr_of, scores_every_class
from frame_metrics._families.scores.ranking import RankingOf

# With fewer rows, a class's variance is too uncertain for a test.
FEWEST_IN_A_CLASS = 5
# With this many misplaced rows in the smaller class, DeLong's and Newcombe's variances count alike.
ROWS_OF_PRIOR = 5
MOST_ITERATIONS = 50
# A row is ranked again in each window that it lies in. That costs as much as this many draws.
DRAWS_AN_INTERVAL, DRAWS_A_TEST = 1_000, 4_000


@dataclass(frozen=True, kw_only=True)
class DeLong(ClosedFormWithTest):
    # How far the metric moves when the AUC moves by 1. The metric must be 1 for an AUC of 1.
    slope: float

    def applies(self, metric: BoundMetric) -> bool:
        return not scores_every_class(metric) and max_fpr_of(metric) is None

    def interval(
        self, evaluation: Evaluation, metric: BoundMetric, value: Floats, level: float | Floats
    ) -> Ends:
        _require_feasible(evaluation, metric, DRAWS_AN_INTERVAL)
        levels = np.broadcast_to(level, len(value))
        (ends,) = part_by_part(
            evaluation,
            lambda part, groups: [self._ends(part, metric, value[groups], levels[groups])],
        )
        return ends

    def test(
        self,
        evaluation: Evaluation,
        model: BoundMetric,
        baseline: BoundMetric,
        difference: Floats,
        level: float,
    ) -> Ends:
        _require_feasible(evaluation, model, DRAWS_A_TEST)
        return part_by_part(
            evaluation,
            lambda part, groups: [self._test(part, model, baseline, difference[groups], level)],
        )[0]

    @np.errstate(all="ignore")
    def _ends(
        self, evaluation: Evaluation, metric: BoundMetric, value: Floats, level: Floats
    ) -> Ends:
        """A score interval, like Wilson's: all the true AUCs that could have given the one seen.

        Newcombe's formula says how the variance changes with the AUC, and DeLong's estimate scales
        it. That estimate rests on the misplaced rows, so with few of them the formula is hardly
        scaled at all.
        """
        slope = self.slope
        auc = np.clip((value + (slope - 1)) / slope, 0, 1)
        positives, negatives = evaluation.summary(ClassVariancesOf(_ranking(metric)))
        sizes = positives.count, negatives.count
        by_formula = auc * (1 - auc) / _equivalent_trials(auc, *sizes)
        observed_scale = (positives.variance + negatives.variance) / by_formula
        misplaced = (np.minimum(*sizes) - 1) * np.minimum(auc, 1 - auc)
        trust = misplaced / (misplaced + ROWS_OF_PRIOR)
        blended_scale = 1 + trust * (observed_scale - 1)
        # Few rows tend to understate a variance, so one above the formula's is taken in full.
        scale = np.where(misplaced > 0, np.maximum(blended_scale, observed_scale), 1)
        low = _lower_end(auc, scale, sizes, level)
        high = 1 - _lower_end(1 - auc, scale, sizes, level)
        return Ends(slope * low - (slope - 1), slope * high - (slope - 1))

    @np.errstate(all="ignore")
    def _test(
        self,
        evaluation: Evaluation,
        model: BoundMetric,
        baseline: BoundMetric,
        difference: Floats,
        level: float,
    ) -> Ends:
        """By Student's t, with Welch's degrees of freedom."""
        from scipy.special import stdtr, stdtrit

        *classes, differing = _variances_of_difference(
            evaluation, _ranking(model), _ranking(baseline)
        )
        variance = classes[0].variance + classes[1].variance
        is_few = np.minimum(classes[0].count, classes[1].count) < FEWEST_IN_A_CLASS
        # Equal placements give a variance of mere rounding, far below that from one pair of rows.
        is_constant = variance < 1e-28
        error = np.where(is_few | is_constant, np.nan, self.slope * np.sqrt(variance))

        by_welch = variance**2 / sum(side.variance**2 / (side.count - 1) for side in classes)
        freedom = np.minimum(by_welch, np.maximum(differing - 1, 1))

        reach = stdtrit(freedom, (1 + level) / 2) * error
        p_value = 2 * stdtr(freedom, -np.abs(difference) / error)
        p_value[is_constant & ~is_few & (difference == 0)] = 1
        too_few = f"DeLong's test needs at least {FEWEST_IN_A_CLASS} rows of each class in a group."
        withheld = {too_few: is_few, NO_SPREAD: is_constant}
        return Ends(difference - reach, difference + reach, withheld, p_value)


class ByAuc(SliceTest):
    def require_testable(self, metric: BoundMetric, shown_as: str) -> None:
        if scores_every_class(metric):
            raise averaged_over_classes(shown_as, instead="accuracy or log_loss")
        if max_fpr_of(metric) is not None:
            raise MetricsError(
                f"no slice can be tested by {shown_as} with max_fpr. Search by the whole area."
            )

    def evidence(self, metric: BoundMetric, rows: Rows) -> RankedRows:
        scored = _ranking(metric).scored(rows)
        return RankedRows(scored.positive, scored.scores, scored.weights)


def _variances_of_difference(
    evaluation: Evaluation, model: RankingOf, baseline: RankingOf
) -> tuple[ClassVariance, ClassVariance, Floats]:
    """For the positives and the negatives, and then how many rows the two score differently."""
    placed, inputs = [PlacedRowsOf(model), PlacedRowsOf(baseline)], model.inputs
    both, sums = evaluation.summary(placed[0]).summary(placed[1]), []
    for (rows, ours), (_, theirs) in zip(placed[0].by_class, placed[1].by_class, strict=True):
        sums += [inputs.sum((ours - theirs) ** power, rows) for power in range(3)]
    *found, differing = both.in_one_pass([*sums, inputs.sum(1, ~model.score.eq(baseline.score))])
    positives, negatives = found[:3], found[3:]
    return (
        ClassVariance.of_sums(*positives, others=negatives[0]),
        ClassVariance.of_sums(*negatives, others=positives[0]),
        differing,
    )


def _require_feasible(evaluation: Evaluation, metric: BoundMetric, draws_a_row: int) -> None:
    n = metric.plan.inputs.n
    rows, frame_rows = (groups.group_values(n).sum() for groups in (evaluation, evaluation.finest))
    work = f"DeLong's variance of {rows:,.0f} rows, in all windows together,"
    require_draws(draws_a_row * (rows - frame_rows), work, "Take longer steps or shorter windows.")


def _equivalent_trials(auc: Floats, positives: Floats, negatives: Floats) -> Floats:
    """The number of trials with which a proportion has Newcombe's variance of an AUC."""
    mean_size = (positives + negatives) / 2
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return positives * negatives / (1 + (mean_size - 1) * shape)


def _lower_end(auc: Floats, scale: Floats, sizes: tuple[Floats, Floats], level: Floats) -> Floats:
    """Wilson's lower end. The number of trials depends a little on that end, so iterate."""
    end, deviate = auc, wilson.deviate_for(level)
    for _ in range(MOST_ITERATIONS):
        previous, end = end, wilson.lower_end(auc, _equivalent_trials(end, *sizes) / scale, deviate)
        if not (np.abs(end - previous) > 1e-14).any():
            break
    return end


def _ranking(metric: BoundMetric) -> RankingOf:
    return binary_ranking(metric)[0]
