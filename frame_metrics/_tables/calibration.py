"""The calibration curve."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import require_choice
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.options import POS_LABEL
from frame_metrics._families.scores.calibration import CalibrationOf
from frame_metrics._families.scores.family import BINS
from frame_metrics._families.scores.probabilities import binary_probabilities
from frame_metrics._tables.models import Models
from frame_metrics._tables.thresholds import with_every_group


def calibration_curve(models: Models, bins: int, strategy: str, pos_label: Hashable) -> Any:
    require_choice("strategy", strategy, ("uniform", "quantile"))
    bins, pos_label = BINS.read(bins), POS_LABEL.read(pos_label)
    readings = {
        inputs: binary_probabilities(inputs, pos_label, "calibration_curve")
        for inputs in models.inputs
    }

    def compute(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        positive, checks = readings[inputs]
        evaluation.schedule(checks=inputs.checks + checks)
        found = evaluation.summary(CalibrationOf(inputs, positive, bins, strategy))
        table = {
            GROUP: found.group,
            "bin": found.bin,
            "n": found.n.astype(np.int64),
            "predicted": found.predicted / found.weight,
            "observed": found.observed / found.weight,
        }
        return with_every_group(pl.DataFrame(table), evaluation, ["n"])

    return models.table(compute)
