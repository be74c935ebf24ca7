"""A quantile in many resamples at once."""

from __future__ import annotations

from frame_metrics._core.arrays import Floats
from frame_metrics._engines.resampled.engine import ResampledEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.regression.kernels import split_resamples
from frame_metrics._families.regression.quantiles import QuantileOf
from frame_metrics._families.scores.resampled import SECONDS_A_DRAW, SortedRuns
from frame_metrics._kernels.choice import KernelJob

RESAMPLED_QUANTILE = KernelJob("resampled quantile", compile_seconds=0.7)


@implements(QuantileOf, ResampledEngine)
def quantile(request: QuantileOf, evaluation: Evaluation, engine: ResampledEngine) -> Floats:
    if not engine.repays(RESAMPLED_QUANTILE, SECONDS_A_DRAW):
        return request.compute(evaluation)

    def sort() -> SortedRuns:
        scored = request.scored(engine.original)
        return SortedRuns.of(scored, scored.scores, engine)

    rows = engine.prepared(request, sort)
    lower, upper = (
        engine.run(split_resamples, rows.runs, 3, rows.keys, rows.weights, share)[0]
        for share in request.shares
    )
    return lower / 2 + upper / 2
