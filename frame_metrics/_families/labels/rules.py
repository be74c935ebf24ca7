"""What can be a label, and the dtype in which the labels of several columns compare."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column, kind_of
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.terms import Term, example
from frame_metrics._core.text_numbers import READ_AS_NUMBERS
from frame_metrics._engines.factorize import factorize
from frame_metrics._evaluation.checks import Forbid
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.predictions import predicted_column

# A column with more distinct whole numbers than this is taken for amounts, not for classes.
MOST_NUMBERED_CLASSES = 20
FOR_AMOUNTS = (
    "For amounts, use a metric of regression such as mae, or make two classes of them, as in "
    'pl.col("amount") > 0.'
)


def require_labels(column: Column) -> None:
    if column.dtype.is_nested() or isinstance(column.dtype, pl.Object):
        raise MetricsError(f"{column} holds {column.kind}, but each row needs one plain label.")


def kind_of_label(label: Hashable) -> str:
    return kind_of(pl.Series([label]).dtype)


def require_same_kind(column: Column, label: Hashable, argument: str) -> None:
    """Refuse a label that can never equal a value of the column, such as "1" among numbers."""
    kind = kind_of_label(label)
    if column.kind not in (kind, "nothing"):
        way_out = "Give it as the column holds it."
        if column.cell_to_blame is not None:
            way_out = f"The column seems to hold numbers otherwise. {READ_AS_NUMBERS}"
        raise MetricsError(
            f"{argument} is {quote(label)}, which can never equal the {column.kind} in {column}"
            f"{_such_as(column)}. {way_out}"
        )


def label_dtype(*models: Inputs) -> pl.DataType:
    """The dtype in which the truth compares with the predicted labels of these models."""
    return common_dtype(models[0].truth, *map(predicted_column, models))


def common_dtype(truth: Column, *preds: Column) -> pl.DataType:
    """The dtype in which the labels of several columns compare by value."""
    columns = [column for column in (truth, *preds) if column.kind != "nothing"]
    for column in columns:
        require_labels(column)
        if column.kind != columns[0].kind:
            raise _never_equal(columns[0], column)
    dtypes = [column.dtype for column in columns] or [pl.Int64()]
    enums = [dtype.categories.to_list() for dtype in dtypes if isinstance(dtype, pl.Enum)]
    if len(enums) == len(dtypes):
        levels = list(dict.fromkeys(level for enum in enums for level in enum))
        return pl.Enum(next((enum for enum in enums if len(enum) == len(levels)), levels))
    if kind_of(dtypes[0]) == "text":
        return pl.String()
    if times := [dtype for dtype in dtypes if isinstance(dtype, pl.Datetime | pl.Duration)]:
        return max(times, key=lambda dtype: ("ms", "us", "ns").index(dtype.time_unit))
    is_shared = all(dtype == dtypes[0] for dtype in dtypes) and not has_fractions(dtypes[0])
    if is_shared or kind_of(dtypes[0]) != "numbers":
        return dtypes[0]
    # A gap in a file turns 0 and 1 into 0.0 and 1.0. They are still the labels 0 and 1.
    return pl.Int128() if {*map(type, dtypes)} & {pl.UInt64, pl.Int128} else pl.Int64()


def _never_equal(first: Column, second: Column) -> MetricsError:
    for column, other in ((first, second), (second, first)):
        if column.cell_to_blame is not None:
            return MetricsError(
                f"{column} holds text{_such_as(column)} among numbers, so it can never equal "
                f"{other}. {READ_AS_NUMBERS}"
            )
    hint = " If the second holds scores, pass threshold=." if has_fractions(second.dtype) else ""
    return MetricsError(
        f"{first} holds {first.kind}{_such_as(first)} and {second} holds {second.kind}"
        f'{_such_as(second)}, which can never be equal, as 1 is not "1". '
        f"Convert one of the two.{hint}"
    )


def as_labels(values: pl.Series, dtype: pl.DataType) -> pl.Series:
    is_text = kind_of(values.dtype) == "text"
    return (values.cast(pl.String) if is_text else values).cast(dtype).alias("label")


def in_truth_order(truth: Column, values: pl.Series) -> tuple[Ints, pl.Series]:
    """Codes and sorted distinct labels. An Enum in the truth gives the order, with others last."""
    codes, seen = factorize(values)
    if not isinstance(truth.dtype, pl.Enum) or isinstance(values.dtype, pl.Enum):
        return codes, seen
    places = seen.cast(truth.dtype, strict=False).to_physical().cast(pl.Int64).fill_null(1 << 40)
    order = np.argsort(places.to_numpy(), kind="stable")
    return np.argsort(order)[codes], seen.gather(order)


def has_fractions(dtype: pl.DataType) -> bool:
    return dtype.is_float() or dtype.is_decimal()


def is_fraction(column: Column) -> Term:
    """The condition that a row's number is not whole."""
    return ~column.number.floor().eq(column.number)


def whole_labels(inputs: Inputs, for_scores: str = "pass threshold=") -> tuple[Check, ...]:
    """Checks that scores were not passed for labels."""
    return (
        *no_fractions(inputs, predicted_column(inputs), f"If these are scores, {for_scores}."),
        *no_fractions(inputs, inputs.truth, f"The truth comes first. {FOR_AMOUNTS}"),
    )


def no_fractions(inputs: Inputs, column: Column, hint: str) -> tuple[Check, ...]:
    if not has_fractions(column.dtype):
        return ()
    is_odd = is_fraction(column) | (abs(column.number) >= 2.0**63)
    message = f"holds {{}}, which is no label. {hint} If they are labels, cast them to text."
    return (Forbid(column, is_odd & inputs.used, message),)


@dataclass(frozen=True)
class ForbidLabels(Check):
    """No row may meet the condition. If one does, `refuse` gets the column's distinct labels."""

    looks_further = True

    column: Column
    condition: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        return (example(1, self.condition),)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        if found[0] is not None:
            self.refuse(evaluation.labels(self.column))

    def refuse(self, seen: Sequence[Any]) -> None:
        raise NotImplementedError


def _such_as(column: Column) -> str:
    return "" if column.example is None else f" (such as {quote(column.example)})"
