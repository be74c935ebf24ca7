"""Intervals and tests from the bootstrap's percentiles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frame_metrics._analysis.bootstrap import resampled_scores
from frame_metrics._analysis.disagreement import differing_rows
from frame_metrics._analysis.ends import Ends
from frame_metrics._arrays import Floats, Mask
from frame_metrics._catalog.metric import Metric
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import Rows
from frame_metrics._resampling.draws import Units
from frame_metrics._resampling.scores import (
    FEWEST_EFFECTIVE_UNITS,
    FEWEST_UNITS,
    Resampled,
    Resampler,
)
from frame_metrics._resampling.spread import Corrections, Spread
from frame_metrics._resampling.unseen import UnseenRows, can_make_up_rows
from frame_metrics._summaries.plan import Plan

# Most estimates lie one bias above the truth, and their resamples two. Those that are adjusted
# for chance have no bias of their own, so an interval spans both cases.
BIASES_OF_A_SCORE = 1.0, 2.0
# A difference also spans no move, or resamples in which two models tie would count against the tie.
BIASES_OF_A_DIFFERENCE = 0.0, 2.0
# The bias of a curve's peak grows as its variance to the power 2/3. Resamples have twice the
# variance about the true curve, so they show only a part of the bias.
BIASES_OF_A_PEAK = 1.0, 1 + 1 / (2 ** (2 / 3) - 1)


@dataclass(frozen=True)
class Percentiles:
    """The bootstrap, with the corrections that suit one metric."""

    unseen: UnseenRows | None = None
    # As in `Corrections`.
    biases: tuple[float, float] = BIASES_OF_A_SCORE
    is_error_size: bool = False
    size_of_noise: float | None = None
    # Whether all that counts of a prediction is which class it names, or if it names the true one.
    is_right_or_wrong: bool = False

    def of_score(self, unseen_effects: Floats) -> Corrections:
        fall = -unseen_effects.min(axis=(1, 2), initial=0)
        rise = unseen_effects.max(axis=(1, 2), initial=0)
        return Corrections(self.biases, fall, rise, self.is_error_size, self.size_of_noise)

    def of_difference(self, part: Resampled, model: int) -> Corrections:
        """The baseline is the first of the resampled plans, and `model` the place of the other."""
        effects, base_effects = part.unseen_effects[model], part.unseen_effects[0]
        fall, rise = _greatest_lead(base_effects, effects), _greatest_lead(effects, base_effects)
        if self.unseen and not self.is_right_or_wrong:
            # Two close models can be right and wrong on one row, but hardly score it far apart.
            apart = _unshared_variance(part.scores[model], part.scores[0])
            fall, rise = apart * fall, apart * rise
        return Corrections(BIASES_OF_A_DIFFERENCE, fall, rise)


@dataclass(frozen=True)
class Scored:
    """One metric of one model."""

    metric: Metric
    method: Percentiles
    plan: Plan
    value: Floats


def intervals(
    resampler: Resampler, rows: Rows, together: Sequence[Scored], level: float
) -> list[Ends]:
    """For metrics that read the same sample and have the same unseen rows."""
    held = rows.in_memory("the bootstrap")
    metrics, plans = [own.metric for own in together], [own.plan for own in together]
    units = resampler.units(held, plans[0].sample)
    unseen = together[0].method.unseen if can_make_up_rows([plans[0].sample]) else None
    ends = np.full((len(together), 2, rows.n_groups), np.nan)
    is_answered = np.zeros((len(together), rows.n_groups), np.bool_)
    for part in resampled_scores(resampler, held, units, metrics, plans, unseen):
        freedom = units.effective[part.groups] - 1
        for index, own in enumerate(together):
            corrections = own.method.of_score(part.unseen_effects[index])
            spread = Spread(own.value[part.groups], part.scores[index], freedom, corrections)
            ends[index][:, part.groups] = spread.interval(level)
            is_answered[index, part.groups] = spread.is_answered
    return [
        Ends(low, high, _reasons(resampler, units, "score", own.value, answered))
        for own, (low, high), answered in zip(together, ends, is_answered, strict=True)
    ]


def tests(
    resampler: Resampler, rows: Rows, baseline: Scored, models: Sequence[Scored], level: float
) -> list[tuple[Ends, Floats]]:
    """For each model: the ends of its difference from the baseline, and the p-value."""
    held = rows.in_memory("the bootstrap")
    plans = [own.plan for own in (baseline, *models)]
    units = resampler.units(held, baseline.plan.sample)
    unseen = baseline.method.unseen if can_make_up_rows([plan.sample for plan in plans]) else None
    if unseen and baseline.method.is_right_or_wrong:
        # A made-up disagreement allows for the real ones being few.
        freedom = [units.effective - 1] * len(models)
    else:
        freedom = [_freedom_of_differing(held, units, own, baseline) for own in models]
    differences = [own.value - baseline.value for own in models]
    found = np.full((len(models), 3, rows.n_groups), np.nan)
    is_answered = np.zeros((len(models), rows.n_groups), np.bool_)
    metrics = [baseline.metric] * len(plans)
    for part in resampled_scores(resampler, held, units, metrics, plans, unseen):
        base_scores, *scores = part.scores
        for index, difference in enumerate(differences):
            spread = Spread(
                difference[part.groups],
                scores[index] - base_scores,
                freedom[index][part.groups],
                baseline.method.of_difference(part, index + 1),
                baseline.value[part.groups],
            )
            low, high = spread.interval(level)
            found[index][:, part.groups] = low, high, spread.p_value(low < high)
            is_answered[index, part.groups] = spread.is_answered
    return [
        (Ends(low, high, _reasons(resampler, units, "difference", difference, answered)), p_value)
        for difference, (low, high, p_value), answered in zip(
            differences, found, is_answered, strict=True
        )
    ]


def _freedom_of_differing(
    rows: MemoryRows, units: Units, model: Scored, baseline: Scored
) -> Floats:
    """Degrees of freedom from the units on which two models differ."""
    differing = units.count_with(differing_rows(rows, model.plan.sample, baseline.plan.sample))
    # One degree goes to their mean, and one to their share of the units unless that is all of them.
    freedom = differing - 1 - (differing < units.count)
    return np.minimum(np.maximum(freedom, 1), units.effective - 1)


def _greatest_lead(effects: Floats, rival_effects: Floats) -> Floats:
    """The most that a model gains on a rival from one row, which each may predict its own way."""
    by_true_class = effects.max(axis=2) - rival_effects.min(axis=2)
    return by_true_class.max(axis=1, initial=0)


@np.errstate(all="ignore")
def _unshared_variance(scores: Floats, rival_scores: Floats) -> Floats:
    """For each group: 0 if two models' resamples move together, and 1 if independently."""
    is_answered = np.isfinite(scores - rival_scores)
    own, rival = (np.where(is_answered, found, 0.0) for found in (scores, rival_scores))
    for found in (own, rival):
        found -= is_answered * (found.sum(axis=1) / is_answered.sum(axis=1))[:, None]
    share = ((own - rival) ** 2).sum(axis=1) / (own**2 + rival**2).sum(axis=1)
    return np.minimum(np.nan_to_num(share), 1)


def _reasons(
    resampler: Resampler, units: Units, noun: str, estimate: Floats, is_answered: Mask
) -> dict[str, Mask]:
    unit = "clusters" if resampler.cluster else "rows"
    too_few = f"the bootstrap needs at least {FEWEST_UNITS} {unit} in a group."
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
        f"the {noun} is the same in nearly every resample.": is_answered,
    }
