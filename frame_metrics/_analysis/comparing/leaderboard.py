"""Models from best to worst, and which of them may truly be the best."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.comparing.paired_tests import paired_tests
from frame_metrics._analysis.comparing.pairing import Paired, Pairing
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.rounding import ROUNDING
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column

LEADERBOARD = TableKind(
    "leaderboard",
    "model rank n value [low high skill win_rate tied_with_best]",
    scores=["value"],
    rivals=["value"],
    shares=["skill", "win_rate"],
    estimate="value",
    on_request=["skill", "win_rate", "tied_with_best"],
)


class Leaderboard:
    def __init__(
        self,
        models: Models,
        metric: ChosenMetric,
        baseline: Hashable,
        ci: float | Bootstrap | None,
        pair_on: object,
    ) -> None:
        if metric.definition.direction == "none":
            raise MetricsError(
                f"{metric.name} has no better side, so it cannot rank models. Choose another "
                "metric, or give a custom one its direction=."
            )
        self._pairing = Pairing(models, [metric], pair_on, "leaderboard", is_tested=ci is not None)
        self._models, self._metric, self._baseline = models, metric, baseline
        self._losses = metric.definition.as_loss
        self._intervals = None if ci is None else ScoreIntervals(models, [metric], ci)

    def result(self) -> Any:
        return self._models.selection.table(self._compute)

    @np.errstate(all="ignore")
    def _compute(self, shown: Evaluation) -> pl.DataFrame:
        layout = self._pairing.layout(shown, self._intervals.columns if self._intervals else ())
        baseline = layout.place_of(self._baseline)
        paired = layout.all_together()
        is_thinned = layout.omissions.is_thinned
        # From here on, every array has a row for each model and a column for each group.
        values = np.where(paired.n > 0, np.array(paired.values), np.nan)
        losses, nothing = self._losses(values), np.full(values.shape, np.nan)
        low, high, is_tied = nothing, nothing, nothing
        if self._intervals:
            low, high = _ends(self._intervals, paired, "{}")
            is_tied = self._may_be_best(self._intervals, paired, losses).astype(np.float64)
        is_ranked = ~np.isnan(values) & ~is_thinned
        win_rates = self._win_rates(paired) if self._models.averaging else nothing
        columns = {
            "rank": np.where(is_ranked, 1 + _count_better(losses), np.nan),
            "n": np.broadcast_to(paired.n, values.shape),
            "value": values,
            "low": low,
            "high": high,
            "skill": np.where(is_thinned, np.nan, self._skill(losses, baseline)),
            "win_rate": np.where(is_thinned, np.nan, win_rates),
            "tied_with_best": np.where(is_ranked, is_tied, np.nan),
        }
        model, group = np.indices(values.shape).reshape(2, -1)
        names = pl.Series(layout.names or [""] * len(values), dtype=pl.String)
        table = pl.DataFrame({GROUP: layout.shown_as.gather(group), "model": names.gather(model)})
        table = table.hstack([as_column(name, cells.ravel()) for name, cells in columns.items()])
        table = table.cast({"rank": pl.Int64, "tied_with_best": pl.Boolean})
        table = table.sort(GROUP, "rank", nulls_last=True, maintain_order=True)
        return table if layout.names else table.clear()

    def _skill(self, losses: Floats, baseline: int) -> Floats:
        definition = self._metric.definition
        candidates = definition.range if definition.best is None else [definition.best]
        distances = losses - self._losses(np.array(candidates)).min()
        has_room = (distances[baseline] > 0) & (distances[baseline] < math.inf)
        return np.where(has_room, 1 - distances / distances[baseline], np.nan)

    def _win_rates(self, paired: Paired) -> Floats:
        units = paired.evaluation.rows("a win rate")
        counted = units.values(paired.bound[0].inputs.counted)
        scores = [units.floats(model.inputs.pred.number)[counted] for model in paired.bound]
        losses, group = self._losses(np.array(scores)), units.group_codes[counted]
        # A win counts 1 and a defeat −1, so that a tie lies halfway.
        leads = _count_better(-losses) - _count_better(losses)
        pairs = sum_by(group, None, units.n_groups) * (len(losses) - 1)
        return np.array([(1 + sum_by(group, lead, units.n_groups) / pairs) / 2 for lead in leads])

    def _may_be_best(self, intervals: ScoreIntervals, paired: Paired, losses: Floats) -> Mask:
        """The models that the leader is not shown to beat.

        The truly best one is left out only if one of its rivals seems to beat it. So each test is
        one-sided, and has its share of the chance of an error.
        """
        count, chance = len(losses), 1 - intervals.level
        leader = np.argmin(np.nan_to_num(losses, nan=math.inf, posinf=math.inf), axis=0)
        if (target := self._metric.definition.best) is not None:
            return self._may_be_nearest(target, *_ends(intervals, paired, None, 1 - chance / count))
        is_beaten = np.isposinf(losses) & np.isfinite(losses).any(axis=0)
        method = intervals.method(self._metric, paired.bound)
        for best in map(int, np.unique(leader)):
            others = [model for model in range(count) if model != best]
            tests = paired_tests(paired, best, others, method, intervals)
            for model, test in zip(others, tests, strict=True):
                is_beaten[model] |= (leader == best) & (test.p_value / 2 < chance / (count - 1))
        return ~is_beaten

    def _may_be_nearest(self, target: float, low: Floats, high: Floats) -> Mask:
        """Biases of 1 and −1 differ but are equally good, so no paired test can rank them."""
        least = self._losses(np.clip(target, low, high))
        most = np.maximum(self._losses(low), self._losses(high))
        return ~(least > np.fmin.reduce(most, axis=0))


def _ends(
    intervals: ScoreIntervals, paired: Paired, subject: str | None, level: float | None = None
) -> tuple[Floats, Floats]:
    bound, values = [[model] for model in paired.bound], [[value] for value in paired.values]
    ends = np.array(intervals(paired.evaluation, bound, values, subject, level))[:, 0]
    return ends[:, 0], ends[:, 1]


def _count_better(losses: Floats) -> Ints:
    """For each loss, how many of its column are less by more than rounding."""
    order = np.argsort(losses, axis=0)
    rising = np.take_along_axis(losses, order, axis=0)
    is_worse = ~np.isclose(rising[:-1], rising[1:], rtol=ROUNDING, atol=0)
    places = np.zeros(losses.shape, np.int64)
    places[1:] = is_worse * np.arange(1, len(losses))[:, None]
    counts = np.empty_like(places)
    # Equal losses all take the place of the first of them.
    np.put_along_axis(counts, order, np.maximum.accumulate(places), axis=0)
    return counts
