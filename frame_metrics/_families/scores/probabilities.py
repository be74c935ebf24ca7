"""What a loss reads of each row's predicted probabilities, for two classes or many."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Sequence

from frame_metrics._core.terms import Term, combine, where
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.scores.class_columns import ClassColumns
from frame_metrics._families.scores.one_class import OneClass, has_every_class


class Probabilities:
    """Each row's probability for its true class, and its squared distance from certainty."""

    def __init__(self, inputs: Inputs, pos_label: Hashable, purpose: str) -> None:
        if has_every_class(inputs, pos_label):
            classes = ClassColumns(inputs, purpose)
            self.inputs, self.is_truth = inputs, classes.is_truth
            self.checks, self.of_truth = classes.probability_checks, classes.of_truth
            self.log_of_truth = self.of_truth.log()
            pairs = zip(classes.is_truth, classes.scores, strict=True)
            squares = [where(is_truth, 1 - score, score) ** 2 for is_truth, score in pairs]
            self.squared_error = self.over_classes(squares)
        else:
            risks = OneClass.of(inputs, pos_label, purpose).as_probabilities(purpose)
            positive, score = risks.positive, risks.score
            self.inputs, self.checks = risks.inputs, risks.checks
            self.is_truth = positive, ~positive
            self.of_truth = where(positive, score, 1 - score)
            # 1 − score loses a tiny score to rounding. Adding it back is cheaper than log1p.
            lost = where(positive, 0, (1 - self.of_truth) - score)
            self.log_of_truth = self.of_truth.log() + lost
            self.squared_error = where(positive, 1 - score, score) ** 2

    @property
    def class_weights(self) -> list[Term]:
        """For each class, the weight of the rows that have it as their truth."""
        return [self.inputs.sum(1, is_truth) for is_truth in self.is_truth]

    @staticmethod
    def over_classes(squares: Sequence[Term]) -> Term:
        """The sum over the classes. For two classes it is halved, as in scikit-learn."""
        return combine(operator.add, squares) * (0.5 if len(squares) == 2 else 1)
