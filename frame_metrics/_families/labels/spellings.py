"""The rule that the positive label has one spelling, since any other would count as negative."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.spellings import OtherSpellings
from frame_metrics._core.terms import Term, example, matches
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.predictions import class_columns


def one_spelling(inputs: Inputs, pos_label: Hashable, *columns: Column) -> tuple[Check, ...]:
    """Checks that no label of these columns is the positive one, spelt in another way."""
    if not isinstance(pos_label, str):
        return ()
    others = OtherSpellings(pos_label)
    if others.among(map(str, class_columns(inputs))):
        # A model with scores for two spellings shows that they are two classes.
        return ()
    return tuple(
        _OneSpelling(column, others, inputs.used)
        for column in columns
        if column.kind == "text" and (not column.grades or others.among(map(str, column.grades)))
    )


@dataclass(frozen=True)
class _OneSpelling(Check):
    looks_further = True

    column: Column
    others: OtherSpellings
    used: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        return (example(1, matches(self.column.alias, self.others) & self.used),)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        if found[0] is not None:
            label, others = quote(self.others.label), self.others
            raise MetricsError(
                f"{self.column} holds {listing(others.among(evaluation.labels(self.column)))}, "
                f"which would count as negative, but differs from pos_label={label} only in case "
                "or spaces. Strip and lower-case the labels, and pos_label too. If they are "
                f"different classes, pass in place of the column whether it equals {label}."
            )
