"""How often the truth lies at or below each predicted quantile."""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.terms import ratio
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._families.forecasts.forecast import Forecast
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import by_group_and_item

QUANTILE_CALIBRATION = TableKind(
    "quantile_calibration",
    "[model] quantile n observed",
    labels=["model", "quantile"],
    places=["quantile"],
    shares=["observed"],
    across="model",
    cell="observed",
)


def quantile_calibration(models: Models) -> Any:
    plans = {inputs: _plans(inputs) for inputs in models.inputs}

    def compute(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        # All models share the first pass.
        for plan in (plan for of_model in plans.values() for plan in of_model.values()):
            plan.schedule(evaluation)
        observed = np.transpose(run_plans(evaluation, list(plans[inputs].values())))
        n = evaluation.group_values(inputs.n).astype(np.int64)[:, np.newaxis]
        quantiles = pl.Series(list(plans[inputs]))
        return by_group_and_item({"quantile": quantiles, "n": n, "observed": observed})

    return models.table(compute)


def _plans(inputs: Inputs) -> dict[float, Plan]:
    group = Forecast(inputs, "quantile_calibration")
    shares = {
        quantile: ratio(group.sum(1, group.truth <= column.number), group.sum(1))
        for quantile, column in group.quantiles.items()
    }
    return {
        quantile: Plan(inputs, share, tuple(group.checks)) for quantile, share in shares.items()
    }
