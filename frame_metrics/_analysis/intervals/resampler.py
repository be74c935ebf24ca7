"""Plans' scores in every resample, a few groups and resamples at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from frame_metrics._analysis.intervals import blocks
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.units import Units
from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.progress import track
from frame_metrics._declaration.unseen import (
    CLUMP,
    MOST_CLASSES,
    PREDICTION_PLACE,
    ROW,
    TRUTH_PLACE,
    UnseenRows,
)
from frame_metrics._engines.contract import Engine
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._engines.resampled.draws import SPARE_ROWS, Draws, EachInTurn
from frame_metrics._engines.resampled.engine import OFFSET, ResampledEngine, repeated_rows
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.plan import (
    Plan,
    evaluate_term,
    is_one_pass,
    needs,
    with_fixed_anchors,
)
from frame_metrics._evaluation.regrouped import RegroupedEvaluation
from frame_metrics._hosts.selection import Selection

# What is held at once: scores of groups in resamples, cells, and rows written out.
MOST_SCORES = 1 << 20
MOST_CELLS = 1 << 20
MOST_REPEATED_ROWS = 1 << 18
# Rows times resamples in one step, which is then short enough for Ctrl-C.
MOST_DRAWS = 1 << 29
FEWEST_LANES = 32
# The column with the place of each row's unit in its group.
UNIT = "<unit>"


@dataclass(frozen=True)
class Resampled:
    groups: Ints
    # For each plan, a row for each of the groups and a column for each resample.
    scores: Floats
    # For each plan, how far one made-up row moves the score: by group, true class and prediction.
    unseen_effects: Floats
    # How many such rows come together in a unit, likewise by group, true class and prediction.
    clumps: Floats
    # The groups' rows, with the made-up ones.
    rows: Rows
    # If given, those rows are in steps of time, of which the groups are these windows.
    windows: Regrouping | None

    def has_row(self, condition: Mask) -> Mask:
        """For each group, whether one of its rows meets a condition."""
        count = sum_by(self.rows.group_codes, condition, self.rows.n_groups)
        return (self.windows.merged(ROW_COUNT, count) if self.windows else count) > 0


class Resampler:
    def __init__(self, selection: Selection, bootstrap: Bootstrap, n_models: int) -> None:
        """`n_models` is how many models the call resamples in turn."""
        self.resamples, self.seed = int(bootstrap.resamples), int(bootstrap.seed)
        cluster = selection.expand_optional("cluster", bootstrap.cluster)
        order_by = selection.expand_optional("order_by", bootstrap.order_by)
        self.cluster = tuple(map(selection.key, cluster))
        self.order_by = tuple(map(selection.time_key, order_by))
        # All that it reads, besides a metric's inputs.
        self.columns = self.cluster + self.order_by
        self.block = None if bootstrap.block is None else int(bootstrap.block)
        # Whether the length of a block is left to the data.
        self.fits_blocks = bool(self.order_by) and self.block is None
        # What is drawn, in messages.
        row = "units" if selection.units else "rows"
        self.noun = "blocks" if order_by else "clusters" if cluster else row
        self.n_models = n_models

    def draws_steps(self, evaluation: Evaluation, plan: Plan, unseen: UnseenRows | None) -> bool:
        """Whether windows that overlap much are merged from the resampled sums of their steps."""
        is_mergeable = is_one_pass(plan.value) and not (unseen or self.columns)
        return is_mergeable and evaluation.in_parts() is not None

    def rows(self, evaluation: Evaluation) -> Rows:
        return evaluation.summary(blocks.RowsInTime(self.order_by))

    def units(self, rows: Rows, inputs: Inputs) -> Units:
        """Rows, clusters or blocks. Blocks that are yet to be fitted are single times."""
        blocks.require_times(rows, inputs, self.order_by)
        units = Units.of(rows, inputs, self.columns)
        return units if self.block is None else blocks.of_length(units, self.block)

    def fitted(self, rows: Rows, units: Units, plans: Sequence[Plan]) -> tuple[Units, Floats]:
        """The units that suit one plan's score, or the difference of two, and their widening."""
        if not self.fits_blocks:
            return units, np.ones(len(units.count))
        # Leaving runs out shows their effect on any metric, even one with no loss for each row.
        runs = blocks.short_runs(units)
        correlation = np.zeros(rows.n_groups)
        for batch, left_out in each_in_turn(rows, runs, plans, alone=False):
            effects = blocks.without_changes(left_out, runs.count[batch])
            correlation[batch] = blocks.neighbour_correlation(effects, runs.count[batch])
        return blocks.fitted(units, runs.count, correlation)

    def scores(
        self, rows: Rows, units: Units, plans: Sequence[Plan], unseen: UnseenRows | None
    ) -> Iterator[Resampled]:
        """The same resamples for plans that use the same rows. Small groups are left out."""
        if not units.is_enough.any():
            return
        draws = Draws(self.resamples, self.seed, units.place.max() + 1)
        for batch in _batches(units, self.resamples, "bootstrap"):
            steps, windows = _windows_of(batch, units.windows) if units.windows else (batch, None)
            original = _rows_of(steps, rows, units, draws)
            clumps = np.zeros((len(batch), MOST_CLASSES, MOST_CLASSES))
            if unseen:
                unit = original.columns[UNIT].to_numpy() if self.columns else None
                made_up = unseen.table(original, [plan.inputs for plan in plans], unit)
                places = made_up.select(GROUP, TRUTH_PLACE, PREDICTION_PLACE).to_numpy()
                clumps[tuple(places.T)] = made_up[CLUMP].to_numpy()
                original = _with_made_up_rows(original, made_up, draws)
            scorer = _Scorer(original, plans, draws, self.resamples, windows)
            scores = scorer.scores(draws, self.resamples)
            effects = np.zeros((len(plans), len(batch), MOST_CLASSES, MOST_CLASSES))
            if unseen:
                effects = scorer.unseen_effects(draws, unseen.copies).reshape(effects.shape)
            yield Resampled(batch, scores, effects, clumps, original, windows)


class _Scorer:
    """Plans' scores on some groups' rows, however those are drawn."""

    def __init__(
        self,
        original: Rows,
        plans: Sequence[Plan],
        draws: Draws,
        resamples: int,
        windows: Regrouping | None = None,
    ) -> None:
        self._windows, self._n_groups = windows, (windows or original).n_groups
        # A variance is the same around any anchor. The baseline of a D² is least at its anchor, so
        # moving that with the resample would change it only to second order.
        self._original, self._values = with_fixed_anchors(original, [plan.value for plan in plans])
        self._engine: Callable[[Draws, range], Engine] = self._written_out
        self._step_size = max(MOST_REPEATED_ROWS // original.length, 1)
        engine = ResampledEngine(self._original, draws, resamples)
        self._scores_of(engine)
        if not engine.has_written_rows:
            by_time = max(MOST_DRAWS // original.length, FEWEST_LANES)
            self._engine = engine.of
            self._step_size = max(min(MOST_CELLS // engine.most_cells, by_time), 1)

    def _written_out(self, draws: Draws, resamples: range) -> Engine:
        return MemoryEngine(repeated_rows(self._original, draws, resamples))

    def scores(self, draws: Draws, resamples: int) -> Floats:
        """By plan, group and resample."""
        steps = self._steps(resamples)
        return self._in_steps(draws, track(steps, len(steps), "resamples"))

    @np.errstate(invalid="ignore")
    def unseen_effects(self, draws: Draws, copies: int) -> Floats:
        """By plan, group and made-up row. One that leaves the score no answer has no effect."""
        scores = self._in_steps(draws.one_spare_at_a_time(copies), self._steps(SPARE_ROWS + 1))
        effects = (scores[..., 1:] - scores[..., :1]) / copies
        return np.where(np.isfinite(effects), effects, 0.0)

    def _steps(self, resamples: int) -> list[range]:
        every = range(resamples)
        return [every[start : start + self._step_size] for start in every[:: self._step_size]]

    def _in_steps(self, draws: Draws, steps: Iterable[range]) -> Floats:
        found = np.hstack([self._scores_of(self._engine(draws, step)) for step in steps])
        return found.reshape(len(self._values), -1, self._n_groups).transpose(0, 2, 1)

    def _scores_of(self, engine: Engine) -> Floats:
        evaluation = Evaluation(engine, Checking.NONE)
        if self._windows:
            resamples = engine.n_groups // self._original.n_groups
            in_each = partial(_in_each_resample, self._windows, resamples)
            evaluation = RegroupedEvaluation(evaluation, (GROUP,), in_each)
        evaluation.schedule(term for value in self._values for term in needs(value).sums)
        found = [evaluate_term(evaluation, value) for value in self._values]
        return np.reshape(found, (len(self._values), evaluation.n_groups))


def each_in_turn(
    rows: Rows, units: Units, plans: Sequence[Plan], *, alone: bool
) -> Iterator[tuple[Ints, Floats]]:
    """Batches of groups, each with its score in every unit alone, or else without that unit.

    With two plans, the score is the second's difference from the first.
    """
    most_units = int(units.count.max(initial=1))
    draws = EachInTurn(most_units, alone=alone)
    for batch in _batches(units, most_units, "blocks"):
        scorer = _Scorer(_rows_of(batch, rows, units, draws), plans, draws, most_units)
        scores = scorer.scores(draws, most_units)
        with np.errstate(invalid="ignore"):
            found = scores[0] if len(plans) == 1 else scores[1] - scores[0]
        yield batch, np.where(np.arange(most_units) < units.count[batch, None], found, np.nan)


def _batches(units: Units, resamples: int, purpose: str) -> Iterable[Ints]:
    """The groups that have enough units, as many at a time as their scores have room for."""
    groups, size = np.flatnonzero(units.is_enough), max(MOST_SCORES // resamples, 1)
    batches = [groups[start : start + size] for start in range(0, len(groups), size)]
    return track(batches, len(batches), purpose)


def _windows_of(groups: Ints, windows: Regrouping) -> tuple[Ints, Regrouping]:
    """The steps that some windows hold, and those windows as runs of these steps alone."""
    runs = np.flatnonzero(np.isin(windows.group, groups))
    start, stop = windows.start[runs], windows.stop[runs]
    edges = np.bincount(start, minlength=stop[-1] + 1) - np.bincount(stop)
    places = np.flatnonzero(np.cumsum(edges))
    steps, order = np.unique(windows.order[places], return_inverse=True)
    start, stop = np.searchsorted(places, [start, stop])
    group = np.searchsorted(groups, windows.group[runs])
    return steps, Regrouping(pl.DataFrame({GROUP: groups}), order, start, stop, group)


def _in_each_resample(windows: Regrouping, resamples: int) -> Regrouping:
    def repeated(numbers: Ints, size: int) -> Ints:
        return (np.arange(resamples)[:, None] * size + numbers).ravel()

    n_steps = len(windows.order)
    return Regrouping(
        pl.DataFrame({GROUP: np.arange(resamples * windows.n_groups)}),
        repeated(windows.order, n_steps),
        repeated(windows.start, n_steps),
        repeated(windows.stop, n_steps),
        repeated(windows.group, windows.n_groups),
    )


def _rows_of(groups: Ints, rows: Rows, units: Units, draws: Draws) -> Rows:
    """The used rows of some groups, with their offsets."""
    span = slice(*np.searchsorted(units.group, [groups[0], groups[-1] + 1]))
    places = np.searchsorted(groups, units.group[span])
    kept = groups[places] == units.group[span]
    table, unit = pl.DataFrame(dict(rows.columns)), units.place[span][kept]
    if rows.n_groups > 1 or len(unit) < rows.length:
        # All at once, since a query for each column would make many models cost their square.
        table = table[units.rows[span][kept]]
    columns = table.to_dict() | {UNIT: pl.Series(unit), OFFSET: pl.Series(draws.offsets[unit])}
    return Rows.grouped(columns, places[kept], len(groups))


def _with_made_up_rows(rows: Rows, made_up: pl.DataFrame, draws: Draws) -> Rows:
    places = made_up[TRUTH_PLACE] * MOST_CLASSES + made_up[PREDICTION_PLACE]
    made_up = made_up.with_columns(pl.Series(OFFSET, draws.spare_offsets(places.to_numpy())))
    columns = {}
    for alias, real in rows.columns.items():
        added = made_up[alias] if alias in made_up.columns else real.gather(made_up[ROW])
        # Made-up scores and weights are Float64, whatever the real ones are.
        columns[alias] = pl.concat([real.cast(added.dtype), added], rechunk=True)
    groups = np.append(rows.group_codes, made_up[GROUP].to_numpy())
    return Rows.grouped(columns, groups, rows.n_groups)
