"""The errors of the naive forecast, found in the engine. Each series is the work of one task."""

from __future__ import annotations

import narwhals as nw

from frame_metrics._arrays import Floats
from frame_metrics._columns import GROUP
from frame_metrics._remote.rows import RemoteRows
from frame_metrics._summaries.naive_forecast import NaiveErrorsOf
from frame_metrics._terms import ALWAYS, greatest, least, total


def naive_errors(request: NaiveErrorsOf, rows: RemoteRows) -> tuple[Floats, Floats]:
    sample, time = request.sample, request.order_by.alias
    # This pass runs the checks, and finds the groups.
    rows.total(sample.n)
    at_a_time = {
        "truth": least(sample.truth.number, ALWAYS),
        "highest": greatest(sample.truth.number, ALWAYS),
        "weight": total(sample.row_weight, ALWAYS),
    }
    series = rows.reduced({"moment": time}, at_a_time, sample.used)
    truth, weight, earlier = nw.col("truth"), nw.col("weight"), nw.col("earlier")
    series = series.with_columns(
        earlier=truth.shift(request.season).over(*rows.keys, order_by="moment")
    )
    is_unclear = truth != nw.col("highest")
    sums = {
        "errors": (weight * (truth - earlier).abs()).sum(),
        "weights": nw.when(~earlier.is_null()).then(weight).sum(),
        "unclear": nw.when(is_unclear).then(nw.col("moment")).min(),
    }
    query = series.group_by(rows.keys).agg(**sums) if rows.keys else series.select(**sums)
    table = rows.numbered(query)
    if table["unclear"].count():
        raise request.repeated_time(table.sort(GROUP)["unclear"].drop_nulls()[0])
    return rows.by_group(table, "errors", 0.0), rows.by_group(table, "weights", 0.0)
