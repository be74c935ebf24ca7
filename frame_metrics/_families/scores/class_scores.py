"""`fm.class_scores`, a column of scores for each class, and its checks."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.given_labels import as_label
from frame_metrics._core.terms import Term, combine, example, matches, where
from frame_metrics._evaluation.checks import probability, require_numbers
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, ColumnsByLabel, ColumnSet, Inputs
from frame_metrics._families.labels.rules import require_labels, require_same_kind
from frame_metrics._families.scores.probability_sums import AddUpToOne


class ClassScores(ColumnsByLabel):
    """What `fm.class_scores` returns: one model's columns of scores, one for each label."""

    _maker = "class_scores"
    _not_here = (
        "this needs one column of predictions. fm.class_scores(...) is for log_loss, "
        "brier, roc_auc, average_precision and top_k_accuracy, and with pos_label= for "
        "gini, ks and ece."
    )

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        if not isinstance(columns, Mapping) or len(columns) < 2:
            raise MetricsError("class_scores takes {label: column} for at least two labels.")
        super().__init__(
            {
                as_label("a label of class_scores", label): column
                for label, column in columns.items()
            }
        )

    def __repr__(self) -> str:
        return f"class_scores({self._columns!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return class_scores, (self._columns,)


def class_scores(columns: Mapping[Any, Any]) -> ClassScores:
    """One model's scores for several classes, so that they are not taken for several models.

    Examples:
        >>> df = pl.DataFrame({"y": ["cat", "dog"], "p_cat": [0.8, 0.4], "p_dog": [0.2, 0.6]})
        >>> df.metrics.roc_auc("y", fm.class_scores({"cat": "p_cat", "dog": "p_dog"}))
        1.0
    """
    return ClassScores(columns)


class_scores.__module__ = "frame_metrics"


def against_the_rest(inputs: Inputs, pos_label: Hashable) -> Inputs:
    """With a positive label, a score for each class comes down to that class's own."""
    if pos_label is None or not inputs.labelled(PREDICTION):
        return inputs
    columns = dict(inputs.labelled(PREDICTION))
    if pos_label not in columns:
        raise MetricsError(
            f"pos_label={quote(pos_label)} has no column in class_scores, whose labels are "
            f"{listing(columns)}. Pass one of those, or leave it out to score all classes."
        )
    return inputs.having(PREDICTION, columns[pos_label]).including(*columns.values())


class ClassColumns:
    def __init__(self, inputs: Inputs, purpose: str) -> None:
        given = inputs.given(PREDICTION)
        if isinstance(given, ColumnSet) and given.kind and given.kind is not ClassScores:
            raise MetricsError(
                f"{purpose} needs scores, not fm.{given.kind._maker}(...). Pass one column, or "
                "fm.class_scores(...)."
            )
        require_labels(inputs.truth)
        for label, column in inputs.labelled(PREDICTION):
            require_same_kind(inputs.truth, label, "a label of class_scores")
            require_numbers(column, purpose)
        self.inputs = inputs
        self.purpose = purpose
        self.is_truth = tuple(
            matches(inputs.truth.alias, label) for label, _ in inputs.labelled(PREDICTION)
        )
        self.scores = tuple(column.number for _, column in inputs.labelled(PREDICTION))
        unscored = ~combine(operator.or_, self.is_truth) & inputs.used
        self.checks: tuple[Check, ...] = (_EveryLabelScored(inputs, unscored),)

    @property
    def of_truth(self) -> Term:
        """The score of each row's true class."""
        pairs = zip(self.is_truth, self.scores, strict=True)
        return combine(operator.add, [where(is_truth, score, 0) for is_truth, score in pairs])

    @property
    def probability_checks(self) -> tuple[Check, ...]:
        inputs = self.inputs
        return (
            *self.checks,
            *(
                probability(column, inputs.used, self.purpose)
                for _, column in inputs.labelled(PREDICTION)
            ),
            AddUpToOne(inputs, self.purpose),
        )


@dataclass(frozen=True)
class _EveryLabelScored(Check):
    looks_further = True

    inputs: Inputs
    unscored: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        return (example(1, self.unscored),)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        if found[0] is not None:
            truth, scored = (
                self.inputs.truth,
                [label for label, _ in self.inputs.labelled(PREDICTION)],
            )
            others = [label for label in evaluation.labels(truth) if label not in scored]
            raise MetricsError(
                f"{truth} holds {listing(others) or 'a label'}, but class_scores has columns only "
                f"for {listing(scored)}. Add a column for every label."
            )
