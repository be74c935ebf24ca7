"""The sparse table of truth against prediction."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.terms import Term
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.polars_terms import is_label
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import TABLE
from frame_metrics._families.labels.mismatches import check_labels_match
from frame_metrics._families.labels.positive import infer_positive, require_occurring
from frame_metrics._families.labels.predictions import (
    labels_of_keys,
    predicted_column,
    predicted_key,
)
from frame_metrics._families.labels.rules import as_labels, common_dtype, in_truth_order


@dataclass(frozen=True)
class Counts:
    """One entry for each (group, actual, predicted) that has weight. Labels are codes."""

    n_groups: int
    group: Ints
    actual: Ints
    predicted: Ints
    weight: Floats
    labels: pl.Series
    # Whether the labels are the grades of a scale, one step apart even where one is not used.
    is_scale: bool = False

    def relabelled(self, labels: pl.Series) -> Counts:
        """Coded by other labels. As in scikit-learn, the rows of a label not among them go."""
        place = {label: index for index, label in enumerate(labels.to_list())}
        codes = np.array([place.get(label, -1) for label in self.labels.to_list()], np.int64)
        actual, predicted = codes[self.actual], codes[self.predicted]
        kept = (actual >= 0) & (predicted >= 0)
        return Counts(
            self.n_groups,
            self.group[kept],
            actual[kept],
            predicted[kept],
            self.weight[kept],
            labels,
        )

    def binary(self, positive: Hashable, formula: Term) -> Floats:
        """A formula over `TABLE`, with every label but one as negative."""
        is_positive = is_label(self.labels, self.labels.dtype, positive).to_numpy()
        cell = 2 * ~is_positive[self.predicted] + ~is_positive[self.actual]
        cells = sum_by(4 * self.group + cell, self.weight, 4 * self.n_groups).reshape(-1, 4)
        columns = dict(zip((TABLE.tp, TABLE.fp, TABLE.fn, TABLE.tn), cells.T, strict=True))
        return Evaluator(columns.__getitem__)(formula)


def label_pairs(
    inputs: Inputs, evaluation: Evaluation
) -> tuple[Ints, pl.Series, pl.Series, Floats]:
    """The group, the true label, the predicted label and the weight of each cell that has any."""
    dtype = common_dtype(inputs.truth, predicted_column(inputs))
    cells = evaluation.cells((inputs.truth.alias, predicted_key(inputs)), (inputs.total_weight,))
    weight = cells.values[inputs.total_weight]
    kept = np.flatnonzero(weight > 0)
    actual, keys = (key.gather(kept) for key in cells.keys)
    predicted = labels_of_keys(inputs, keys)
    return cells.group[kept], as_labels(actual, dtype), as_labels(predicted, dtype), weight[kept]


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
    looks_further = True

    inputs: Inputs

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        seen = evaluation.summary(CountsOf(self.inputs)).labels.to_list()
        columns = f"{self.inputs.truth} and {predicted_column(self.inputs)}"
        infer_positive(seen, columns, also=', or score all classes with average="macro"')


@dataclass(frozen=True)
class _PositiveIsCounted(Check):
    holds_for_any_part = False
    looks_further = True

    inputs: Inputs
    pos_label: Hashable

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        truth, counts = self.inputs.truth, evaluation.summary(CountsOf(self.inputs))
        in_truth = counts.labels.gather(np.unique(counts.actual)).to_list()
        if len(in_truth) > 1 and self.pos_label not in in_truth:
            # It may yet be the truth of rows that were left out.
            require_occurring(truth, self.pos_label, evaluation.labels(truth))
