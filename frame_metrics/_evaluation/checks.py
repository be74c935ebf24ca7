"""The rules on what a column may hold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.terms import Term, example
from frame_metrics._core.text_numbers import READ_AS_NUMBERS, TO_FIND_THE_CELL
from frame_metrics._engines.contract import CellKey
from frame_metrics._evaluation.evaluation import Check, Evaluation


@dataclass(frozen=True)
class Forbid(Check):
    """No row may meet the condition. In the message, `{}` is the `value` of one that does."""

    column: Column
    condition: Term
    message: str
    value: Term | None = None

    @property
    def examples(self) -> tuple[Term, ...]:
        return (example(self.column.number if self.value is None else self.value, self.condition),)

    def refused_rows(self, by: Sequence[CellKey]) -> Term | None:
        return self.condition if self.column.alias in by else None

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        if found[0] is not None:
            shown = repr(found[0]).removesuffix(".0")
            raise MetricsError(f"{self.column} {self.message.replace('{}', shown, 1)}")


def require_numbers(column: Column, purpose: str) -> None:
    """Refuse, from the schema alone, a column that arithmetic cannot use."""
    if column.kind == "text":
        if (cell := column.example) is not None:
            fault, way_out = f"holds text, such as {quote(cell)}", READ_AS_NUMBERS
        elif column.text and (texts := column.text()) is not None and texts.has_nulls():
            fault, way_out = "is empty and typed as text", "Fill it, or cast it to numbers."
        else:
            fault, way_out = "holds text", f"{READ_AS_NUMBERS} {TO_FIND_THE_CELL}"
        raise MetricsError(f"{column} {fault}, but {purpose} needs numbers. {way_out}")
    if column.kind not in ("numbers", "nothing"):
        raise MetricsError(
            f"{column} holds {column.kind}, but {purpose} needs numbers. Convert it first."
        )


def finite(column: Column, among: Term, role: str) -> Forbid:
    message = (
        f"holds {{}}, but {role} cannot be infinite. Filter such rows out, or set them to null."
    )
    return Forbid(column, column.number.is_infinite() & among, message)


def probability(column: Column, among: Term, purpose: str) -> Forbid:
    message = (
        f"holds {{}}, but {purpose} needs probabilities from 0 to 1. "
        "Convert logits or percentages first."
    )
    return Forbid(column, ((column.number < 0) | (column.number > 1)) & among, message)
