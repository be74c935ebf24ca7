"""The scores by period, to see what else moved with a change: another metric, or another group."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.arrays import Mask
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._report import importance
from frame_metrics._report.answer import Answer
from frame_metrics._report.sections.movements import Movement
from frame_metrics._report.subject import Subject

# Sizes are in steps, each the least change that matters. Another score follows a change if it moves
# half as far, or by this many steps, which is a factor of about 1.5.
ENOUGH_STEPS = 4
DOUBLING_STEPS = math.log(2, importance.LEAST_FACTOR_OF_CHANGE)
# This metric cancels what the spread of the truth does to the errors, and so shows a loss of skill.
SKILL, NO_SKILL = "r2", 0.1
# As in `diagnose`, the gain of an rmse is a share of the squared error.
POWERS = {"rmse": 2}
# A group may be so small that one or two rare events make a period's score.
LEAST_PERIODS_OF_A_GROUP = 3


@dataclass(frozen=True)
class PeriodScores:
    subject: Subject
    metrics: Sequence[MetricSpec]
    # The loss of which a gain is a share.
    loss: MetricFacts
    # Any key of groups, and then that of the periods.
    keys: Sequence[object]

    def is_followed_by(self, metric: MetricSpec, movement: Movement) -> bool:
        """Whether another error moves along. One that has no answer does not speak against it."""
        if metric == SKILL and movement.size >= DOUBLING_STEPS:
            inside, _ = self._sides(movement, movement.group)
            # Skill that is gone cannot fall any further, however the errors grow.
            if (self._scores.numbers(SKILL)[inside] < NO_SKILL).mean() > 0.5:
                return True
        least = min(max(movement.size / 2, 1), ENOUGH_STEPS)
        return not self._move(movement, facts_of(metric), movement.group) < least

    def is_lasting(self, movement: Movement) -> bool:
        """Whether a group's change has several periods, and shows in most of them."""
        inside, _ = self._sides(movement, movement.group)
        move = self._move(movement, movement.metric, movement.group)
        least = min(movement.size / 2, ENOUGH_STEPS)
        return bool(inside.sum() >= LEAST_PERIODS_OF_A_GROUP and move >= least)

    def is_widespread(self, movement: Movement) -> bool:
        """Whether most groups move along."""
        least = movement.size / 2 if movement.group else min(movement.size / 2, ENOUGH_STEPS)
        groups = dict.fromkeys(self._groups)
        moves = np.array([self._move(movement, movement.metric, group) for group in groups])
        return bool((moves >= least).sum() > (moves < least).sum())

    @np.errstate(all="ignore")
    def gain(self, movement: Movement) -> float:
        """The share of the model's loss that would go if it were always as at the other times."""
        scores = self._scores.numbers(self.loss.name)
        losses = np.array([importance.shortfall(self.loss, score) for score in scores])
        losses **= POWERS.get(self.loss.name, 1)
        sizes = self._scores.sizes * np.isfinite(losses) * self._is_of(movement.model, None)
        totals, (_, rest) = sizes * np.nan_to_num(losses), self._sides(movement, movement.group)
        ours = self._is_of(movement.model, movement.group)
        saved = totals[ours].sum() - sizes[ours].sum() * totals[rest].sum() / sizes[rest].sum()
        return max(float(np.nan_to_num(saved / totals.sum())), 0)

    def _move(self, movement: Movement, metric: MetricFacts, group: str | None) -> float:
        """By how many steps a typical period's score moves the same way, at the same times."""
        scores = self._scores.numbers(metric.name)
        sides = [scores[side & ~np.isnan(scores)] for side in self._sides(movement, group)]
        if not all(map(len, sides)):
            return math.nan
        return movement.along(metric, *(float(np.median(side)) for side in sides))

    def _sides(self, movement: Movement, group: str | None) -> tuple[Mask, Mask]:
        """The rows that make up the movement's `value`, and those of its `rest`."""
        times = self._scores.values(self._scores.table.columns[len(self.keys) - 1])
        is_dated = np.array([time is not None for time in times])
        ours = self._is_of(movement.model, group) & is_dated
        if movement.kind == "trend":
            places = np.cumsum(ours)
            fifth = max(round(ours.sum() / 5), 1)
            return ours & (places > ours.sum() - fifth), ours & (places <= fifth)
        inside = movement.covers(times)
        return ours & inside, ours & ~inside

    def _is_of(self, model: str, group: str | None) -> Mask:
        is_model: Mask = np.array(self._scores.models(model)) == model
        return is_model & (np.array(self._groups) == group) if group else is_model

    @cached_property
    def _groups(self) -> list[str]:
        return self._scores.slices

    @cached_property
    def _scores(self) -> Answer:
        return self.subject.scores(self.metrics, by=list(self.keys))
