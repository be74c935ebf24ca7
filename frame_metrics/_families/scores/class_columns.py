"""The scores of all classes as terms, beside the conditions that a row is of each class."""

from __future__ import annotations

import math
import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.terms import Term, combine, matches, where
from frame_metrics._evaluation.checks import probability, require_numbers
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, ColumnSet, Inputs
from frame_metrics._families.labels.predictions import top_class
from frame_metrics._families.labels.rules import ForbidLabels, require_labels, require_same_kind
from frame_metrics._families.labels.tags.given import has_tag, is_multilabel, tag_checks
from frame_metrics._families.scores.class_scores import ClassScores
from frame_metrics._families.scores.probability_sums import AddUpToOne


class ClassColumns:
    """Each class's score, and the condition that a row is of that class."""

    def __init__(self, inputs: Inputs, purpose: str, *, takes_tags: bool = False) -> None:
        given = inputs.given(PREDICTION)
        if isinstance(given, ColumnSet) and given.kind and given.kind is not ClassScores:
            raise MetricsError(
                f"{purpose} needs scores, not fm.{given.kind._maker}(...). Pass one column, or "
                "fm.class_scores(...)."
            )
        labels = [label for label, _ in inputs.labelled(PREDICTION)]
        self.inputs = inputs
        self.purpose = purpose
        self.scores = tuple(column.number for column in inputs.columns_in(PREDICTION))
        self.checks: tuple[Check, ...]
        if not is_multilabel(inputs):
            require_labels(inputs.truth)
            for label in labels:
                require_same_kind(inputs.truth, label, "a label of class_scores")
            self.is_truth = tuple(matches(inputs.truth.alias, label) for label in labels)
            unscored = ~combine(operator.or_, self.is_truth) & inputs.used
            self.checks = (_EveryLabelScored(inputs.truth, unscored, tuple(labels)),)
        elif takes_tags:
            self.is_truth = tuple(is_tagged(inputs, label) for label in labels)
            self.checks = tag_checks(inputs)
        else:
            raise MetricsError(
                f"the truth holds tags, but {purpose} needs one plain label in each row. Use "
                "roc_auc or average_precision, or pick one tag with pos_label= where that is taken."
            )
        for column in inputs.columns_in(PREDICTION):
            require_numbers(column, purpose)

    @property
    def of_truth(self) -> Term:
        """The score of each row's true class."""
        pairs = zip(self.is_truth, self.scores, strict=True)
        return combine(operator.add, [where(is_truth, score, 0) for is_truth, score in pairs])

    @property
    def of_best_rival(self) -> Term:
        """The highest score among each row's other classes."""
        pairs = zip(self.is_truth, self.scores, strict=True)
        return top_class([where(is_truth, -math.inf, score) for is_truth, score in pairs])[0]

    @property
    def top(self) -> tuple[Term, Term]:
        """The condition that a row's top class is its true class, and the top class's score."""
        score, top_place = top_class(self.scores)
        hits = [is_truth & top_place.eq(place) for place, is_truth in enumerate(self.is_truth)]
        return combine(operator.or_, hits), score

    @property
    def probability_checks(self) -> tuple[Check, ...]:
        inputs, purpose = self.inputs, self.purpose
        columns = inputs.columns_in(PREDICTION)
        in_range = (probability(column, inputs.used, purpose) for column in columns)
        return (*self.checks, *in_range, AddUpToOne(inputs, purpose))


def is_tagged(inputs: Inputs, tag: Hashable) -> Term:
    """The condition that a row's truth has this tag. A label set must have a column for it."""
    known = dict(inputs.labelled(TRUTH))
    if known and tag not in known:
        raise MetricsError(
            f"the tag {quote(tag)} has scores, but no column in label_set, whose tags are "
            f"{listing(known)}. Give both the same tags."
        )
    return has_tag(inputs, tag)


@dataclass(frozen=True)
class _EveryLabelScored(ForbidLabels):
    scored: tuple[Hashable, ...]

    def refuse(self, seen: Sequence[Hashable]) -> None:
        others = [label for label in seen if label not in self.scored]
        raise MetricsError(
            f"{self.column} holds {listing(others) or 'a label'}, but class_scores has columns "
            f"only for {listing(self.scored)}. Add a column for every label."
        )
