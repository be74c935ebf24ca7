"""The rows on which two models differ, which alone tell them apart."""

from __future__ import annotations

import operator

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Mask, sum_by
from frame_metrics._core.columns import Column
from frame_metrics._core.terms import ALWAYS, combine, total
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, Inputs


def differing_rows(rows: Rows, model: Inputs, baseline: Inputs) -> Mask:
    """Predictions of unlike forms, such as one score and a score for each class, always differ."""
    of_model, of_baseline = _in_label_order(model), _in_label_order(baseline)
    if len(of_model) != len(of_baseline):
        return np.ones(rows.length, np.bool_)
    differs = np.zeros(rows.length, np.bool_)
    for first, second in zip(of_model, of_baseline, strict=True):
        differs |= _differ(rows, first, second)
    return differs


def count_differing(evaluation: Evaluation, model: Inputs, baseline: Inputs) -> Floats:
    """For each group, how many of its used rows those are. It works on any engine."""
    of_model, of_baseline = _in_label_order(model), _in_label_order(baseline)
    if len(of_model) != len(of_baseline):
        return evaluation.group_values(total(1, model.used))
    pairs = [pair for pair in zip(of_model, of_baseline, strict=True) if pair[0] != pair[1]]
    numbers = [(a, b) for a, b in pairs if a.kind == b.kind == "numbers"]
    unequal = combine(operator.or_, [~a.number.eq(b.number) for a, b in numbers] or [~ALWAYS])
    counts = [evaluation.group_values(total(1, model.used & unequal))]
    for first, second in (pair for pair in pairs if pair not in numbers):
        aliases, n_used = (first.alias, second.alias), total(1, model.used)
        cells = evaluation.cells(aliases, (n_used,))
        differs = _differ(Rows(dict(zip(aliases, cells.keys, strict=True))), first, second)
        counts.append(sum_by(cells.group, cells.values[n_used] * differs, evaluation.n_groups))
    return np.max(counts, axis=0)


def _in_label_order(inputs: Inputs) -> list[Column]:
    by_label = sorted(inputs.labelled(PREDICTION), key=lambda pair: str(pair[0]))
    return [column for _, column in by_label] or [inputs.pred]


def _differ(rows: Rows, first: Column, second: Column) -> Mask:
    left, right = rows.columns[first.alias], rows.columns[second.alias]
    if first.kind == second.kind == "numbers":
        return rows.values(~first.number.eq(second.number))
    if first.kind == second.kind == "text":
        return left.cast(pl.String).ne_missing(right.cast(pl.String)).to_numpy()
    if left.dtype == right.dtype and not isinstance(left.dtype, pl.Object):
        return left.ne_missing(right).to_numpy()
    return np.ones(rows.length, np.bool_)
