"""Aggregate many terms by group in NumPy, a block of rows at a time.

A block's arrays stay in the processor's cache, and each is dropped after its last use. Memory
therefore grows with neither the rows nor the number of terms.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.terms import Term
from frame_metrics._engines.numpy_terms import EMPTY, MERGE, run_steps, steps_for
from frame_metrics._engines.rows import Rows
from frame_metrics._kernels.threads import blocks, in_threads, spans


def aggregate(
    rows: Rows, aggregates: tuple[Term, ...], codes: Callable[[slice], Ints] | None, size: int
) -> dict[Term, Floats]:
    """Each aggregate for each code below `size`. Without codes all rows are one group."""
    steps = steps_for(aggregates)

    @np.errstate(all="ignore")
    def of_span(span: slice) -> dict[Term, Floats]:
        totals = {t: np.full(1 if t.op == "example" else size, EMPTY[t.op]) for t in aggregates}
        for block in blocks(span):
            # `bincount` would copy codes that are read-only again for each sum.
            of_block = np.require(codes(block), requirements="W") if codes else None
            adder = _Adder(totals, of_block, block.stop - block.start)
            run_steps(steps, partial(rows.leaf_in, block), adder.add)
        return totals

    # Each span costs a table of totals.
    totals, *others = in_threads(of_span, spans(rows.length, max(1 << 22, 64 * size)), "Summing")
    with np.errstate(all="ignore"):
        for other in others:
            for term, values in totals.items():
                MERGE[term.op](values, other[term], out=values)
    return totals


class _Adder:
    """Adds one block's values to the totals of their groups."""

    def __init__(self, totals: dict[Term, Floats], codes: Ints | None, length: int) -> None:
        self._totals, self._codes, self._length = totals, codes, length
        # The rows that meet the latest condition: None for all. Then their codes, and how many
        # of them have each code.
        self._condition: Any = np.True_
        self._places: Ints | None = None
        self._chosen_codes = codes
        self._counts: Ints | None = None

    def add(self, term: Term, values: Any, condition: Any) -> None:
        if condition is np.False_:
            return
        if term.op == "example":
            if np.isnan(self._totals[term][0]):
                self._totals[term][0] = values[condition.argmax()] if values.ndim else values
            return
        if self._codes is None and term.op == "sum" and condition.ndim and not values.ndim:
            # Every row adds the same value, so counting the rows is enough.
            self._totals[term][0] += values * np.count_nonzero(condition)
            return
        if condition is not self._condition:
            self._choose(condition)
        if values.ndim and self._places is not None:
            values = values.take(self._places)
        totals, codes, merge = self._totals[term], self._chosen_codes, MERGE[term.op]
        if codes is None:
            if term.op == "sum" and not values.ndim:
                values = values * (self._length if self._places is None else len(self._places))
            totals[0] = merge(totals[0], merge.reduce(values, axis=None, dtype=np.float64))
        elif term.op != "sum" or len(totals) > len(codes):
            merge.at(totals, codes, values.astype(np.float64, copy=False))
        elif values.ndim:
            # Summed apart from the totals, which keeps the rounding of a long sum small.
            totals += np.bincount(codes, values, len(totals))
        else:
            if self._counts is None:
                self._counts = np.bincount(codes, None, len(totals))
            totals += np.where(self._counts, self._counts * values, 0)

    def _choose(self, condition: Any) -> None:
        """Aggregates that follow each other mostly have one condition, so its rows are kept."""
        self._condition, self._chosen_codes, self._counts = condition, self._codes, None
        self._places = np.flatnonzero(condition) if condition.ndim else None
        if self._codes is not None and self._places is not None:
            self._chosen_codes = self._codes.take(self._places)
