"""The gains table: bins of equal weight, from the highest scores down."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import greatest, least
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.scores.calibration import CalibrationOf
from frame_metrics._families.scores.family import BINS
from frame_metrics._families.scores.one_class import OneClass
from frame_metrics._tables.by_class import table_by_class
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.thresholds import with_every_group

GAINS_TABLE = TableKind(
    "gains_table",
    "[model label] bin score_low score_high n positives [rate lift share gain ks]",
    labels=["model", "label"],
    places=["bin"],
    shares=["rate", "gain"],
    cuts=["score_low", "score_high"],
)


def gains_table(models: Models, bins: int, pos_label: Hashable) -> Any:
    bins = BINS.read(bins)

    def of_class(evaluation: Evaluation, one: OneClass, n_tables: int) -> pl.DataFrame:
        inputs = one.inputs
        further = {
            "score_low": least(one.score, inputs.used),
            "score_high": greatest(one.score, inputs.used),
            "negatives": inputs.sum(1, ~one.positive),
        }
        falling = -one.score
        request = CalibrationOf(
            inputs, one.positive, falling, bins, "quantile", tuple(further.values())
        )
        evaluation.schedule(checks=inputs.checks + one.checks)
        found = evaluation.summary(request)
        sums = {
            GROUP: found.group,
            "bin": found.bin + 1,
            "n": found.n.astype(np.int64),
            "weight": found.weight,
            "positives": found.observed if inputs.weight else found.observed.astype(np.int64),
            **dict(zip(further, found.further, strict=True)),
        }
        return with_every_group(_with_rates(pl.DataFrame(sums)), evaluation, ["n", "positives"])

    return table_by_class(models, pos_label, "gains_table", of_class)


def _with_rates(sums: pl.DataFrame) -> pl.DataFrame:
    def share_so_far(name: str) -> pl.Expr:
        # Dividing by the last running sum makes the last share exactly 1.
        running = pl.col(name).cum_sum()
        return (running / running.last()).over(GROUP).fill_nan(None)

    positives, weight = pl.col("positives"), pl.col("weight")
    base_rate = (positives.sum() / weight.sum()).over(GROUP)
    return sums.select(
        GROUP,
        "bin",
        "score_low",
        "score_high",
        "n",
        "positives",
        rate=positives / weight,
        lift=(positives / weight / base_rate).fill_nan(None),
        share=share_so_far("weight"),
        gain=share_so_far("positives"),
        ks=(share_so_far("positives") - share_so_far("negatives")).abs(),
    )
