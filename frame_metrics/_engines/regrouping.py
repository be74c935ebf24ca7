"""Groups that are made of the finer ones that an engine sums: subtotals, windows, whole units.

The fine groups are put in an order in which each new group is a run of them. Runs may overlap, as
rolling windows do. Aggregates are merged over the runs, and the rows are not read again.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, expanded, sum_by
from frame_metrics._core.terms import Term
from frame_metrics._engines.factorize import combine_keys, factorize
from frame_metrics._engines.numpy_terms import EMPTY, MERGE


@dataclass(frozen=True, eq=False)
class Regrouping:
    # A row for each new group. Without keys it has no column, and there is one group.
    key_table: pl.DataFrame
    # The fine groups, in the order of the runs.
    order: Ints
    # Where in that order each run starts and stops. Neither ever falls, and no run is empty.
    start: Ints
    stop: Ints
    # The new group of each run. Any other group is empty.
    group: Ints

    @property
    def n_groups(self) -> int:
        return self.key_table.height if self.key_table.width else 1

    @cached_property
    def overlaps(self) -> bool:
        return bool((self.start[1:] < self.stop[:-1]).any())

    def members(self) -> tuple[Ints, Ints]:
        """Every pair of a fine group and a new group that holds it."""
        run, place = expanded(self.start, self.stop)
        return self.order[place], self.group[run]

    def part(self, runs: slice | Ints) -> Regrouping:
        """Some of the runs, as groups numbered from 0."""
        group = self.group[runs]
        return replace(
            self,
            key_table=self.key_table[group],
            start=self.start[runs],
            stop=self.stop[runs],
            group=np.arange(len(group)),
        )

    def merged(self, aggregate: Term, values: Floats) -> Floats:
        """An aggregate in each new group, from its value in each fine one."""
        if aggregate.op == "example":
            return values
        found = np.full(self.n_groups, EMPTY[aggregate.op])
        found[self.group] = over_runs(aggregate, values[self.order], self.start, self.stop)
        return found

    def merged_cells(
        self, group: Ints, keys: list[pl.Series], values: dict[Term, Floats]
    ) -> tuple[Ints, list[pl.Series], dict[Term, Floats]]:
        """The same for cells. The new ones come sorted by group, and then by their keys."""
        kind, distinct = combine_keys([factorize(key) for key in keys])
        places = np.empty(len(self.order), np.int64)
        places[self.order] = np.arange(len(self.order))
        order = np.lexsort((places[group], kind))
        kind, place = kind[order], places[group][order]
        first_run = np.searchsorted(self.stop, place, "right")
        runs_end = np.searchsorted(self.start, place, "right")
        new_kind, run, start, stop = covering_runs(kind, first_run, runs_end)
        result = np.lexsort((new_kind, self.group[run]))
        start, stop = start[result], stop[result]
        merged = {term: over_runs(term, fine[order], start, stop) for term, fine in values.items()}
        return self.group[run][result], [key[new_kind[result]] for key in distinct], merged


def covering_runs(series: Ints, first: Ints, end: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Each window that holds an item: its series, its number, and its items' start and stop.

    An item lies in the windows from `first` up to `end` of its series. The items are sorted by
    series, and within a series by both bounds.
    """
    width = int(end.max(initial=0)) + 1
    first, end = series * width + first, series * width + end
    _, window = expanded(np.maximum(first, np.append(0, end[:-1])), end)
    start, stop = np.searchsorted(end, window, "right"), np.searchsorted(first, window, "right")
    return window // width, window % width, start, stop


def count_runs(series: Ints, first: Ints, end: Ints) -> int:
    """How many runs `covering_runs` would give, without the memory for them."""
    covered = np.where(series[1:] == series[:-1], end[:-1], 0)
    return int(np.maximum(end - np.maximum(first, np.append(0, covered)), 0).sum())


@np.errstate(invalid="ignore")
def over_runs(aggregate: Term, values: Floats, start: Ints, stop: Ints) -> Floats:
    """Each run is put together from pieces of 1, 2, 4, ... values.

    Nothing is ever subtracted, so a spike leaves no trace in the runs that do not hold it. Memory
    does not grow with the overlap.
    """
    merge, sizes, place = MERGE[aggregate.op], stop - start, start.copy()
    found = np.full(len(start), EMPTY[aggregate.op])
    pieces, size = values, 1
    while size <= sizes.max(initial=0):
        taking = np.flatnonzero(sizes & size)
        found[taking] = merge(found[taking], pieces[place[taking]])
        place[taking] += size
        pieces, size = merge(pieces[:-size], pieces[size:]), 2 * size
    return found


def rolled_up(aggregate: Term, values: Floats, codes: Ints, size: int) -> Floats:
    """The aggregate for each code below `size`, from its value in the parts that have that code."""
    if aggregate.op == "example":
        return values
    if aggregate.op == "sum":
        return sum_by(codes, values, size)
    extremes = np.full(size, np.nan)
    MERGE[aggregate.op].at(extremes, codes, values)
    return extremes
