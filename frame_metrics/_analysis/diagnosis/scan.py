"""The slice that best explains some residuals, among the rows that nothing explains yet."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.diagnosis.dependence import Dependence
from frame_metrics._analysis.diagnosis.outcomes import SliceTests, tail_bound
from frame_metrics._analysis.diagnosis.residuals import Residuals
from frame_metrics._analysis.diagnosis.sums import COUNT, SQUARES, ResidualSums, Summands
from frame_metrics._analysis.slices.grids import Grid, Slice, slice_sums
from frame_metrics._core.arrays import Floats, Mask

# Each comparison in a slice's text must explain this much, besides what the best of so many slices
# would explain by chance.
FIT_A_BOUND = 3.0
# A fault of more than this share of the rows is said of all of them, if it shows there too.
NEARLY_ALL = 0.75
# A condition is dropped if it leaves out fewer rows than this share of the slice's.
FEW_LEFT_OUT = 0.15
# It is also dropped if the rows that it leaves out have this share of the slice's error.
LEAST_ERROR_LEFT_OUT = 0.4
# The sums are made afresh once the explained rows held this share of the squared residuals.
MOST_REMOVED = 0.5
# A slope counts for a little less than a shift. A huge fault sets its slice's predictions so far
# apart that a line through all the rows fits as well, but the slice says more.
WORTH_OF_SLOPE = 0.9
# A slice is sharper than another if it is this many times smaller, and as many times worse a row.
SHARPER = 4
NO_CONDITION = Slice([])


@dataclass(frozen=True)
class Search:
    """The slices that are tried for one model in one group, and how sure a finding must be."""

    grids: Sequence[Grid]
    min_rows: int
    # The chance of a false finding in the whole call, and the number of searches that share it.
    false_findings: float
    n_searches: int
    dependence: Dependence | None

    def n_tests(self, depth: int) -> int:
        """Each depth gets an equal share, so that many pairs do not hide a fault of all rows."""
        return self.n_searches * len(self._slices_by_depth) * self._slices_by_depth[depth]

    @cached_property
    def _slices_by_depth(self) -> Counter[int]:
        counts = Counter({0: 1})
        for grid in self.grids:
            counts[len(grid)] += math.prod(map(len, grid))
        return counts


class Candidate(NamedTuple):
    rank: float
    slice: Slice
    grid: int
    n: float


class Scan:
    """One set of residuals in every grid. `n_scans` such sets share the search's chance."""

    # The sums over the rows that are left: in all, and in the cells of each open grid.
    _total: Floats
    _cells: dict[int, Floats]

    def __init__(self, search: Search, residuals: Residuals, left: Mask, n_scans: int) -> None:
        self.search, self.left = search, left
        self._given = self._residuals = residuals
        self._n_tests = n_scans * len(residuals.directions)
        self._open_grids = dict(enumerate(search.grids))
        self._candidates: list[Candidate] | None = None
        self.is_centred = False
        self._sum()
        self._as_given = self._summands

    def centre(self) -> None:
        """From here on, a slice must stand out from the other rows with like predictions."""
        self._residuals, self.is_centred = self._given.centred(self.left), True
        self._sum()

    def explain(self, rows: Mask) -> None:
        """Set these rows aside, so that no near copy of their slice is found."""
        explained, self.left = rows & self.left, self.left & ~rows
        total, cells = self._sums_of(explained)
        if total[SQUARES] <= MOST_REMOVED * self._total[SQUARES]:
            self._total = self._total - total
            self._cells = {grid: self._cells[grid] - sums for grid, sums in cells.items()}
            self._candidates = None
        elif self.is_centred:
            self.centre()
        else:
            self._sum()

    def strongest(self) -> Candidate | None:
        """The best slice that passes as if rows were independent. It may be all rows."""
        if self._candidates is None:
            whole = self._given.tests_all_rows and self._best_of(self._total[None], (), -1)
            found = [whole, *map(self._best_in, self._open_grids)]
            self._candidates = [candidate for candidate in found if candidate]
        best = max(self._candidates, key=lambda candidate: candidate.rank, default=None)
        if best is None or self._is_of_all_rows(best.n):
            return best and self._candidates[0]._replace(rank=best.rank)
        sharp = [c for c in self._candidates if is_sharper(c.rank, c.n, best.rank, best.n)]
        first = max(sharp, key=lambda candidate: candidate.rank, default=best)
        return first._replace(rank=best.rank)

    def widened(self, found: Slice) -> Slice:
        """Without any condition that leaves out few rows, or rows that are off in the same way."""
        if len(found.conditions) < 2:
            return found
        rows = found.rows() & self.left
        for kept in combinations(found.conditions, len(found.conditions) - 1):
            parent = Slice(list(kept))
            left_out = parent.rows() & self.left & ~rows
            if left_out.sum() < FEW_LEFT_OUT * rows.sum() or self._are_off_alike(rows, left_out):
                is_whole = self._is_of_all_rows(rows.sum() + left_out.sum())
                return NO_CONDITION if is_whole else self.widened(parent)
        return found

    def close_grid_of(self, candidate: Candidate) -> None:
        """Close the grid of a slice that stood out only because its rows are not independent."""
        del self._open_grids[candidate.grid]
        self._candidates = [
            other for other in self._candidates or () if other.grid != candidate.grid
        ]

    def test(self, rows: Mask, depth: int) -> SliceTests:
        inside = rows & self.left
        sums = self._summands.sums(inside)
        is_as_given = self._summands is self._as_given and inside.sum() == rows.sum()
        given = sums if is_as_given else self._as_given.sums(rows)
        search = self.search
        rules = self._n_tests * search.n_tests(depth), search.false_findings, search.dependence
        return SliceTests(self._summands, self.left, inside, sums, given, *rules)

    def _sum(self) -> None:
        self._summands = Summands.of(self._residuals, self.left)
        self._total, self._cells = self._sums_of(self.left)
        self._candidates = None

    def _sums_of(self, rows: Mask) -> tuple[Floats, dict[int, Floats]]:
        total, *cells = self._summands.in_cells(rows, [*self._open_grids.values()])
        return total, dict(zip(self._open_grids, cells, strict=True))

    def _is_of_all_rows(self, n: float) -> bool:
        """Whether a fault of so many rows is better said of all."""
        assert self._candidates
        return self._candidates[0].slice is NO_CONDITION and n > NEARLY_ALL * self._total[COUNT]

    def _are_off_alike(self, inside: Mask, beyond: Mask) -> bool:
        sums = [self._summands.sums(rows) for rows in (inside, beyond)]
        for way in self._residuals.directions:
            if all(self._passes(of_side.z_score(way), 0) for of_side in sums):
                sizes = [self._residuals.size(np.flatnonzero(r), way) for r in (inside, beyond)]
                if sizes[0] and sizes[1] / sizes[0] >= LEAST_ERROR_LEFT_OUT:
                    return True
        return False

    def _passes(self, z: Floats, depth: int) -> Mask:
        n_tests = self._n_tests * self.search.n_tests(depth)
        return tail_bound(z) * n_tests <= self.search.false_findings

    def _best_in(self, index: int) -> Candidate | None:
        grid = self._open_grids[index]
        columns = slice_sums(self._cells[index], grid, range(len(grid)))
        return self._best_of(columns.reshape(-1, len(self._total)), grid, index)

    def _best_of(self, columns: Floats, grid: Grid, index: int) -> Candidate | None:
        search, depth = self.search, len(grid)
        (places,) = np.nonzero(columns[:, COUNT] >= (search.min_rows if depth else 1))
        sums, n_tests = ResidualSums(self._residuals, columns[places]), search.n_tests(depth)
        passes = self._passes(sums.strongest_z, depth)
        if not passes.any():
            return None
        fits = sums.fit("shift")
        if self._residuals.has_slope:
            fits += WORTH_OF_SLOPE * sums.fit("slope")
        bounds = reduce(np.add.outer, [feature.n_bounds for feature in grid], np.zeros(1))
        fits -= FIT_A_BOUND * bounds.ravel()[places]
        best = int(np.argmax(np.where(passes, fits, -np.inf)))
        rank = fits[best] - 2 * math.log(n_tests)
        found = Slice.at(grid, places[best]) if depth else NO_CONDITION
        return Candidate(float(rank), found, index, columns[places[best], COUNT])


def is_sharper(amount: float, n: float, of_other: float, n_other: float) -> bool:
    """A small and grave fault must be named before a broad, mild one sets its rows aside."""
    return SHARPER * n <= n_other and amount / n >= SHARPER * abs(of_other) / n_other
