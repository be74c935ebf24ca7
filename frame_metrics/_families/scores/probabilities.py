"""Predicted probabilities: their checks, and what a loss reads of each row."""

from __future__ import annotations

import operator
from collections.abc import Hashable

from frame_metrics._core.terms import Term, combine, where
from frame_metrics._evaluation.checks import probability, require_numbers
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._families.labels.rules import positive_rows
from frame_metrics._families.scores.class_scores import ClassColumns


def binary_probabilities(
    inputs: Inputs, pos_label: Hashable, purpose: str
) -> tuple[Term, tuple[Check, ...]]:
    """The condition that a row is positive, and the checks on the labels and the probabilities."""
    require_numbers(inputs.pred, purpose)
    positive, checks = positive_rows(inputs, pos_label)
    return positive, (*checks, probability(inputs.pred, inputs.used, purpose))


class Risks:
    """Each row's probability of the positive class, beside whether it is positive."""

    def __init__(self, inputs: Inputs, pos_label: Hashable, purpose: str) -> None:
        self.inputs = inputs
        self.positive, self.checks = binary_probabilities(inputs, pos_label, purpose)

    def observed(self) -> Term:
        return self.inputs.sum(1, self.positive)

    def expected(self) -> Term:
        return self.inputs.sum(self.inputs.pred.number)


class Probabilities:
    """Each row's probability for its true class, and its squared distance from certainty."""

    def __init__(self, inputs: Inputs, pos_label: Hashable, purpose: str) -> None:
        if inputs.labelled(PREDICTION):
            classes = ClassColumns(inputs, purpose)
            self.checks, self.of_truth = classes.probability_checks, classes.of_truth
            self.log_of_truth = self.of_truth.log()
            pairs = zip(classes.is_truth, classes.scores, strict=True)
            squares = [where(is_truth, 1 - score, score) ** 2 for is_truth, score in pairs]
            # Two classes give the score of either column alone, as in scikit-learn.
            self.squared_error = combine(operator.add, squares) * (0.5 if len(squares) == 2 else 1)
        else:
            positive, self.checks = binary_probabilities(inputs, pos_label, purpose)
            score = inputs.pred.number
            self.of_truth = where(positive, score, 1 - score)
            # 1 − score rounds a tiny score away. Adding that back is cheaper than a second log1p.
            lost = where(positive, 0, (1 - self.of_truth) - score)
            self.log_of_truth = self.of_truth.log() + lost
            self.squared_error = where(positive, 1 - score, score) ** 2
