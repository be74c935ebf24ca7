"""Find the top of every list in rows of any order, without moving the rows."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._kernels.jit import kernel, relaxed_kernel


@kernel
def rows_reaching(lists: Ints, values: Floats, cuts: Floats, with_equal: bool, rows: Ints) -> int:
    """Write the rows above their list's cut (`with_equal`: or at it) to `rows`. Count them."""
    count = 0
    # Every row is written, and only some are kept: the processor could not foresee a branch.
    if with_equal:
        for row in range(len(values)):
            rows[np.uint64(count)] = row
            count += values[row] >= cuts[np.uint64(lists[row])]
    else:
        for row in range(len(values)):
            rows[np.uint64(count)] = row
            count += values[row] > cuts[np.uint64(lists[row])]
    return count


@relaxed_kernel("nnan", "nsz")
def insert(lists: Ints, values: Floats, rows: Ints, highest: Floats, cuts: Floats) -> None:
    """Put some rows' values, none of them NaN, into the falling `highest` of their lists.

    A list's cut is the last value in its `highest`, which a row must beat to get in.
    """
    depth = highest.shape[1]
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        home, value = np.uint64(lists[row]), values[row]
        # Every place is rewritten, which is quicker than a branch on where the value belongs.
        offered = kept = value
        for place in range(depth):
            held = highest[home, np.uint64(place)]
            highest[home, np.uint64(place)] = kept = held if held > offered else offered
            offered = held if held < value else value
        cuts[home] = kept


@kernel
def merge(highest: Floats, other: Floats, merged: Floats) -> None:
    """The highest of each list, from those of two parts of the rows."""
    for home in range(len(highest)):
        left, right = np.uint64(0), np.uint64(0)
        for place in range(highest.shape[1]):
            first, second = highest[home, left], other[home, right]
            merged[home, place] = first if first >= second else second
            left += np.uint64(first >= second)
            right += np.uint64(first < second)


@kernel
def locate(lists: Ints, values: Floats, rows: Ints, highest: Floats, places: Ints) -> None:
    """For some rows, the first place in the flattened `highest` that holds their value."""
    depth = highest.shape[1]
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        home, value, above = np.uint64(lists[row]), values[row], 0
        for place in range(depth):
            above += highest[home, np.uint64(place)] > value
        places[index] = lists[row] * depth + above


@kernel
def count_grades(lists: Ints, grades: Ints, counts: Array) -> None:
    for row in range(len(grades)):
        counts[np.uint64(lists[row]), np.uint64(grades[row])] += 1
