"""The copies that `folds(repeats=)` makes are no new evidence for an interval or a test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import greatest, least
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import TRUTH
from frame_metrics._hosts.lookups import Groupings
from frame_metrics._tables.models import Models

FOLD, REPEAT = "fold", "repeat"
KEYS, ROWS = "keys", "rows"

# With a smaller share of copies among the rows, an interval is too narrow by under 5%.
FEW_COPIES = 0.05
# A filter may by chance leave fewer folds than this with equal sizes.
TELLING_FOLDS = 5

ONE_REPEAT = "Keep only the rows whose repeat is 0"
WITHOUT_CLUSTERS = f'{ONE_REPEAT}, or add "repeat" to by=.'
WITH_CLUSTERS = (
    f'{ONE_REPEAT}. Or number the rows in a column "row" before folds, and pass '
    'ci=fm.Bootstrap(cluster="row").'
)


@dataclass(frozen=True)
class Copies:
    """As a lookup, it is judged once before a call's first pass, on any host."""

    repeat: Column
    fold: Column
    truth: Column | None
    groups: tuple[Column, ...]
    # The keys of what the call takes to be independent, if that is not each row.
    units: tuple[Column, ...]
    way_out: str

    @property
    def keys(self) -> tuple[Column, ...]:
        return (self.repeat,)

    def compute(self, grouped: Groupings) -> dict[str, Floats]:
        self.require_apart(grouped(self.groups))
        return {REPEAT: np.zeros(grouped(self.keys).n_groups)}

    def require_apart(self, groups: Evaluation) -> None:
        """Copies must lie in different groups, or else in the same unit."""
        ends = [end(self.repeat.number, self.repeat.present) for end in (least, greatest)]
        first, last = groups.in_one_pass(ends)
        if not (first < last).any():
            return
        everything = Evaluation(groups.finest.engine.pooled())
        if not self._units_hold_copies(everything) and self._may_be_copies(everything):
            raise MetricsError(
                f"{self.repeat} seems to number copies of the same rows, as from "
                "folds(repeats=...), and an interval or a test would count each copy as new "
                f"evidence. {self.way_out} If the rows are no copies, rename or drop that column."
            )

    def _may_be_copies(self, everything: Evaluation) -> bool:
        """Rows may have been filtered out, so copies are assumed unless ruled out."""
        sizes = _rows_by_repeat(everything, self.repeat, [self.fold])
        second, largest = np.sort(sizes.group_by(REPEAT).agg(pl.sum(ROWS))[ROWS])[-2:]
        if 2 * second < largest or _are_cut_across_repeats(sizes):
            return False
        return self._recur(everything, [self.truth] if self.truth else [])

    def _units_hold_copies(self, everything: Evaluation) -> bool:
        # Every repeat has folds of the same numbers, but of other rows.
        names = {key.name for key in self.units}
        return bool(names) and not names & {FOLD, REPEAT} and self._recur(everything, self.units)

    def _recur(self, everything: Evaluation, keys: Sequence[Column]) -> bool:
        """Whether more than a few rows have the same keys as a row of another repeat."""
        counts = _rows_by_repeat(everything, self.repeat, keys)
        originals = counts.group_by(KEYS).agg(pl.max(ROWS))[ROWS].sum()
        return originals < (1 - FEW_COPIES) * float(counts[ROWS].sum())


def _rows_by_repeat(everything: Evaluation, repeat: Column, keys: Sequence[Column]) -> pl.DataFrame:
    """REPEAT, KEYS and the number of ROWS of each such combination."""
    aliases = dict.fromkeys(column.alias for column in (repeat, *keys))
    cells = everything.cells(tuple(aliases), (ROW_COUNT,))
    table = pl.DataFrame(dict(zip(aliases, cells.keys, strict=True)))
    return table.select(
        pl.col(repeat.alias).alias(REPEAT),
        pl.struct(pl.lit(0), *(key.alias for key in keys)).alias(KEYS),
        pl.Series(ROWS, cells.values[ROW_COUNT]),
    )


def _are_cut_across_repeats(sizes: pl.DataFrame) -> bool:
    """Whether folds are equal overall but in no repeat. Copies have equal folds in each one."""
    folds = sizes.group_by(KEYS).agg(pl.sum(ROWS))[ROWS].to_numpy()
    gaps = sizes.group_by(REPEAT).agg(pl.max(ROWS) - pl.min(ROWS))[ROWS]
    return len(folds) >= TELLING_FOLDS and np.ptp(folds) <= 1 and (gaps > 2).all()


def refuse_copies(models: Models, way_out: str, clusters: Sequence[Column] = ()) -> Copies | None:
    """Make a call refuse copies as independent rows. None if its frame cannot have any."""
    selection = models.selection
    try:
        repeat, fold = selection.column(REPEAT), selection.column(FOLD)
    except MetricsError:
        return None
    if not repeat.dtype.is_integer():
        return None
    truth = models.inputs[0].given(TRUTH)
    copies = Copies(
        repeat,
        fold,
        truth if isinstance(truth, Column) and not truth.dtype.is_nested() else None,
        (*selection.keys, *([selection.model] if selection.model else [])),
        tuple(clusters or selection.units),
        way_out,
    )
    selection.looked_up(copies, REPEAT, "the check for copies")
    return copies
