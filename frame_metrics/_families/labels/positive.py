"""Which label is positive: the one that `pos_label=` names, or 1 where that is beyond doubt."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.spellings import OtherSpellings
from frame_metrics._core.terms import ALWAYS, Term, example, matches
from frame_metrics._core.text_numbers import READ_AS_NUMBERS, cell_to_blame
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._families.labels.predictions import class_columns, predicted_column, predicts
from frame_metrics._families.labels.rules import (
    FOR_AMOUNTS,
    MOST_NUMBERED_CLASSES,
    ForbidLabels,
    no_fractions,
    require_labels,
    require_same_kind,
)


def positive_rows(inputs: Inputs, pos_label: Hashable) -> tuple[Term, tuple[Check, ...]]:
    """The condition that a row's truth is positive, and the checks that it relies on."""
    truth = inputs.truth
    require_labels(truth)
    if pos_label is not None:
        require_same_kind(truth, pos_label, "pos_label")
        checks = PositiveOccurs(truth, pos_label), *one_spelling(inputs, pos_label, truth)
        return matches(truth.alias, pos_label), checks
    return _is_one(truth, inputs.used)


def predicted_positive(inputs: Inputs, pos_label: Hashable) -> tuple[Term, tuple[Check, ...]]:
    """The same for a row's predicted label, without a look at the truth."""
    pred, classes = predicted_column(inputs), class_columns(inputs)
    require_labels(pred)
    checks = no_fractions(inputs, pred, "If these are scores, pass threshold=.")
    if pos_label is not None:
        require_same_kind(pred, pos_label, "pos_label")
        spelling = one_spelling(inputs, pos_label, *inputs.columns_in(PREDICTION))
        return predicts(inputs, pos_label), (*checks, *spelling)
    if classes:
        infer_positive(list(classes), str(pred))
        return predicts(inputs, 1), ()
    flagged, of_labels = _is_one(pred, inputs.used)
    return flagged, (*checks, *of_labels)


def _is_one(column: Column, used: Term) -> tuple[Term, tuple[Check, ...]]:
    if column.kind != "numbers":
        return ~ALWAYS, (_NeedsPositive(column, used),)
    is_boolean = isinstance(column.dtype, pl.Boolean)
    return column.number.eq(1), () if is_boolean else (_ZeroOrOne(column, used),)


def one_spelling(inputs: Inputs, pos_label: Hashable, *columns: Column) -> tuple[Check, ...]:
    """Checks against other spellings of the positive label, which would count as negative."""
    if not isinstance(pos_label, str):
        return ()
    others = OtherSpellings(pos_label)
    if others.among(map(str, class_columns(inputs))):
        # A model with scores for two spellings shows that they are two classes.
        return ()
    return tuple(
        _OneSpelling(column, matches(column.alias, others) & inputs.used, others)
        for column in columns
        if column.kind == "text" and (not column.grades or others.among(map(str, column.grades)))
    )


def infer_positive(seen: Sequence[Any], where: str, also: str = "") -> None:
    """Refuse to take 1 for the positive label unless the labels leave no doubt."""
    if _is_plainly_binary(seen):
        return
    if fractions := [label for label in seen if isinstance(label, float | Decimal) and label % 1]:
        raise MetricsError(
            f"{where} holds {fractions[0]}, which is no label. The truth comes first, and "
            f"then the scores. {FOR_AMOUNTS} If these are labels, cast them to text."
        )
    labels = f"the labels in {where} are {listing(seen)}"
    if isinstance(seen[0], str) and (cell := cell_to_blame(pl.Series(seen))) is not None:
        raise MetricsError(
            f"{labels}, which are text, since {quote(cell)} is no number. {READ_AS_NUMBERS} If "
            f"they are meant as text, pass pos_label={also}."
        )
    if len(seen) > 2 and isinstance(seen[0], int | float | Decimal):
        if len(seen) > MOST_NUMBERED_CLASSES or seen[-1] - seen[0] >= 2 * len(seen):
            raise MetricsError(
                f"{where} holds {listing(seen)}, which look like amounts, but this needs two "
                f"classes. {FOR_AMOUNTS} If they are classes, name one with pos_label={also}."
            )
        raise MetricsError(
            f"{labels}, and it is not clear which is positive. If they are classes, name one with "
            f"pos_label={also}. {FOR_AMOUNTS}"
        )
    raise MetricsError(
        f"{labels}, and it is not clear which is positive. "
        f"Pass pos_label=, such as pos_label={quote(seen[-1])}{also}."
    )


def _is_plainly_binary(seen: Sequence[Any]) -> bool:
    return set(seen) <= {0, 1} or set(seen) <= {-1, 1}


def _infer_from_truth(truth: Column, seen: Sequence[Any]) -> None:
    for_classes = ", for one class against the rest. A score for each class goes in fm.class_scores"
    infer_positive(seen, str(truth), for_classes if len(seen) > 2 else "")


def require_occurring(truth: Column, pos_label: Hashable, seen: Sequence[Any]) -> None:
    if len(seen) > 1 and pos_label not in seen:
        raise MetricsError(
            f"pos_label={quote(pos_label)} never occurs in {truth}, whose labels are "
            f"{listing(seen)}. Pass one of those."
        )


@dataclass(frozen=True)
class _ZeroOrOne(Check):
    """Without `pos_label`, a truth of numbers must hold 0 and 1, or −1 and 1."""

    truth: Column
    used: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        label = self.truth.number
        kinds = ~(label.eq(0) | abs(label).eq(1)), label.eq(-1), label.eq(0), label.eq(1)
        return tuple(example(label, kind & self.used) for kind in kinds)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        seen = sorted(label for label in found if label is not None)
        if _is_plainly_binary(seen):
            return
        if evaluation or any(label % 1 for label in seen):
            _infer_from_truth(self.truth, evaluation.labels(self.truth) if evaluation else seen)
        # Without an evaluation there are only examples, which cannot tell classes from amounts.
        raise MetricsError(
            f"{self.truth} holds labels such as {listing(map(int, seen))}, and it is not clear "
            f"which is positive. If they are classes, name one with pos_label=. {FOR_AMOUNTS}"
        )


@dataclass(frozen=True)
class PositiveOccurs(Check):
    """A `pos_label` must occur in the truth, unless that has only one class."""

    holds_for_any_part = False

    truth: Column
    pos_label: Hashable
    # Other rows that vouch for the label, as those that predict it do while truths are yet to come.
    vouching: Term | None = None

    @property
    def examples(self) -> tuple[Term, ...]:
        in_truth = matches(self.truth.alias, self.pos_label)
        return (example(1, in_truth if self.vouching is None else in_truth | self.vouching),)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        if found[0] is None and evaluation:
            require_occurring(self.truth, self.pos_label, evaluation.labels(self.truth))


class _NeedsPositive(ForbidLabels):
    """Labels other than numbers need `pos_label`."""

    def refuse(self, seen: Sequence[Any]) -> None:
        _infer_from_truth(self.column, seen)


@dataclass(frozen=True)
class _OneSpelling(ForbidLabels):
    others: OtherSpellings

    def refuse(self, seen: Sequence[Any]) -> None:
        label = quote(self.others.label)
        raise MetricsError(
            f"{self.column} holds {listing(self.others.among(seen))}, which would count as "
            f"negative, but differs from pos_label={label} only in case or spaces. Strip and "
            "lower-case the labels, and pos_label too. If they are different classes, pass in "
            f"place of the column whether it equals {label}."
        )
