"""Plans' scores in every resample, a few groups and resamples at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, Ints
from frame_metrics._catalog.custom import CustomOf
from frame_metrics._columns import GROUP, Column
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import Rows
from frame_metrics._kernels.jit import repays_kernel
from frame_metrics._progress import track
from frame_metrics._resampling.draws import SPARE_COPIES, SPARE_ROWS, Draws, Units
from frame_metrics._resampling.rows import OFFSET, ResampledRows, repeated_rows
from frame_metrics._resampling.unseen import (
    MOST_CLASSES,
    PREDICTION_PLACE,
    ROW,
    TRUTH_PLACE,
    UnseenRows,
)
from frame_metrics._summaries.plan import Plan, group_values, needs
from frame_metrics._summaries.sample import Sample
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
    # For each plan, a row for each of the groups and a column for each resample.
    scores: Sequence[Floats]
    # For each plan, how far one made-up row moves the score: by group, true class and prediction.
    unseen_effects: Sequence[Floats]


@dataclass(frozen=True)
class Resampler:
    resamples: int
    seed: int
    cluster: Sequence[Column]

    def units(self, rows: MemoryRows, sample: Sample) -> Units:
        return Units.of(rows, sample, self.cluster)

    def scores(
        self, rows: MemoryRows, units: Units, plans: Sequence[Plan], unseen: UnseenRows | None
    ) -> Iterator[Resampled]:
        """The same resamples for plans that use the same rows. Small groups are left out."""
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
            original = _rows_of(batch, rows, units, draws)
            if unseen:
                made_up = unseen.table(original, [plan.sample for plan in plans])
                original = _with_made_up_rows(original, made_up, draws)
            scorer = _Scorer(original, plans, draws, is_compiled)
            scores = scorer.scores(draws, self.resamples)
            effects = np.zeros((len(plans), len(batch), MOST_CLASSES, MOST_CLASSES))
            if unseen:
                effects = scorer.unseen_effects(draws).reshape(effects.shape)
            yield Resampled(batch, list(scores), list(effects))


class _Scorer:
    """Plans' scores on some groups' rows, however those are drawn."""

    def __init__(
        self, original: MemoryRows, plans: Sequence[Plan], draws: Draws, is_compiled: bool
    ) -> None:
        self._original, self._values = _anchored(original, plans)
        self._draw: Callable[[Draws, range], Rows]
        if is_compiled:
            # No resample at all sorts and sums the rows, and shows how many cells each will have.
            resampled = ResampledRows(self._original, draws)
            self._scores_of(resampled)
            by_time = max(MOST_DRAWS // original.length, FEWEST_LANES)
            self._draw = resampled.of
            self._step_size = max(min(MOST_CELLS // resampled.width, by_time), 1)
        else:
            self._draw = partial(repeated_rows, self._original)
            self._step_size = max(MOST_REPEATED_ROWS // original.length, 1)

    def scores(self, draws: Draws, resamples: int) -> Floats:
        """By plan, group and resample."""
        steps = self._steps(resamples)
        return self._in_steps(draws, track(steps, len(steps), "resamples"))

    @np.errstate(invalid="ignore")
    def unseen_effects(self, draws: Draws) -> Floats:
        """By plan, group and made-up row. One that leaves the score no answer has no effect."""
        scores = self._in_steps(draws.one_spare_at_a_time(), self._steps(SPARE_ROWS + 1))
        effects = (scores[..., 1:] - scores[..., :1]) / SPARE_COPIES
        return np.where(np.isfinite(effects), effects, 0.0)

    def _steps(self, resamples: int) -> list[range]:
        every = range(resamples)
        return [every[start : start + self._step_size] for start in every[:: self._step_size]]

    def _in_steps(self, draws: Draws, steps: Iterable[range]) -> Floats:
        found = np.concatenate([self._scores_of(self._draw(draws, step)) for step in steps], axis=1)
        return found.reshape(len(self._values), -1, self._original.n_groups).transpose(0, 2, 1)

    def _scores_of(self, rows: Rows) -> Floats:
        rows.expect(term for value in self._values for term in needs(value).sums)
        found = [group_values(rows, value) for value in self._values]
        return np.reshape(found, (len(self._values), rows.n_groups))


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


def _with_made_up_rows(rows: MemoryRows, made_up: pl.DataFrame, draws: Draws) -> MemoryRows:
    places = made_up[TRUTH_PLACE] * MOST_CLASSES + made_up[PREDICTION_PLACE]
    made_up = made_up.with_columns(pl.Series(OFFSET, draws.spare_offsets(places.to_numpy())))
    columns = {}
    for alias, real in rows.columns.items():
        added = made_up[alias] if alias in made_up.columns else real.gather(made_up[ROW])
        # Made-up scores and weights are Float64, whatever the real ones are.
        columns[alias] = pl.concat([real.cast(added.dtype), added], rechunk=True)
    groups = np.append(rows.group_codes, made_up[GROUP].to_numpy())
    extended = MemoryRows.grouped(columns, groups, rows.n_groups)
    extended.is_whole = False
    return extended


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
