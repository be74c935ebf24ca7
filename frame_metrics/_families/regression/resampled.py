"""A quantile in many resamples at once."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._engines.resampled.engine import ResampledEngine
from frame_metrics._engines.resampled.steps import sorted_runs
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.regression.quantiles import QuantileOf, splitting_steps


@implements(QuantileOf, ResampledEngine)
def quantile(request: QuantileOf, evaluation: Evaluation, engine: ResampledEngine) -> Floats:
    rows = sorted_runs(request, request.scored, engine)
    shares = np.array(request.shares)[:, None]
    lower, upper = np.hstack(rows.on_steps(engine, lambda steps, _: splitting_steps(steps, shares)))
    return lower / 2 + upper / 2
