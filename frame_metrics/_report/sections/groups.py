"""The test of whether a group of rows, be it a segment or a slice, is worse than the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.arrays import Floats
from frame_metrics._core.errors import MetricsError
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.significance import Scores, chance_worse_than_others
from frame_metrics._report.subject import is_mean_of_rows
from frame_metrics._report.swings import gaps_within_periods

MOST_FACETS = 4


@dataclass(frozen=True)
class GroupTest:
    """With a time there are two tests, and either will do.

    One compares the groups' intervals with each other. A bad day widens all of those, and can so
    hide a steady gap. The other compares each group with the rest period by period.
    """

    inquiry: Inquiry
    key: object
    probes: Sequence[MetricSpec]

    def chances(self, groups: Sequence[str], scores: Scores, probe: MetricSpec) -> Floats:
        """The p-value of each group. `groups` and `scores` come from one table of the leader."""
        overall = chance_worse_than_others(scores)
        is_mean = self.inquiry.testing.has_units or is_mean_of_rows(probe)
        if self._by_period is None or not is_mean:
            return overall
        gaps, chances = self._gaps(self._by_period, groups, scores.facts.name)
        is_worse = scores.is_worse(scores.value, scores.value - gaps)
        return 2 * np.minimum(overall, np.where(is_worse, scores.n_sides * chances, 1))

    def show(self, draft: Draft, name: str, title: str, first: Sequence[str]) -> None:
        """Add the evidence of the test by period, for a few groups that start with `first`."""
        if self._by_period is None:
            return
        cells = self._by_period.of_model(self.inquiry.leader)
        shown = cells.of_groups([*dict.fromkeys([*first, *cells.texts(cells.key)])][:MOST_FACETS])
        note = "A gap that holds from one period to the next is no accident of a few bad days."
        if len(shown) < len(cells):
            note += f" Only {MOST_FACETS} groups are shown, chiefly those that stand out."
        draft.show(name, title, self._by_period, note, shown=shown, is_drawn=True)

    @cached_property
    def _by_period(self) -> Answer | None:
        periods = self.inquiry.periods
        if periods is None or not self.inquiry.testing.is_in_blocks:
            return None
        try:
            return self.inquiry.of_leader.scores(self.probes, by=[self.key, periods.key])
        except MetricsError:
            # The key is itself the time, or a window of it.
            return None

    def _gaps(self, by_period: Answer, groups: Sequence[str], metric: str) -> tuple[Floats, Floats]:
        cells = by_period.of_model(self.inquiry.leader)
        rows = {name: row for row, name in enumerate(groups)}
        place = [rows[name] for name in cells.texts(cells.key)], cells.ranks(cells.table.columns[1])
        values, sizes = np.zeros((2, len(groups), max(place[1]) + 1))
        values[place], sizes[place] = cells.numbers(metric), cells.sizes
        return gaps_within_periods(values, sizes)
