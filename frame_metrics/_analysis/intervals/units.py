"""What the bootstrap draws: single rows, or clusters of them, such as blocks of time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, Mask, edges_of, sum_by
from frame_metrics._core.columns import Column
from frame_metrics._core.weights import effective_size, effective_size_by
from frame_metrics._engines.factorize import combine_codes
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import Inputs

# With fewer units, or fewer that carry the weight, no bootstrap keeps its level.
FEWEST_UNITS = 10
FEWEST_EFFECTIVE_UNITS = 5


@dataclass(frozen=True)
class Units:
    """What is resampled: a model's used rows, or its clusters of them."""

    # The used rows, sorted by group, and for each its weight, its group and its unit's place in
    # that group. Clusters have their places in the order of their keys.
    rows: Ints
    weight: Floats
    group: Ints
    place: Ints
    # For each group: its units, and how many equal ones would be as precise.
    count: Ints
    effective: Floats
    # If given, `group` holds steps of time, and the counts are those of the windows made of them.
    windows: Regrouping | None = None

    @classmethod
    def of(cls, rows: Rows, inputs: Inputs, cluster: Sequence[Column]) -> Units:
        used = np.flatnonzero(rows.values(inputs.used))
        used = used[np.argsort(rows.group_codes[used], kind="stable")] if rows.keys else used
        group = rows.group_codes[used]
        unit, unit_group = np.arange(len(used)), group
        if cluster:
            coded = [rows.coded(column.alias) for column in cluster]
            parts = [(codes[used], len(values)) for codes, values in coded]
            unit, (unit_group, *_) = combine_codes([(group, rows.n_groups), *parts])
        count = np.bincount(unit_group, minlength=rows.n_groups)
        place = unit - edges_of(count)[group]
        return cls._in_places(used, rows.floats(inputs.row_weight)[used], group, place, count)

    @classmethod
    def _in_places(cls, rows: Ints, weight: Floats, group: Ints, place: Ints, count: Ints) -> Units:
        unit_group = np.repeat(np.arange(len(count)), count)
        unit_weight = sum_by(edges_of(count)[group] + place, weight, len(unit_group))
        effective = effective_size_by(unit_group, unit_weight, len(count))
        return cls(rows, weight, group, place, count, effective)

    def joined(self, place: Ints) -> Units:
        """The same rows in larger units, from each row's new place. No place may be skipped."""
        count = np.zeros_like(self.count)
        np.maximum.at(count, self.group, place + 1)
        return self._in_places(self.rows, self.weight, self.group, place, count)

    def in_windows(self, windows: Regrouping) -> Units:
        """From single rows in steps of time. A row is drawn alike in all its windows."""
        # As shares of the heaviest, because the squares of weights may overflow or vanish.
        weight = self.weight / self.weight.max(initial=0)
        count, total, squares = (
            windows.merged(ROW_COUNT, sum_by(self.group, values, len(self.count)))
            for values in (None, weight, weight**2)
        )
        return replace(
            self,
            place=np.arange(len(self.rows)),
            count=count.astype(np.int64),
            effective=effective_size(total, squares),
            windows=windows,
        )

    @property
    def is_enough(self) -> Mask:
        """For each group, whether it can be resampled."""
        return (self.count >= FEWEST_UNITS) & (self.effective >= FEWEST_EFFECTIVE_UNITS)

    def count_with(self, condition: Mask) -> Ints:
        """For each group, its units that have a row which meets a condition on all the rows."""
        if self.windows:
            in_steps = sum_by(self.group, condition[self.rows], len(self.windows.order))
            return self.windows.merged(ROW_COUNT, in_steps).astype(np.int64)
        edges = edges_of(self.count)
        has_row = np.zeros(edges[-1], np.bool_)
        has_row[(edges[self.group] + self.place)[condition[self.rows]]] = True
        return np.diff(edges_of(has_row)[edges])
