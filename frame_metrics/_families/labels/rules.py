"""The rules on labels: which is positive, when two are equal, and how a score meets a threshold."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column, kind_of
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.terms import ALWAYS, Term, constant, example, matches
from frame_metrics._core.text_numbers import READ_AS_NUMBERS, cell_to_blame
from frame_metrics._engines.factorize import factorize
from frame_metrics._evaluation.checks import Forbid, require_numbers
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.predictions import predicted_column
from frame_metrics._families.labels.spellings import one_spelling

# More whole numbers than so many are taken for amounts, and not for classes.
MOST_NUMBERED_CLASSES = 20
_FOR_AMOUNTS = (
    "For amounts, use a metric of regression such as mae, or make two classes of them, as in "
    'pl.col("amount") > 0.'
)


def positive_rows(inputs: Inputs, pos_label: Hashable) -> tuple[Term, tuple[Check, ...]]:
    """The condition that a row's truth is positive, and the checks that it relies on."""
    truth = inputs.truth
    require_labels(truth)
    if pos_label is not None:
        require_same_kind(truth, pos_label, "pos_label")
        checks = _PositiveOccurs(truth, pos_label), *one_spelling(inputs, pos_label, truth)
        return matches(truth.alias, pos_label), checks
    if truth.kind != "numbers":
        return ~ALWAYS, (_NeedsPositive(truth, inputs.used),)
    is_boolean = isinstance(truth.dtype, pl.Boolean)
    return truth.number.eq(1), () if is_boolean else (_ZeroOrOne(truth, inputs.used),)


def flagged_rows(score: Column, threshold: float | Column) -> Term:
    """The condition that a score reaches the threshold, in the score's own precision."""
    require_numbers(score, "a threshold")
    if not isinstance(threshold, Column):
        return score.number >= constant(in_precision_of(score, [threshold])[0])
    require_numbers(threshold, "a threshold")
    if isinstance(score.dtype, pl.Float16):
        raise MetricsError(f"{score} is Float16. Cast it to Float32 to use a column of thresholds.")
    is_single = isinstance(score.dtype, pl.Float32)
    return score.number >= (threshold.number.as_float32() if is_single else threshold.number)


@np.errstate(over="ignore")
def in_precision_of(score: Column, values: Iterable[float]) -> tuple[float, ...]:
    narrow: dict[Any, Any] = {pl.Float32: np.float32, pl.Float16: np.float16}
    rounded = np.array(list(values), np.float64).astype(narrow.get(type(score.dtype), np.float64))
    return tuple(rounded.tolist())


def require_labels(column: Column) -> None:
    if column.dtype.is_nested() or isinstance(column.dtype, pl.Object):
        raise MetricsError(f"{column} holds {column.kind}, but each row needs one plain label.")


def require_same_kind(column: Column, label: Hashable, argument: str) -> None:
    kind = kind_of(pl.Series([label]).dtype)
    if column.kind not in (kind, "nothing"):
        way_out = "Give it as the column holds it."
        if column.cell_to_blame is not None:
            way_out = f"The column seems to hold numbers otherwise. {READ_AS_NUMBERS}"
        raise MetricsError(
            f"{argument} is {quote(label)}, which can never equal the {column.kind} in {column}"
            f"{_such_as(column)}. {way_out}"
        )


def common_dtype(truth: Column, *preds: Column) -> pl.DataType:
    """The dtype in which the labels of several columns compare by value."""
    columns = [column for column in (truth, *preds) if column.kind != "nothing"]
    for column in columns:
        require_labels(column)
        if column.kind != (first := columns[0]).kind:
            for spoilt in (own for own in (first, column) if own.cell_to_blame is not None):
                raise MetricsError(
                    f"{spoilt} holds text{_such_as(spoilt)} among numbers, so it can never equal "
                    f"{column if spoilt is first else first}. {READ_AS_NUMBERS}"
                )
            may_be_scores = has_fractions(column.dtype)
            hint = " If the second holds scores, pass threshold=." if may_be_scores else ""
            raise MetricsError(
                f"{first} holds {first.kind}{_such_as(first)} and {column} holds {column.kind}"
                f'{_such_as(column)}, which can never be equal, as 1 is not "1". '
                f"Convert one of the two.{hint}"
            )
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


def as_labels(values: pl.Series, dtype: pl.DataType) -> pl.Series:
    is_text = kind_of(values.dtype) == "text"
    return (values.cast(pl.String) if is_text else values).cast(dtype).alias("label")


def in_truth_order(truth: Column, values: pl.Series) -> tuple[Ints, pl.Series]:
    """Codes and distinct labels: sorted, or as in the truth's Enum and then those that it lacks."""
    codes, seen = factorize(values)
    if not isinstance(truth.dtype, pl.Enum) or isinstance(values.dtype, pl.Enum):
        return codes, seen
    places = seen.cast(truth.dtype, strict=False).to_physical().cast(pl.Int64).fill_null(1 << 40)
    order = np.argsort(places.to_numpy(), kind="stable")
    return np.argsort(order)[codes], seen.gather(order)


def has_fractions(dtype: pl.DataType) -> bool:
    return dtype.is_float() or dtype.is_decimal()


def whole_labels(inputs: Inputs, for_scores: str = "pass threshold=") -> tuple[Check, ...]:
    """Checks that scores were not passed for labels."""
    return (
        *no_fractions(inputs, predicted_column(inputs), f"If these are scores, {for_scores}."),
        *no_fractions(inputs, inputs.truth, f"The truth comes first. {_FOR_AMOUNTS}"),
    )


def no_fractions(inputs: Inputs, column: Column, hint: str) -> tuple[Check, ...]:
    if not has_fractions(column.dtype):
        return ()
    is_odd = ~column.number.floor().eq(column.number) | (abs(column.number) >= 2.0**63)
    message = f"holds {{}}, which is no label. {hint} If they are labels, cast them to text."
    return (Forbid(column, is_odd & inputs.used, message),)


def infer_positive(seen: Sequence[Any], where: str, also: str = "") -> None:
    """Refuse to take 1 for the positive label unless the labels leave no doubt."""
    if set(seen) <= {0, 1} or set(seen) <= {-1, 1}:
        return
    if fractions := [label for label in seen if isinstance(label, float | Decimal) and label % 1]:
        raise MetricsError(
            f"{where} holds {fractions[0]}, which is no label. The truth comes first, and "
            f"then the scores. {_FOR_AMOUNTS} If these are labels, cast them to text."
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
                f"classes. {_FOR_AMOUNTS} If they are classes, name one with pos_label={also}."
            )
        raise MetricsError(
            f"{labels}, and it is not clear which is positive. If they are classes, name one with "
            f"pos_label={also}. {_FOR_AMOUNTS}"
        )
    raise MetricsError(
        f"{labels}, and it is not clear which is positive. "
        f"Pass pos_label=, such as pos_label={quote(seen[-1])}{also}."
    )


def _infer_from_truth(truth: Column, seen: Sequence[Any]) -> None:
    for_classes = ", for one class against the rest. A score for each class goes in fm.class_scores"
    infer_positive(seen, str(truth), for_classes if len(seen) > 2 else "")


def require_occurring(truth: Column, pos_label: Hashable, seen: Sequence[Any]) -> None:
    if len(seen) > 1 and pos_label not in seen:
        raise MetricsError(
            f"pos_label={quote(pos_label)} never occurs in {truth}, whose labels are "
            f"{listing(seen)}. Pass one of those."
        )


def _such_as(column: Column) -> str:
    return "" if column.example is None else f" (such as {quote(column.example)})"


@dataclass(frozen=True)
class _ZeroOrOne(Check):
    truth: Column
    used: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        label = self.truth.number
        kinds = ~(label.eq(0) | abs(label).eq(1)), label.eq(-1), label.eq(0), label.eq(1)
        return tuple(example(label, kind & self.used) for kind in kinds)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        seen = sorted(label for label in found if label is not None)
        if set(seen) <= {0, 1} or set(seen) <= {-1, 1}:
            return
        if evaluation or any(label % 1 for label in seen):
            _infer_from_truth(self.truth, evaluation.labels(self.truth) if evaluation else seen)
        # These are only examples, which do not tell classes from amounts.
        raise MetricsError(
            f"{self.truth} holds labels such as {listing(map(int, seen))}, and it is not clear "
            f"which is positive. If they are classes, name one with pos_label=. {_FOR_AMOUNTS}"
        )


@dataclass(frozen=True)
class _NeedsPositive(Check):
    """Labels that are no numbers need `pos_label`. The error lists them."""

    looks_further = True

    truth: Column
    used: Term

    @property
    def examples(self) -> tuple[Term, ...]:
        return (example(1, self.used),)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        if found[0] is not None:
            _infer_from_truth(self.truth, evaluation.labels(self.truth))


@dataclass(frozen=True)
class _PositiveOccurs(Check):
    holds_for_any_part = False

    truth: Column
    pos_label: Hashable

    @property
    def examples(self) -> tuple[Term, ...]:
        return (example(1, matches(self.truth.alias, self.pos_label)),)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        if found[0] is None and evaluation:
            require_occurring(self.truth, self.pos_label, evaluation.labels(self.truth))
