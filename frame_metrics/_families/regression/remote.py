"""Quantiles, found in Spark or DuckDB."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import ALWAYS, Term, greatest, number, total
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.running_sums import SCORE, SMALL_GROUPS, ScoreSteps
from frame_metrics._engines.remote.units import UnitEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.regression.quantiles import QuantileOf


@implements(QuantileOf, RemoteEngine)
def quantile(request: QuantileOf, evaluation: Evaluation, engine: RemoteEngine) -> Floats:
    table = engine.numbered(_splitting(request, engine, evaluation.group_values(request.inputs.n)))
    return engine.by_group(table, "low", np.nan) / 2 + engine.by_group(table, "high", np.nan) / 2


@implements(QuantileOf, UnitEngine)
def quantile_of_units(request: QuantileOf, groups: Evaluation, engine: UnitEngine) -> Term:
    low, high = engine.columns_of(
        _splitting(request, engine, SMALL_GROUPS), ["low", "high"]
    ).values()
    return low / 2 + high / 2


def _splitting(request: QuantileOf, engine: RemoteEngine, sizes: Floats) -> Query:
    """For each group, the values `low` and `high` between which the quantile lies."""
    inputs = request.inputs
    amounts = {"weight": total(inputs.row_weight, ALWAYS)}
    score_steps = ScoreSteps(engine, request.value, inputs.used, sizes, amounts)
    ends = {
        end: greatest(number(SCORE), number("weight_below") <= share * number("weight_total"))
        for end, share in zip(("low", "high"), request.shares, strict=True)
    }
    cumulated = score_steps.cumulated(below=["weight"])
    return engine.reduced({}, ends | engine.summed_controls, query=cumulated)
