"""What `ci=` means for a call's metrics: the method of each, and the intervals of their scores."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from frame_metrics._analysis.intervals.bootstrap import Bootstrap, as_bootstrap, policy_of
from frame_metrics._analysis.intervals.from_sums import FromSums
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._analysis.intervals.resampler import Resampler
from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.ends import Ends, warn_if_all_withheld
from frame_metrics._declaration.intervals import ClosedForm, Resample
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._tables.copies import WITH_CLUSTERS, refuse_copies
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import Bounds


class ScoreIntervals:
    def __init__(
        self, models: Models, metrics: Sequence[ChosenMetric], ci: float | Bootstrap
    ) -> None:
        self._metrics = metrics
        self._policies = {metric: _policy_in(models, metric) for metric in metrics}
        bootstrap = as_bootstrap(ci)
        self.level = bootstrap.level
        self.resampler = Resampler(models.selection, bootstrap, len(models.inputs))
        self.columns = self.resampler.columns
        is_remote = models.selection.is_remote and models.averaging is None
        # Spark and DuckDB have no rows to resample.
        self._forces_bootstrap = bool(self.columns) if is_remote else isinstance(ci, Bootstrap)
        self.from_sums = FromSums(self.resampler, self._forces_bootstrap, is_remote)
        self._copies = refuse_copies(models, WITH_CLUSTERS, self.columns)

    def corrected(self, n_intervals: int) -> ScoreIntervals:
        """At the level at which so many intervals hold at once, by Bonferroni's rule."""
        strict = copy.copy(self)
        strict.level = 1 - (1 - self.level) / n_intervals
        strict._policies = {
            metric: policy if isinstance(policy, Resample) else policy.for_far_tails()
            for metric, policy in self._policies.items()
        }
        return strict

    def method(self, metric: ChosenMetric, models: Sequence[BoundMetric]) -> Resample | ClosedForm:
        """The metric's formula, if it has one that holds for these models, or the bootstrap."""
        policy = self._policies[metric]
        if isinstance(policy, Resample):
            return policy
        is_plain = not self._forces_bootstrap and models[0].inputs.weight is None
        return policy if is_plain and all(map(policy.applies, models)) else policy.otherwise

    def schedule(self, evaluation: Evaluation, bound: Sequence[Sequence[BoundMetric]]) -> None:
        """Put the sums that the intervals need on the pass that computes the scores."""
        for of_model in bound:
            for chosen, metric in zip(self._metrics, of_model, strict=True):
                if isinstance(method := self.method(chosen, [metric]), Resample):
                    self.from_sums.schedule(evaluation, metric, method)

    def __call__(
        self,
        evaluation: Evaluation,
        bound: Sequence[Sequence[BoundMetric]],
        values: Sequence[Sequence[Floats]],
        subject: str | None,
        level: float | None = None,
    ) -> list[list[Bounds]]:
        """By model and metric. `subject` words a metric's name for a warning, if one is wanted."""
        if self._copies and evaluation.of_groups:
            self._copies.require_apart(evaluation)
        models = list(zip(bound, values, strict=True))
        level = level or self.level
        ends = [self._of_model(evaluation, self._metrics, *model, level) for model in models]
        if subject:
            for index, metric in enumerate(self._metrics):
                answered = [
                    _has_answer(evaluation, metrics[index], scores[index])
                    for metrics, scores in models
                ]
                of_metric = [of_model[index] for of_model in ends]
                warn_if_all_withheld(subject.format(metric.name), of_metric, answered)
        return [list(map(_within_range, self._metrics, of_model)) for of_model in ends]

    def of_score(
        self, evaluation: Evaluation, metric: ChosenMetric, bound: BoundMetric, value: Floats
    ) -> Ends:
        """For one metric of one model. Both ends are the score where it has no spread."""
        (ends,) = self._of_model(evaluation, [metric], [bound], [value], self.level)
        ends = ends.or_exact(value)
        low, high = np.clip([ends.low, ends.high], *metric.range)
        return Ends(low, high, ends.withheld)

    def _of_model(
        self,
        evaluation: Evaluation,
        metrics: Sequence[ChosenMetric],
        bound: Sequence[BoundMetric],
        values: Sequence[Floats],
        level: float,
    ) -> list[Ends]:
        found: dict[BoundMetric, Ends] = {}
        to_resample: dict[object, list[Scored]] = defaultdict(list)
        for chosen, metric, value in zip(metrics, bound, values, strict=True):
            method = self.method(chosen, [metric])
            if isinstance(method, Resample):
                scored = Scored(metric, method, value)
                to_resample[scored.inputs, scored.unseen].append(scored)
            else:
                found[metric] = method.interval(evaluation, metric, value, level)
        for together in to_resample.values():
            ends = self.from_sums.intervals(evaluation, together, level)
            found.update(zip((scored.metric for scored in together), ends, strict=True))
        return [found[metric] for metric in bound]


def _policy_in(models: Models, metric: ChosenMetric) -> Resample | ClosedForm:
    if models.averaging:
        from frame_metrics._tables.averaging import policy_over_units

        return policy_over_units(metric.definition).within(metric.range)
    return policy_of(metric)


def _has_answer(evaluation: Evaluation, metric: BoundMetric, values: Floats) -> Mask:
    return ~np.isnan(values) & (evaluation.group_values(metric.plan.inputs.n) > 0)


def _within_range(metric: ChosenMetric, ends: Ends) -> Bounds:
    low, high = (np.clip(end, *metric.range) for end in (ends.low, ends.high))
    return np.where(low < high, low, np.nan), np.where(low < high, high, np.nan)
