"""Rankings and quantile bins in many resamples at once, from rows that are sorted only once."""

from __future__ import annotations

from functools import partial
from typing import cast

import numpy as np

from frame_metrics._core.arrays import Array, Floats
from frame_metrics._core.terms import least
from frame_metrics._engines.ranked.steps import Steps
from frame_metrics._engines.resampled.engine import ResampledEngine
from frame_metrics._engines.resampled.steps import SortedRuns, sorted_runs
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.scores.calibration import Calibration, CalibrationOf
from frame_metrics._families.scores.class_rankings import ClassRankings, ClassRankingsOf
from frame_metrics._families.scores.kernels.resampled import CONCORDANT, GAP, PRECISION_SUM, rank
from frame_metrics._families.scores.ranking import Ranking, RankingOf
from frame_metrics._families.scores.totals import PRECISIONS, WIDEST_GAP, area, totals_of
from frame_metrics._kernels.choice import KernelJob

RESAMPLED_RANKING = KernelJob("resampled ranking", compile_seconds=2.0)
# What the kernel saves on one row in one resample.
SECONDS_A_DRAW = 6e-9


class _RankingOnDemand:
    """A `Ranking` that computes a total only when it is read, since each takes a walk over rows."""

    def __init__(self, engine: ResampledEngine, rows: SortedRuns, max_fpr: float | None) -> None:
        self._engine, self._rows, self._max_fpr = engine, rows, max_fpr
        self._walks: dict[int, Floats] = {}

    @property
    def concordant(self) -> Floats:
        return self._walk(CONCORDANT)[0]

    @property
    def precision_sum(self) -> Floats:
        return self._walk(PRECISION_SUM)[0]

    @property
    def gap(self) -> Floats:
        return self._walk(GAP)[0]

    @property
    def positives(self) -> Floats:
        return self._any_walk()[1]

    @property
    def negatives(self) -> Floats:
        return self._any_walk()[2]

    def _walk(self, kind: int) -> Floats:
        if kind not in self._walks:
            engine, rows = self._engine, self._rows
            copies = len(rows.scores) / engine.original.length
            if self._max_fpr is None and engine.repays(RESAMPLED_RANKING, SECONDS_A_DRAW * copies):
                columns = rows.scores, rows.weights, rows.positive
                self._walks[kind] = engine.run(rank, rows.runs, 5, *columns, kind)
            else:
                self._walks[kind] = np.hstack(rows.on_steps(engine, partial(self._totals, kind)))
        return self._walks[kind]

    def _totals(self, kind: int, steps: Steps, groups: slice) -> Floats:
        total = {CONCORDANT: area(self._max_fpr), PRECISION_SUM: PRECISIONS, GAP: WIDEST_GAP}[kind]
        return np.vstack([totals_of(steps, [total]), steps.positives, steps.negatives])

    def _any_walk(self) -> Floats:
        """Every walk also counts the two classes."""
        return self._walk(next(iter(self._walks), CONCORDANT))


@implements(RankingOf, ResampledEngine)
def ranking(request: RankingOf, evaluation: Evaluation, engine: ResampledEngine) -> Ranking:
    rows = sorted_runs(request, request.scored, engine)
    return cast(Ranking, _RankingOnDemand(engine, rows, request.max_fpr))


@implements(ClassRankingsOf, ResampledEngine, when=lambda request: request.average == "micro")
def stacked_ranking(
    request: ClassRankingsOf, evaluation: Evaluation, engine: ResampledEngine
) -> ClassRankings:
    rows = sorted_runs(request, request.stacked, engine)
    stacked = cast(Ranking, _RankingOnDemand(engine, rows, request.max_fpr))
    return ClassRankings([stacked], [np.ones(engine.n_groups)])


@implements(
    CalibrationOf,
    ResampledEngine,
    when=lambda request: request.strategy == "quantile" and not request.further,
)
def quantile_bins(
    request: CalibrationOf, evaluation: Evaluation, engine: ResampledEngine
) -> Calibration:
    inputs, one_row = request.inputs, np.ones(engine.n_groups)
    if inputs.weight:
        one_row = np.fmin(evaluation.group_values(least(inputs.row_weight, inputs.used)), 1)

    def binned(steps: Steps, groups: slice) -> list[Array]:
        group, *others = request.bins_of(steps, one_row[groups])
        return [group + groups.start, *others]

    scored = RankingOf(inputs, request.positive, request.score).scored
    parts = sorted_runs(request, scored, engine).on_steps(engine, binned)
    group, bins, weight, predicted, observed = map(np.concatenate, zip(*parts, strict=True))
    # No metric reads the number of rows in a bin.
    n = np.full(len(group), np.nan)
    return Calibration(engine.n_groups, group, bins, n, weight, predicted, observed, further=())
