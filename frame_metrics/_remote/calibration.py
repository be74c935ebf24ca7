"""Calibration bins of equal weight, found in the engine."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._columns import GROUP
from frame_metrics._remote.rows import RemoteRows
from frame_metrics._remote.running import Ladder
from frame_metrics._summaries.calibration import Calibration, CalibrationOf
from frame_metrics._terms import ALWAYS, greatest, least, number, total, where


def quantile_calibration(request: CalibrationOf, rows: RemoteRows) -> Calibration:
    sample, score = request.sample, request.sample.pred.number
    lightest = least(sample.row_weight, sample.used)
    rows.expect([sample.n, sample.total_weight, lightest])
    span = rows.total(sample.total_weight) - np.minimum(rows.total(lightest), 1)
    sums = {
        "n": sample.n,
        "weight": sample.total_weight,
        "predicted": sample.sum(score),
        "observed": sample.sum(1, request.positive),
    }
    ladder = Ladder(
        rows.with_group_values({"span": span}),
        score,
        sample.counted,
        rows.total(sample.n),
        {**sums, "span_of_group": greatest(number("span"), ALWAYS)},
    )
    below = number("weight_below")
    # The slack keeps weights like 0.1 on the same side of an edge as whole ones.
    place = below * request.bins / number("span_of_group") * (1 - 1e-12)
    bins = where(below > 0, (-(-place).floor() - 1).clip(0, request.bins - 1), 0)
    added = {name: total(number(name), ALWAYS) for name in sums}
    query = rows.reduced({"bin": bins}, added, query=ladder.cumulated(below=["weight"]))
    table = rows.numbered(query).filter(pl.col("weight") > 0).sort(GROUP, "bin")
    group, codes = (table[name].to_numpy().astype(np.int64) for name in (GROUP, "bin"))
    return Calibration(
        rows.n_groups, group, codes, **{name: table[name].to_numpy() for name in sums}
    )
