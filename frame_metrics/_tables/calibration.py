"""The calibration curve."""

from __future__ import annotations

from collections.abc import Hashable
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, require_number
from frame_metrics._core.weights import effective_size
from frame_metrics._declaration.wilson import modified_wilson
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.scores.calibration import CalibrationOf
from frame_metrics._families.scores.family import BINS, STRATEGY
from frame_metrics._families.scores.one_class import OneClass
from frame_metrics._tables.by_class import table_by_class
from frame_metrics._tables.copies import WITHOUT_CLUSTERS, refuse_copies
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.thresholds import with_every_group

CALIBRATION_CURVE = TableKind(
    "calibration_curve",
    "[model label] bin n predicted observed [observed_low observed_high]",
    labels=["model", "label"],
    places=["bin"],
    shares=["predicted", "observed"],
)


def calibration_curve(
    models: Models, bins: int, strategy: str, pos_label: Hashable, ci: float | None
) -> Any:
    bins, strategy, level = BINS.read(bins), STRATEGY.read(strategy), _level(ci)
    if level is not None:
        refuse_copies(models, WITHOUT_CLUSTERS)

    def of_class(evaluation: Evaluation, one: OneClass, n_tables: int) -> pl.DataFrame:
        inputs, checks = one.inputs, one.as_probabilities("calibration_curve").checks
        squared_weights = () if level is None else (inputs.sum(inputs.row_weight),)
        request = CalibrationOf(inputs, one.positive, one.score, bins, strategy, squared_weights)
        evaluation.schedule(checks=inputs.checks + checks)
        found = evaluation.summary(request)
        observed = found.observed / found.weight
        table = {
            GROUP: found.group,
            "bin": found.bin,
            "n": found.n.astype(np.int64),
            "predicted": found.predicted / found.weight,
            "observed": observed,
        }
        if level is not None:
            trials = effective_size(found.weight, found.further[0])
            ends = modified_wilson(np.minimum(observed, 1), trials, level)
            table["observed_low"], table["observed_high"] = ends
        return with_every_group(pl.DataFrame(table), evaluation, ["n"])

    return table_by_class(models, pos_label, "calibration_curve", of_class)


def _level(ci: object) -> float | None:
    if ci is None:
        return None
    if not isinstance(ci, Real):
        raise MetricsError(
            f"the bands of calibration_curve are Wilson's intervals, so ci takes a level such as "
            f"0.95, not a {type(ci).__name__}."
        )
    require_number("ci", ci, 0, 1, exclusive=True)
    return float(ci)
