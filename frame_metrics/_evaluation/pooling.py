"""Aggregates of larger parts from those of smaller ones, without reading the rows again."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.terms import Term
from frame_metrics._engines.contract import Cells
from frame_metrics._engines.factorize import combine_codes, factorize


def rolled_up(aggregate: Term, values: Floats, codes: Ints, size: int) -> Floats:
    """The aggregate for each code below `size`, from its value in the parts that have that code."""
    if aggregate.op == "example":
        return values
    if aggregate.op == "sum":
        return sum_by(codes, values, size)
    extremes = np.full(size, np.nan)
    (np.fmin if aggregate.op == "min" else np.fmax).at(extremes, codes, values)
    return extremes


def pooled_cells(cells: Cells, aggregates: Sequence[Term]) -> Cells:
    """The cells of all groups together."""
    coded = [factorize(key) for key in cells.keys]
    codes, members = combine_codes([(codes, len(uniques)) for codes, uniques in coded])
    size = len(members[0])
    return Cells(
        np.zeros(size, np.int64),
        [uniques.gather(member) for (_, uniques), member in zip(coded, members, strict=True)],
        {term: rolled_up(term, cells.values[term], codes, size) for term in aggregates},
    )
