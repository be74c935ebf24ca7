"""Formulas over the table of truth against prediction, and how a row of each cell moves them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.derivatives import ZERO, gradient
from frame_metrics._core.keys import places_in
from frame_metrics._core.terms import Term, number
from frame_metrics._engines.contract import CellKey
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.influence import Differentiable, Influence, Slope
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import COUNTS, evaluate_counts
from frame_metrics._families.labels.counts.classes import ClassCountsOf, CountedTables, among
from frame_metrics._families.labels.counts.pairs import Counts, CountsOf
from frame_metrics._families.labels.predictions import labels_of_keys, predicted_key
from frame_metrics._families.labels.rules import as_labels, label_dtype


@dataclass(frozen=True)
class OfOneClass(Differentiable):
    """A formula over `TABLE`, with every label but one as negative."""

    inputs: Inputs
    positive: Hashable
    value: Term

    def __call__(self, counts: Counts) -> Floats:
        return counts.binary(self.positive, self.value)

    def influence(self, request: Any, evaluation: Evaluation, row_weight: Floats) -> Influence:
        counts = evaluation.summary(request)
        slopes = _derivatives(self.value, counts.four_counts(self.positive))

        def of_cells(group: Ints, actual: Ints, predicted: Ints) -> Floats:
            return slopes[counts.binary_cells(self.positive, actual, predicted), group]

        step = np.abs(slopes).max(axis=0) * row_weight
        return _by_cell(self.inputs, counts, of_cells, step, np.zeros(counts.n_groups))


@dataclass(frozen=True)
class OfEveryClass(Differentiable):
    """A formula over `CLASSES`."""

    inputs: Inputs
    # From `labels=`: only these classes count.
    labels: tuple[Hashable, ...] | None
    value: Term

    def __call__(self, tables: CountedTables) -> Floats:
        return tables.evaluate(self.value)

    def influence(self, request: Any, evaluation: Evaluation, row_weight: Floats) -> Influence:
        counts = evaluation.summary(CountsOf(self.inputs))
        classes = evaluation.summary(ClassCountsOf(CountsOf(self.inputs)))
        tables, n_groups, of_class = evaluation.summary(request), counts.n_groups, classes.group
        table, weight = np.array([getattr(classes, name) for name in COUNTS]), row_weight[of_class]
        # By count and class: the derivative, and the exact effect of one more row.
        slopes, steps = np.zeros((2, *table.shape))
        for summed, outer in gradient(self.value).items():
            part, factor = (
                summed.args[0],
                np.broadcast_to(tables.evaluate(outer), n_groups)[of_class],
            )
            slopes += factor * _derivatives(part, table)
            with_a_row = [evaluate_counts(part, table + np.outer(one, weight)) for one in np.eye(4)]
            steps += factor * (_stacked(with_a_row, table) - evaluate_counts(part, table))
        if self.labels is not None:
            is_listed = among(classes.labels, self.labels)[classes.label]
            slopes, steps = (np.where(is_listed, values, 0) for values in (slopes, steps))
        # Each count varies by about its root, so half its second derivative times itself is lost.
        bias = sum_by(of_class, (table * (steps / weight - slopes)).sum(axis=0), n_groups)
        # A row is a true negative of all classes but its two, which moves every cell alike.
        tp, fp, fn = slopes[:3] - slopes[3]
        codes = of_class * len(counts.labels) + classes.label

        def uncentred(group: Ints, actual: Ints, predicted: Ints) -> Floats:
            true, given = np.searchsorted(codes, group * len(counts.labels) + [actual, predicted])
            return np.where(true == given, tp[true], fn[true] + fp[given])

        moves = counts.weight * uncentred(counts.group, counts.actual, counts.predicted)
        mean = sum_by(counts.group, moves, n_groups) / classes.everything
        step = np.zeros(n_groups)
        np.maximum.at(step, of_class, np.abs(steps[:3] - steps[3]).max(axis=0))

        def of_cells(group: Ints, actual: Ints, predicted: Ints) -> Floats:
            return uncentred(group, actual, predicted) - mean[group]

        return _by_cell(self.inputs, counts, of_cells, step, bias)


def _derivatives(formula: Term, table: Floats) -> Floats:
    """By each of the four counts, in each column of their table."""
    terms = (gradient(formula).get(number(name), ZERO) for name in COUNTS)
    return _stacked([evaluate_counts(term, table) for term in terms], table)


def _stacked(rows: list[Floats], like: Floats) -> Floats:
    """A constant term gives a single number."""
    return np.array([np.broadcast_to(row, like.shape[1]) for row in rows])


def _by_cell(
    inputs: Inputs,
    counts: Counts,
    of_cells: Callable[[Ints, Ints, Ints], Floats],
    step: Floats,
    bias: Floats,
) -> Influence:
    """`of_cells` takes the groups, and the places of the true and the predicted labels."""
    truth, prediction, dtype = inputs.truth.alias, predicted_key(inputs), label_dtype(inputs)
    known = as_labels(counts.labels, dtype).to_frame("label")

    def by_cell(group: Ints, keys: Mapping[CellKey, pl.Series]) -> Floats:
        labels = keys[truth], labels_of_keys(inputs, keys[prediction])
        places = (places_in(known, as_labels(side, dtype).to_frame("label")) for side in labels)
        return of_cells(group, *places)

    slope = Slope(inputs.total_weight, np.ones(counts.n_groups), by_cell)
    return Influence((slope,), step, bias, keys=(truth, prediction))
