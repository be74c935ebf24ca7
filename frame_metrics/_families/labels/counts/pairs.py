"""The sparse table of truth against prediction."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.terms import Term, matches
from frame_metrics._engines.polars_terms import is_label
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import Confusion, evaluate_counts
from frame_metrics._families.labels.mismatches import check_labels_match
from frame_metrics._families.labels.positive import infer_positive, require_occurring
from frame_metrics._families.labels.predictions import (
    labels_of_keys,
    predicted_column,
    predicted_key,
    predicted_labels,
    predicts,
)
from frame_metrics._families.labels.rules import as_labels, in_truth_order, label_dtype


@dataclass(frozen=True)
class Counts:
    """Each (group, actual, predicted) that has weight. Labels are places in `labels`."""

    n_groups: int
    group: Ints
    actual: Ints
    predicted: Ints
    weight: Floats
    labels: pl.Series
    # Whether the labels are the grades of a scale, one step apart even where one is not used.
    is_scale: bool = False

    def relabelled(self, labels: pl.Series) -> Counts:
        """Coded by other labels. As in scikit-learn, cells with any other label are dropped."""
        place = {label: index for index, label in enumerate(labels.to_list())}
        codes = np.array([place.get(label, -1) for label in self.labels.to_list()], np.int64)
        actual, predicted = codes[self.actual], codes[self.predicted]
        kept = (actual >= 0) & (predicted >= 0)
        cells = self.group[kept], actual[kept], predicted[kept], self.weight[kept]
        return Counts(self.n_groups, *cells, labels)

    def binary(self, positive: Hashable, formula: Term) -> Floats:
        """A formula over `TABLE`."""
        return evaluate_counts(formula, self.four_counts(positive))

    def four_counts(self, positive: Hashable) -> Floats:
        """tp, fp, fn and tn in each group, with every label but one as negative."""
        cell = self.binary_cells(positive, self.actual, self.predicted)
        return sum_by(4 * self.group + cell, self.weight, 4 * self.n_groups).reshape(-1, 4).T

    def binary_cells(self, positive: Hashable, actual: Ints, predicted: Ints) -> Ints:
        """For pairs of labels, the place of their count among those four."""
        is_positive = is_label(self.labels, self.labels.dtype, positive).to_numpy()
        return 2 * ~is_positive[predicted] + ~is_positive[actual]


def label_pairs(
    inputs: Inputs, evaluation: Evaluation
) -> tuple[Ints, pl.Series, pl.Series, Floats]:
    """The group, the true label, the predicted label and the weight of each nonempty cell."""
    dtype = label_dtype(inputs)
    cells = evaluation.cells((inputs.truth.alias, predicted_key(inputs)), (inputs.total_weight,))
    weight = cells.values[inputs.total_weight]
    kept = np.flatnonzero(weight > 0)
    actual, keys = (key.gather(kept) for key in cells.keys)
    predicted = labels_of_keys(inputs, keys)
    return cells.group[kept], as_labels(actual, dtype), as_labels(predicted, dtype), weight[kept]


def labels_of_rows(inputs: Inputs, rows: Rows) -> tuple[pl.Series, pl.Series]:
    """Each row's true and predicted label, in one dtype."""
    dtype = label_dtype(inputs)
    truth, pred = rows.columns[inputs.truth.alias], predicted_labels(rows, inputs)
    return as_labels(truth, dtype), as_labels(pred, dtype)


def counts_of_label(inputs: Inputs, label: Hashable) -> Confusion:
    """The four counts of one label against the rest, as sums over the rows."""
    return Confusion.of_rows(inputs, matches(inputs.truth.alias, label), predicts(inputs, label))


@dataclass(frozen=True)
class CountsOf:
    inputs: Inputs

    def compute(self, evaluation: Evaluation) -> Counts:
        inputs = self.inputs
        group, actual, predicted, weight = label_pairs(inputs, evaluation)
        seen_labels = ({*side.unique()} for side in (actual, predicted))
        check_labels_match(inputs.truth, predicted_column(inputs), *seen_labels)
        codes, seen = in_truth_order(inputs.truth, pl.concat([actual, predicted]))
        actual_codes, predicted_codes = np.split(codes, 2)
        return Counts(evaluation.n_groups, group, actual_codes, predicted_codes, weight, seen)


@dataclass(frozen=True)
class BinaryCountsOf:
    """The counts, once it is certain that the positive label is 1 or the one given."""

    inputs: Inputs
    pos_label: Hashable

    def compute(self, evaluation: Evaluation) -> Counts:
        counts = evaluation.summary(CountsOf(self.inputs))
        # These checks read the counts, so they cannot go with the pass that makes them.
        if self.pos_label is None:
            evaluation.check_now([_OneIsPositive(self.inputs)])
        else:
            evaluation.check_now([_PositiveIsCounted(self.inputs, self.pos_label)])
        return counts


@dataclass(frozen=True)
class _OneIsPositive(Check):
    """Without `pos_label`, the labels of both columns must show that 1 is the positive one."""

    looks_further = True

    inputs: Inputs

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        seen = evaluation.summary(CountsOf(self.inputs)).labels.to_list()
        columns = f"{self.inputs.truth} and {predicted_column(self.inputs)}"
        infer_positive(seen, columns, also=', or score all classes with average="macro"')


@dataclass(frozen=True)
class _PositiveIsCounted(Check):
    """A `pos_label` must occur in the truth. The counts show that without another aggregate."""

    holds_for_any_part = False
    looks_further = True

    inputs: Inputs
    pos_label: Hashable

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        truth, counts = self.inputs.truth, evaluation.summary(CountsOf(self.inputs))
        in_truth = counts.labels.gather(np.unique(counts.actual)).to_list()
        if len(in_truth) > 1 and self.pos_label not in in_truth:
            # It may still occur in rows that were left out, so look at all of them.
            require_occurring(truth, self.pos_label, evaluation.labels(truth))
