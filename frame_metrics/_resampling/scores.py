"""Plans' scores in every resample, a few groups and resamples at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, Ints
from frame_metrics._catalog.custom import CustomOf
from frame_metrics._columns import Column
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import Rows
from frame_metrics._kernels.jit import repays_kernel
from frame_metrics._progress import track
from frame_metrics._resampling.draws import Draws, Units
from frame_metrics._resampling.rows import OFFSET, ResampledRows, repeated_rows
from frame_metrics._summaries.plan import Plan, group_values, needs
from frame_metrics._terms import Term, number, substitute, walk

# With fewer units, or fewer that carry the weight, no bootstrap keeps its level.
FEWEST_UNITS = 10
FEWEST_EFFECTIVE_UNITS = 5

# What is held at once: scores of groups in resamples, cells, and rows written out.
MOST_SCORES = 1 << 20
MOST_CELLS = 1 << 20
MOST_REPEATED_ROWS = 1 << 18
# Rows times resamples in one step, which is then short enough for Ctrl-C.
MOST_DRAWS = 1 << 29
FEWEST_LANES = 32


@dataclass(frozen=True)
class Resampled:
    groups: Ints
    effective_units: Floats
    # For each plan, a row for each of the groups and a column for each resample.
    scores: Sequence[Floats]


@dataclass(frozen=True)
class Resampler:
    resamples: int
    seed: int
    cluster: Sequence[Column]

    def scores(self, rows: Rows, plans: Sequence[Plan]) -> Iterator[Resampled]:
        """The same resamples for plans that use the same rows. Small groups are left out."""
        held = rows.in_memory("the bootstrap")
        units = Units.of(held, plans[0].sample, self.cluster)
        is_enough = units.effective >= FEWEST_EFFECTIVE_UNITS
        groups = np.flatnonzero((units.count >= FEWEST_UNITS) & is_enough)
        draws = Draws(self.resamples, self.seed, units.count.max(initial=0))
        is_compiled = repays_kernel(len(units.rows) * self.resamples / 4) and not any(
            isinstance(summary, CustomOf)
            for plan in plans
            for summary in needs(plan.value).summaries
        )
        size = max(MOST_SCORES // self.resamples, 1)
        batches = [groups[start : start + size] for start in range(0, len(groups), size)]
        for batch in track(batches, len(batches), "bootstrap"):
            original = _rows_of(batch, held, units, draws)
            scores = self._of_groups(original, plans, draws, is_compiled)
            yield Resampled(batch, units.effective[batch], scores)

    def _of_groups(
        self, original: MemoryRows, plans: Sequence[Plan], draws: Draws, is_compiled: bool
    ) -> list[Floats]:
        original, values = _anchored(original, plans)

        def scores(rows: Rows) -> Floats:
            rows.expect(term for value in values for term in needs(value).sums)
            found = [group_values(rows, value) for value in values]
            return np.reshape(found, (len(values), rows.n_groups))

        if is_compiled:
            # No resample at all sorts and sums the rows, and shows how many cells each will have.
            resampled = ResampledRows(original, draws)
            scores(resampled)
            by_time = max(MOST_DRAWS // original.length, FEWEST_LANES)
            size = max(min(MOST_CELLS // resampled.width, by_time), 1)
        else:
            size = max(MOST_REPEATED_ROWS // original.length, 1)
        every = range(self.resamples)
        steps = [every[start : start + size] for start in every[::size]]
        parts = [
            scores(resampled.of(step) if is_compiled else repeated_rows(original, draws, step))
            for step in track(steps, len(steps), "resamples")
        ]
        return [own.reshape(self.resamples, -1).T for own in np.concatenate(parts, axis=1)]


def _rows_of(groups: Ints, rows: MemoryRows, units: Units, draws: Draws) -> MemoryRows:
    """The used rows of some groups, with their offsets."""
    span = slice(*np.searchsorted(units.group, [groups[0], groups[-1] + 1]))
    places = np.searchsorted(groups, units.group[span])
    kept = groups[places] == units.group[span]
    columns = {
        alias: values.gather(units.rows[span][kept]) for alias, values in rows.columns.items()
    }
    columns[OFFSET] = pl.Series(draws.offsets[units.place[span][kept]])
    original = MemoryRows.grouped(columns, places[kept], len(groups))
    original.is_whole = False
    return original


def _anchored(rows: MemoryRows, plans: Sequence[Plan]) -> tuple[MemoryRows, list[Term]]:
    """The plans' values, with what a second pass would take from its group fixed beforehand.

    A variance is the same around any anchor. The baseline of a D² is least at its anchor, so
    moving that with the resample would change it only to second order.
    """
    values = [plan.value for plan in plans]
    anchors = [term for term in walk(values) if term.op == "per_row"]
    aliases = {term: f"anchor{index}" for index, term in enumerate(anchors)}
    known = {term: number(alias) for term, alias in aliases.items()}
    columns = {aliases[term]: group_values(rows, term.args[0]) for term in anchors}
    return rows.with_group_values(columns), [substitute(value, known) for value in values]
