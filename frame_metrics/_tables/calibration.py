"""The calibration curve."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._catalog.options import checked
from frame_metrics._catalog.probabilities import binary_probabilities
from frame_metrics._columns import GROUP
from frame_metrics._engines.rows import Rows
from frame_metrics._errors import require_choice
from frame_metrics._summaries.calibration import CalibrationOf
from frame_metrics._summaries.sample import Sample
from frame_metrics._tables.models import Models
from frame_metrics._tables.thresholds import with_every_group


def calibration_curve(models: Models, bins: int, strategy: str, pos_label: Hashable) -> Any:
    require_choice("strategy", strategy, ("uniform", "quantile"))
    bins, pos_label = checked("bins", bins), checked("pos_label", pos_label)
    readings = {s: binary_probabilities(s, pos_label, "calibration_curve") for s in models.samples}

    def compute(rows: Rows, sample: Sample) -> pl.DataFrame:
        positive, checks = readings[sample]
        rows.expect(checks=sample.checks + checks)
        found = rows.summary(CalibrationOf(sample, positive, bins, strategy))
        table = {
            GROUP: found.group,
            "bin": found.bin,
            "n": found.n.astype(np.int64),
            "predicted": found.predicted / found.weight,
            "observed": found.observed / found.weight,
        }
        return with_every_group(pl.DataFrame(table), rows, ["n"])

    return models.table(compute)
