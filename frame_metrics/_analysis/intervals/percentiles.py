"""Intervals and tests from the bootstrap's percentiles."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from frame_metrics._analysis.intervals import blocks
from frame_metrics._analysis.intervals.flags import unseen_flags
from frame_metrics._analysis.intervals.marks import (
    RIGHT_AND_WRONG,
    ROUNDING_OF_A_MEAN,
    are_right_or_wrong,
)
from frame_metrics._analysis.intervals.rare_events import event_sizes, size_of_reversal
from frame_metrics._analysis.intervals.resampler import Resampled, Resampler, each_in_turn
from frame_metrics._analysis.intervals.spread import DOWN, UP, Sides, Spread
from frame_metrics._analysis.intervals.units import FEWEST_EFFECTIVE_UNITS, FEWEST_UNITS, Units
from frame_metrics._analysis.intervals.work import require_feasible
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.terms import ONE, total
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.ends import NO_SPREAD, Ends, part_by_part
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.unseen import UnseenRows, can_make_up_rows, has_one_class_a_row
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.disagreement import differing_rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._evaluation.plan import Plan, is_one_pass, of_each_row
from frame_metrics._evaluation.regrouped import RegroupedEvaluation

# As `Resample.biases`, but from 0: otherwise resamples with a tie would count against that tie.
BIASES_OF_A_DIFFERENCE = 0.0, 2.0


@dataclass(frozen=True)
class Scored:
    """One metric of one model, with its value in each group."""

    metric: BoundMetric
    method: Resample
    value: Floats

    @property
    def inputs(self) -> Inputs:
        return self.metric.plan.inputs

    @property
    def unseen(self) -> UnseenRows | None:
        return self.method.unseen(self.metric.options) if self.method.unseen else None

    @property
    def size_of_noise(self) -> float | None:
        return self.method.size_of_noise(self.metric.options) if self.method.size_of_noise else None

    @property
    def is_average(self) -> bool:
        """Whether the score of many rows lies among those of their parts, or nearly so."""
        return self.method.is_error_size or is_one_pass(self.metric.plan.value)

    def in_groups(self, groups: Ints) -> Scored:
        return replace(self, value=self.value[groups])

    def limits(self, part: Resampled, has_flags: bool) -> Sides:
        """The metric's range. A mean has none, but its values may share a sign, or be flags."""
        limits = np.outer(self.method.range, np.ones(len(part.groups)))
        value = self.metric.plan.value
        if np.isinf(self.method.range).all() and is_one_pass(value):
            alone = of_each_row(part.rows, value)
            slack = ROUNDING_OF_A_MEAN if has_flags and self.method.marks else 0
            sides = alone < -slack, alone > 0, alone > 1 + slack
            below, above, above_one = map(part.has_row, sides)
            limits[0, above & ~below] = 0
            limits[1, above & ~below & ~above_one & has_flags] = 1
            limits[1, below & ~above] = 0
        return limits


def intervals(
    resampler: Resampler, evaluation: Evaluation, together: Sequence[Scored], level: float | Floats
) -> list[Ends]:
    """For metrics that read the same inputs and have the same unseen rows.

    The level is one for all groups, or one for each.
    """
    unseen = _unseen_rows(evaluation, together[:1])
    ways = {resampler.draws_steps(evaluation, scored.metric.plan, unseen) for scored in together}
    if len(ways) > 1 or (resampler.fits_blocks and len(together) > 1):
        # Each is resampled alone, so that no interval depends on what else was asked for.
        return [intervals(resampler, evaluation, [scored], level)[0] for scored in together]
    levels = np.broadcast_to(level, evaluation.n_groups)
    compute = partial(_intervals, resampler, together, unseen, levels)
    return _on_units(resampler, evaluation, together[0], unseen, resampler.n_models, compute)


def tests(
    resampler: Resampler,
    evaluation: Evaluation,
    baseline: Scored,
    models: Sequence[Scored],
    level: float,
) -> list[Ends]:
    """For each model: the interval of its difference from the baseline, with its p-value."""
    if resampler.fits_blocks and len(models) > 1:
        # Each difference is correlated over a different span of time, and needs blocks to suit it.
        return [tests(resampler, evaluation, baseline, [model], level)[0] for model in models]
    everyone = [baseline, *models]
    unseen = _unseen_rows(evaluation, everyone)
    if unseen and baseline.method.marks:
        everyone[0] = replace(baseline, method=replace(baseline.method, is_right_or_wrong=True))
    elif unseen and not baseline.unseen:
        # Under a root, as in rmse, the first event moves a difference far more than later ones do.
        unseen = replace(unseen, copies=1)
    compute = partial(_tests, resampler, everyone, unseen, level)
    return _on_units(resampler, evaluation, baseline, unseen, len(everyone), compute)


def _on_units(
    resampler: Resampler,
    evaluation: Evaluation,
    first: Scored,
    unseen: UnseenRows | None,
    n_models: int,
    compute: Callable[[Rows, Units, Ints], list[Ends]],
) -> list[Ends]:
    """Run `compute` on rows, their units and the numbers of their groups.

    Windows that overlap much are merged from their resampled steps where that is possible.
    Otherwise their rows are written out, a few windows at a time.
    """
    inputs, by_steps = first.inputs, resampler.draws_steps(evaluation, first.metric.plan, unseen)
    require_feasible(evaluation, inputs, resampler.resamples, n_models, by_steps=by_steps)
    if by_steps:
        assert isinstance(evaluation, RegroupedEvaluation)
        rows = evaluation.finest.rows("the bootstrap")
        units = Units.of(rows, inputs, ()).in_windows(evaluation.regrouping)
        return compute(rows, units, np.arange(evaluation.n_groups))

    def of_part(part: Evaluation, groups: Ints) -> list[Ends]:
        rows = resampler.rows(part)
        return compute(rows, resampler.units(rows, inputs), groups)

    return part_by_part(evaluation, of_part)


def _unseen_rows(evaluation: Evaluation, models: Sequence[Scored]) -> UnseenRows | None:
    all_inputs = [model.inputs for model in models]
    if not can_make_up_rows(all_inputs):
        return None
    declared = models[0].unseen
    if models[0].method.marks:
        are_flags = all(are_right_or_wrong(evaluation, one.inputs, one.method) for one in models)
        return RIGHT_AND_WRONG if are_flags else None
    if all_inputs[0].given(TRUTH) is None:
        return declared
    if not has_one_class_a_row(all_inputs[0]):
        return declared if declared and declared.of_tags else None
    return declared or unseen_flags(evaluation.finest, all_inputs)


def _intervals(
    resampler: Resampler,
    together: Sequence[Scored],
    unseen: UnseenRows | None,
    levels: Floats,
    rows: Rows,
    units: Units,
    groups: Ints,
) -> list[Ends]:
    metrics = [scored.metric for scored in together]
    units, widening = resampler.fitted(rows, units, [_plan_of(metrics[0])])
    room = _room(resampler, rows, units, together[:1], together[0].value[groups])
    ends = np.full((len(together), 2, len(groups)), np.nan)
    is_answered = np.zeros((len(together), len(groups)), np.bool_)
    for part in _resampled(resampler, rows, units, metrics, unseen):
        batch, freedom = part.groups, units.effective[part.groups] - 1
        for index, scored in enumerate(together):
            estimate, scores = scored.value[groups[batch]], part.scores[index]
            effects, limits = part.unseen_effects[index], scored.limits(part, bool(unseen))
            sizes = of_rows = _greatest(effects)
            # Among single rows, the made-up rows that a metric declares cover every event.
            is_declared = scored.unseen is not None and not resampler.columns
            is_complete = part.clumps.any(axis=(1, 2)) & is_declared
            if not is_complete.all():
                of_clumps = _greatest(effects * part.clumps)
                seen = event_sizes(estimate, scores, limits, freedom + 1, sizes, of_clumps)
                sizes = np.where(is_complete, sizes, seen)
            spread = Spread(
                estimate,
                scores,
                freedom,
                widening[batch],
                room[:, batch],
                of_rows,
                sizes,
                scored.method.biases,
                is_average=scored.is_average,
                is_error_size=scored.method.is_error_size,
                size_of_noise=scored.size_of_noise,
            )
            ends[index][:, batch] = np.clip(spread.interval(levels[groups[batch]]), *limits)
            is_answered[index, batch] = spread.is_answered
    return [
        Ends(low, high, _reasons(resampler, units, "score", scored.value[groups], answered))
        for scored, (low, high), answered in zip(together, ends, is_answered, strict=True)
    ]


def _tests(
    resampler: Resampler,
    everyone: Sequence[Scored],
    unseen: UnseenRows | None,
    level: float,
    rows: Rows,
    units: Units,
    groups: Ints,
) -> list[Ends]:
    baseline, *models = everyone
    metrics, base = [model.metric for model in everyone], baseline.value[groups]
    units, widening = resampler.fitted(rows, units, [*map(_plan_of, metrics[:2])])
    if unseen and baseline.method.is_right_or_wrong:
        # The made-up rows already widen the interval where the models seldom disagree.
        freedom = [units.effective - 1] * len(models)
    else:
        freedom = [_freedom_of_differing(rows, units, model, baseline) for model in models]
    differences = [model.value[groups] - base for model in models]
    room = _room(resampler, rows, units, everyone[:2], differences[0])
    found = np.full((len(models), 3, len(groups)), np.nan)
    is_answered = np.zeros((len(models), len(groups)), np.bool_)
    for part in _resampled(resampler, rows, units, metrics, unseen):
        batch = part.groups
        for index, difference in enumerate(differences):
            of_rows = _unseen_leads(baseline.method, part, index + 1)
            sizes = np.fmax(
                of_rows,
                size_of_reversal(difference[batch], baseline.method.range, units.effective[batch]),
            )
            spread = Spread(
                difference[batch],
                part.scores[index + 1] - part.scores[0],
                freedom[index][batch],
                widening[batch],
                room[:, batch],
                of_rows,
                sizes,
                BIASES_OF_A_DIFFERENCE,
                is_average=baseline.is_average,
                baseline=base[batch],
            )
            low, high = spread.interval(level)
            found[index][:, batch] = low, high, spread.p_value(low < high)
            is_answered[index, batch] = spread.is_answered
    return [
        Ends(low, high, _reasons(resampler, units, "difference", difference, answered), p_value)
        for difference, (low, high, p_value), answered in zip(
            differences, found, is_answered, strict=True
        )
    ]


def _plan_of(metric: BoundMetric) -> Plan:
    """The plan to resample, in which a count is a share of the rows."""
    plan, n_used = metric.plan, total(ONE, metric.plan.inputs.used)
    return replace(plan, value=plan.value / n_used) if metric.is_count else plan


def _room(
    resampler: Resampler, rows: Rows, units: Units, models: Sequence[Scored], estimate: Floats
) -> Sides:
    """How far fitted blocks let an interval reach: that of one model, or of two's difference."""
    room = np.full((2, len(estimate)), np.inf)
    if not resampler.fits_blocks:
        return room
    first, plans = models[0], [_plan_of(model.metric) for model in models]
    sizes = np.bincount(units.group, minlength=len(estimate))
    for batch, alone in each_in_turn(rows, units, plans, alone=True):
        scores = alone * sizes[batch, None] if first.metric.is_count else alone
        room[:, batch] = blocks.room(estimate[batch], scores, first.method.is_error_size)
    return room


def _resampled(
    resampler: Resampler,
    rows: Rows,
    units: Units,
    metrics: Sequence[BoundMetric],
    unseen: UnseenRows | None,
) -> Iterator[Resampled]:
    """Resamples differ in size, so each one's counts are scaled to the group's number of rows."""
    plans = [_plan_of(metric) for metric in metrics]
    sizes = units.count if units.windows else np.bincount(units.group, minlength=rows.n_groups)
    for part in resampler.scores(rows, units, plans, unseen):
        for metric, scores, effects in zip(metrics, part.scores, part.unseen_effects, strict=True):
            if metric.is_count:
                scores *= sizes[part.groups, None]
                effects *= sizes[part.groups, None, None]
        yield part


def _greatest(effects: Floats) -> Sides:
    """The most that any of each group's made-up rows lowers its score, and raises it."""
    return np.array([(side * effects).max(axis=(1, 2), initial=0) for side in (DOWN, UP)])


def _unseen_leads(method: Resample, part: Resampled, model: int) -> Sides:
    """The baseline is the first of the resampled plans, and `model` the place of the other."""
    effects, base_effects = part.unseen_effects[model], part.unseen_effects[0]
    leads = np.array([_greatest_lead(base_effects, effects), _greatest_lead(effects, base_effects)])
    if method.is_right_or_wrong or not leads.any():
        return leads
    # Two close models can be right and wrong on one row, but hardly score it far apart.
    apart = _unshared_variance(part.scores[model], part.scores[0])
    # Even a row that each scores as usual tells them apart, if one's scores are the higher.
    return np.fmax(apart * leads, _greatest(effects - base_effects))


def _freedom_of_differing(rows: Rows, units: Units, model: Scored, baseline: Scored) -> Floats:
    """Degrees of freedom from the units on which two models differ."""
    differing = units.count_with(differing_rows(rows, model.inputs, baseline.inputs))
    # One degree goes to their mean, and one to their share of the units unless that is all of them.
    freedom = differing - 1 - (differing < units.count)
    return np.minimum(np.maximum(freedom, 1), units.effective - 1)


def _greatest_lead(effects: Floats, rival_effects: Floats) -> Floats:
    """The most that a model gains on a rival from one row, on which the two may disagree."""
    by_true_class = effects.max(axis=2) - rival_effects.min(axis=2)
    return by_true_class.max(axis=1, initial=0)


@np.errstate(all="ignore")
def _unshared_variance(scores: Floats, rival_scores: Floats) -> Floats:
    """For each group: 0 if two models' resamples move together, and 1 if independently."""
    is_answered = np.isfinite(scores - rival_scores)
    first, rival = (np.where(is_answered, found, 0.0) for found in (scores, rival_scores))
    for found in (first, rival):
        found -= is_answered * (found.sum(axis=1) / is_answered.sum(axis=1))[:, None]
    share = ((first - rival) ** 2).sum(axis=1) / (first**2 + rival**2).sum(axis=1)
    return np.minimum(np.nan_to_num(share), 1)


def _reasons(
    resampler: Resampler, units: Units, noun: str, estimate: Floats, is_answered: Mask
) -> dict[str, Mask]:
    unit = resampler.noun
    too_few = f"the bootstrap needs at least {FEWEST_UNITS} {unit} in a group."
    if resampler.fits_blocks:
        too_few += " That takes as many distinct times."
    elif resampler.block is not None:
        fewest_times = (FEWEST_UNITS - 1) * resampler.block + 1
        too_few += f" With block={resampler.block}, that takes {fewest_times:,} distinct times."
    too_uneven = (
        f"a few {unit} hold most of the weight, so that all amount to fewer than "
        f"{FEWEST_EFFECTIVE_UNITS} equal ones."
    )
    too_rare = (
        f"the {noun} rests on so few {unit}, such as those of a rare class, that many resamples "
        "have no answer."
    )
    return {
        f"the {noun} is infinite.": np.isinf(estimate),
        too_few: units.count < FEWEST_UNITS,
        too_uneven: units.effective < FEWEST_EFFECTIVE_UNITS,
        too_rare: ~is_answered,
        NO_SPREAD: is_answered,
    }
