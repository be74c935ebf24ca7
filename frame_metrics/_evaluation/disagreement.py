"""The rows on which two models differ, which alone tell them apart."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Mask
from frame_metrics._core.columns import Column
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import PREDICTION, Inputs


def differing_rows(rows: Rows, model: Inputs, baseline: Inputs) -> Mask:
    """Predictions of unlike forms, such as one score and a score for each class, always differ."""
    own, other = _in_label_order(model), _in_label_order(baseline)
    if len(own) != len(other):
        return np.ones(rows.length, np.bool_)
    differs = np.zeros(rows.length, np.bool_)
    for first, second in zip(own, other, strict=True):
        differs |= _differ(rows, first, second)
    return differs


def _in_label_order(inputs: Inputs) -> list[Column]:
    by_label = sorted(inputs.labelled(PREDICTION), key=lambda pair: str(pair[0]))
    return [column for _, column in by_label] or [inputs.pred]


def _differ(rows: Rows, first: Column, second: Column) -> Mask:
    own, other = rows.columns[first.alias], rows.columns[second.alias]
    if first.kind == second.kind == "numbers":
        return rows.values(~first.number.eq(second.number))
    if first.kind == second.kind == "text":
        return own.cast(pl.String).ne_missing(other.cast(pl.String)).to_numpy()
    if own.dtype == other.dtype and not isinstance(own.dtype, pl.Object):
        return own.ne_missing(other).to_numpy()
    return np.ones(rows.length, np.bool_)
