"""The check that a source gives the same rows each time that a call reads it.

Every read also takes a few control sums over all rows, and these controls must equal those of the
first read. A call that knows it will read again takes the number of rows and a checksum. Any other
call adds nothing to its first read: if a second one turns out to be needed, that repeats the sums
of the first, which are all that the answer takes from it.

The lazy halves and folds of a split are read by separate calls of `collect`. They take other sums,
which also show the order of the rows, and compare them by the same `Reading`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from frame_metrics._core.columns import kind_of
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import ALWAYS, ONE, Term, combine, number, total, where

ROW_COUNT = total(1, ALWAYS)
# A column that the engine supplies: a hash of each row's `hashed_columns`, from 0 to 1.
ROW_HASH = "row_hash"
HASH_VALUES = 2**20
# More floats than this share their logarithms, or an embedding's checksum would take long to plan.
MOST_LOGARITHMS = 8

# Floats that a query has itself added up differ in their last bits from one read to the next, so
# each row's part of a sum may be off by this share. Such errors add up as the root of their number.
ROW_TOLERANCE = 1e-5
# For the rounding of the sum itself.
SUM_TOLERANCE = 1e-8

WAY_OUT = "Collect or cache it, or save it as a table, first."


@dataclass(frozen=True)
class Reading:
    """Sums over the rows of one read, and how far rounding alone can move each."""

    sums: Sequence[float]
    slacks: Sequence[float]

    def repeats(self, earlier_sums: Iterable[float]) -> bool:
        triples = zip(self.sums, earlier_sums, self.slacks, strict=True)
        return all(math.isfinite(now) and abs(now - then) <= slack for now, then, slack in triples)


class Readings:
    """The reads that one call makes of one source."""

    def __init__(self, schema: Mapping[str, pl.DataType]) -> None:
        self._schema = schema
        # Set before the first read, if another is known to follow.
        self.will_repeat = False
        self._checksum: Term | None = None
        self._first: dict[Term, float] = {}

    @property
    def have_begun(self) -> bool:
        return bool(self._first)

    def controls(self, aggregates: Sequence[Term] = ()) -> tuple[Term, ...]:
        """The sums that the next read must take, if it is made for these aggregates."""
        if self._first:
            return tuple(dict.fromkeys([*self._first, *map(self._magnitude, self._first)]))
        sums = tuple(term for term in aggregates if term.op == "sum")
        if not self.will_repeat and any(map(_is_count, sums)):
            return sums
        self._checksum = _checksum(self._schema)
        return ROW_COUNT, self._checksum

    def confirm(self, found: Mapping[Term, float]) -> None:
        """Take the controls of a read, and raise if it saw other rows than the first."""
        if not self._first:
            self._first = {term: value for term, value in found.items() if math.isfinite(value)}
            return
        rows_before, rows_now = _most_counted(self._first), _most_counted(found)
        if rows_before and not rows_now:
            raise MetricsError(
                "this call reads the frame more than once, and it gave no rows when it was read "
                f"again, as a stream such as an Arrow RecordBatchReader does. {WAY_OUT}"
            )
        share = ROW_TOLERANCE / math.sqrt(max(rows_before, 1)) + SUM_TOLERANCE
        controls = self._first
        slacks = [0 if _is_count(c) else share * found[self._magnitude(c)] for c in controls]
        if not Reading([found[control] for control in controls], slacks).repeats(controls.values()):
            raise other_rows()

    def _magnitude(self, control: Term) -> Term:
        """The sum without signs. A sum that cancels would understate its rounding."""
        if _is_count(control) or control is self._checksum:
            return control
        value, rows = control.operands
        return total(abs(value), rows)


def hashed_columns(schema: Mapping[str, pl.DataType]) -> list[str]:
    """The columns of single values that are exact, and so must come back bit for bit."""
    return [
        alias
        for alias, dtype in schema.items()
        if not dtype.is_float()
        and (kind_of(dtype) in ("numbers", "text") or dtype.is_temporal() or dtype == pl.Binary)
    ]


def other_rows() -> MetricsError:
    return MetricsError(
        "this call reads the frame more than once, and it gave other rows when it was read again, "
        f"as an unseeded sample or a table that is being written does. {WAY_OUT}"
    )


def _checksum(schema: Mapping[str, pl.DataType]) -> Term:
    """Each row adds from 1 to 1.5, by all its values. A float moves that no more than it moves."""
    floats = [number(alias) for alias, dtype in schema.items() if dtype.is_float()]
    bundles = (floats[start::MOST_LOGARITHMS] for start in range(MOST_LOGARITHMS))
    parts = [_compressed(_weighted_sum(bundle)) for bundle in bundles if bundle]
    if hashed_columns(schema):
        parts.append(number(ROW_HASH))
    mixed = _weighted_sum(parts or [ONE])
    # A zigzag, which has no jumps. Unlike a plain sum, it shows which values share a row.
    return total(abs(mixed - mixed.floor() - 0.5) + 1, ALWAYS)


def _weighted_sum(values: Sequence[Term]) -> Term:
    """Unequal factors tell the columns apart."""
    weighted = [value * (place + 1) ** -0.5 for place, value in enumerate(values)]
    return combine(operator.add, weighted)


def _compressed(value: Term) -> Term:
    """A logarithm with the value's sign. It is finite also for infinities and missing values."""
    size = (abs(value) + 1).log()
    return where(size < math.inf, where(value < 0, -size, size), math.pi)


def _is_count(control: Term) -> bool:
    return control.operands[0] is ONE


def _most_counted(controls: Mapping[Term, float]) -> float:
    return max(value for term, value in controls.items() if _is_count(term))
