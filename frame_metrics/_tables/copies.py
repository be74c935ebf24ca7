"""The copies that `folds(repeats=)` makes are no new evidence for an interval or a test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import Term, greatest, least, total
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import TRUTH
from frame_metrics._hosts.lookups import Groupings
from frame_metrics._tables.models import Models

FOLD, REPEAT = "fold", "repeat"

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
        groups.schedule(ends)
        first, last = map(groups.group_values, ends)
        if not (first < last).any():
            return
        everything = Evaluation(groups.finest.engine.pooled())
        if self._are_copies(everything) and not self._units_hold_copies(everything):
            raise MetricsError(
                f"{self.repeat} numbers copies of the same rows, as from folds(repeats=...), and "
                f"an interval or a test would count each copy as new evidence. {self.way_out}"
            )

    def _are_copies(self, everything: Evaluation) -> bool:
        """A column that only shares the name does not give every repeat the same truths."""
        truth = self.truth
        if truth and truth.kind == "numbers":
            return self._repeats_agree(everything, (), total(abs(truth.number), truth.present))
        return self._repeats_agree(everything, (truth,) if truth and truth.kind == "text" else ())

    def _units_hold_copies(self, everything: Evaluation) -> bool:
        # Every repeat has folds of the same sizes, but of other rows.
        names = [key.name for key in self.units]
        return bool(names) and FOLD not in names and self._repeats_agree(everything, self.units)

    def _repeats_agree(self, everything: Evaluation, keys: Sequence[Column], *sums: Term) -> bool:
        """Whether each combination of the keys has as many rows, and these sums, in all repeats."""
        aliases = tuple(key.alias for key in keys)
        if self.repeat.alias in aliases:
            return False
        cells = everything.cells((self.repeat.alias, *aliases), (ROW_COUNT, *sums))
        repeats, *labels = cells.keys
        size, odd = divmod(len(repeats), repeats.n_unique())
        # The cells come sorted, so those of each repeat are a run in the same order.
        first = np.arange(len(repeats)) % size
        return (
            not odd
            and all(own.equals(own.gather(first)) for own in labels)
            and all(
                np.allclose(own, own[first], rtol=1e-12, atol=0)
                for own in (cells.values[term] for term in (ROW_COUNT, *sums))
            )
        )


def refuse_copies(models: Models, way_out: str, clusters: Sequence[Column] = ()) -> Copies | None:
    """Have a call refuse to take copies for independent. None if its frame cannot have any."""
    selection = models.selection
    try:
        repeat, _ = selection.column(REPEAT), selection.column(FOLD)
    except MetricsError:
        return None
    if not repeat.dtype.is_integer():
        return None
    truth = models.inputs[0].given(TRUTH)
    copies = Copies(
        repeat,
        truth if isinstance(truth, Column) else None,
        (*selection.keys, *([selection.model] if selection.model else [])),
        tuple(clusters or selection.units),
        way_out,
    )
    selection.looked_up(copies, REPEAT, "the check for copies")
    return copies
