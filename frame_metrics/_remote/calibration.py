"""Calibration bins of equal weight, found in the engine."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._columns import GROUP
from frame_metrics._remote.rows import RemoteRows
from frame_metrics._remote.running import Ladder
from frame_metrics._summaries.calibration import Calibration, CalibrationOf
from frame_metrics._terms import ALWAYS, greatest, least, number, total


def quantile_calibration(request: CalibrationOf, rows: RemoteRows) -> Calibration:
    sample, score = request.sample, request.sample.pred.number
    lightest = least(sample.row_weight, sample.used)
    rows.expect([sample.n, sample.total_weight, lightest])
    of_group = {
        "whole": rows.total(sample.total_weight),
        "one_row": np.minimum(rows.total(lightest), 1),
    }
    carried = {f"{name}_of_group": greatest(number(name), ALWAYS) for name in of_group}
    sums = {
        "n": sample.n,
        "weight": sample.total_weight,
        "predicted": sample.sum(score),
        "observed": sample.sum(1, request.positive),
    }
    ladder = Ladder(
        rows.with_group_values(of_group),
        score,
        sample.counted,
        rows.total(sample.n),
        {**sums, **carried},
    )
    bins = request.quantile_bin(*map(number, ("weight_below", "weight", *carried)))
    added = {name: total(number(name), ALWAYS) for name in sums}
    query = rows.reduced(
        {"bin": bins}, added | rows.summed_witnesses, query=ladder.cumulated(below=["weight"])
    )
    table = rows.numbered(query).filter(pl.col("weight") > 0).sort(GROUP, "bin")
    group, codes = (table[name].to_numpy().astype(np.int64) for name in (GROUP, "bin"))
    return Calibration(
        rows.n_groups, group, codes, **{name: table[name].to_numpy() for name in sums}
    )
