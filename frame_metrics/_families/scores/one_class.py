"""One class against the rest, however the truth and the scores were given."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.terms import Term
from frame_metrics._evaluation.checks import probability, require_numbers
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._families.labels.positive import positive_rows
from frame_metrics._families.labels.tags.given import is_multilabel, tag_checks
from frame_metrics._families.scores.class_columns import ClassColumns, is_tagged


@dataclass(frozen=True)
class OneClass:
    """Inputs with one column of scores, the condition that a row is positive, and its checks."""

    inputs: Inputs
    positive: Term
    checks: tuple[Check, ...]

    @classmethod
    def of(cls, inputs: Inputs, pos_label: Hashable, purpose: str) -> OneClass:
        given, inputs = inputs, against_the_rest(inputs, pos_label)
        require_scores(inputs.pred, purpose)
        if not is_multilabel(inputs):
            return cls(inputs, *positive_rows(given, pos_label))
        if pos_label is None:
            raise MetricsError(
                f"the truth holds tags, but {inputs.pred} is one score. Name its tag with "
                "pos_label=, or give a score for each as fm.class_scores({tag: column, ...})."
            )
        return cls(inputs, is_tagged(inputs, pos_label), tag_checks(inputs))

    @classmethod
    def each(cls, inputs: Inputs, purpose: str) -> dict[Hashable, OneClass]:
        """One for each column of class scores, by its label."""
        classes = ClassColumns(inputs, purpose, takes_tags=True)
        labels = [label for label, _ in inputs.labelled(PREDICTION)]
        return {
            label: cls(against_the_rest(inputs, label), is_truth, classes.checks)
            for label, is_truth in zip(labels, classes.is_truth, strict=True)
        }

    @property
    def score(self) -> Term:
        return self.inputs.pred.number

    def observed(self) -> Term:
        """The weight of the positives."""
        return self.inputs.sum(1, self.positive)

    def expected(self) -> Term:
        """The weight of positives that the scores predict, if they are probabilities."""
        return self.inputs.sum(self.score)

    def as_probabilities(self, purpose: str) -> OneClass:
        check = probability(self.inputs.pred, self.inputs.used, purpose)
        return replace(self, checks=(*self.checks, check))


def has_every_class(inputs: Inputs, pos_label: Hashable) -> bool:
    """Whether there is a score for each class, and no class was picked."""
    return bool(inputs.labelled(PREDICTION)) and pos_label is None


def against_the_rest(inputs: Inputs, pos_label: Hashable) -> Inputs:
    """Given class scores and a positive label, the inputs with that label's column as `pred`."""
    if pos_label is None or not inputs.labelled(PREDICTION):
        return inputs
    columns = dict(inputs.labelled(PREDICTION))
    if pos_label not in columns:
        raise MetricsError(
            f"pos_label={quote(pos_label)} has no column in class_scores, whose labels are "
            f"{listing(columns)}. Pass one of those, or leave it out to score all classes."
        )
    return inputs.having(PREDICTION, columns[pos_label]).including(*columns.values())


def require_scores(column: Column, purpose: str) -> None:
    if isinstance(column.dtype, pl.List | pl.Array):
        raise MetricsError(
            f"{column} holds several values in each row, but {purpose} needs numbers, one a row. "
            "If it has a score for each class, pass it as fm.class_scores(..., "
            "labels=clf.classes_)."
        )
    require_numbers(column, purpose)
