"""A quantile in many resamples at once."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._engines.resampled.engine import ResampledEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.regression.kernels import split_resamples
from frame_metrics._families.regression.quantiles import QuantileOf, splitting_steps
from frame_metrics._families.scores.resampled import SECONDS_A_DRAW, sorted_runs
from frame_metrics._kernels.choice import KernelJob

RESAMPLED_QUANTILE = KernelJob("resampled quantile", compile_seconds=0.7)


@implements(QuantileOf, ResampledEngine)
def quantile(request: QuantileOf, evaluation: Evaluation, engine: ResampledEngine) -> Floats:
    rows = sorted_runs(request, request.scored, engine)
    if engine.repays(RESAMPLED_QUANTILE, SECONDS_A_DRAW):
        lower, upper = (
            engine.run(split_resamples, rows.runs, 3, rows.scores, rows.weights, share)[0]
            for share in request.shares
        )
    else:
        shares = np.array(request.shares)[:, None]
        parts = rows.on_steps(engine, lambda steps, _: splitting_steps(steps, shares))
        lower, upper = np.hstack(parts)
    return lower / 2 + upper / 2
