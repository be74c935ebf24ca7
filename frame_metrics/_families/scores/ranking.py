"""Positives and negatives at each distinct score, and what is read off them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import ALWAYS, Term
from frame_metrics._engines.contract import Cells
from frame_metrics._engines.ranked.scored_rows import ScoredRows
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation, SummaryOfRows
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.regrouped import RegroupedEvaluation
from frame_metrics._evaluation.scored import scored_rows
from frame_metrics._families.labels.confusion import COUNTS
from frame_metrics._families.scores.hit_steps import HitSteps
from frame_metrics._families.scores.kernels.pieces import deal
from frame_metrics._families.scores.kernels.ranking import ranking_steps, ranking_totals
from frame_metrics._families.scores.totals import PRECISIONS, WIDEST_GAP, area, totals_of
from frame_metrics._families.scores.window_order import (
    IS_POSITIVE,
    LEAST_ROWS_A_STEP,
    RankedByGroup,
)
from frame_metrics._kernels.choice import KernelJob

# With weights, the same kernels are compiled again.
STEPS = KernelJob("ranking steps", compile_seconds=4.5)
WEIGHTED_STEPS = KernelJob("weighted ranking steps", compile_seconds=4.5)
WEIGHTED_TOTALS = KernelJob("weighted ranking totals", compile_seconds=4.5)


@dataclass(frozen=True)
class Ranking:
    """Weighted totals for each group."""

    positives: Floats
    negatives: Floats
    # The pairs of a positive and a negative with a lower score. A tie counts half. With `max_fpr`,
    # only that share of the negatives count: those with the highest scores.
    concordant: Floats
    # The sum, over the positives, of the precision at each one's score.
    precision_sum: Floats
    # The greatest |tp × negatives − fp × positives| at any score.
    gap: Floats


@dataclass(frozen=True)
class RankingOf(SummaryOfRows):
    """The ranking of the used rows that meet the condition `among`."""

    inputs: Inputs
    positive: Term
    score: Term
    among: Term = ALWAYS
    max_fpr: float | None = None

    def compute(self, evaluation: Evaluation) -> Ranking:
        is_plain = self.inputs.weight is None and self.max_fpr is None
        if is_plain and (windows := _long_windows(evaluation)):
            order = evaluation.finest.summary(_RankedByGroupOf(self)).order_in(windows)
            return cast(Ranking, HitSteps(order, IS_POSITIVE))
        return ranking_of(self.scored(evaluation.rows("a ranking")), self.max_fpr)

    def scored(self, rows: Rows) -> ScoredRows:
        return scored_rows(rows, self.inputs, self.positive, self.score, self.among)


@dataclass(frozen=True)
class StepsOf:
    """GROUP, threshold, tp, fp, fn and tn at every distinct score, or at `most` of them."""

    ranking: RankingOf
    most: int | None = None

    def compute(self, evaluation: Evaluation) -> pl.DataFrame:
        way_out = "Pass thresholds=100 for so many of the scores, or a list of thresholds."
        rows = evaluation.rows("a row for every distinct score", way_out)
        steps = table_of_steps(self.ranking.scored(rows))
        return steps if self.most is None else steps[_evenly_spaced(steps, self.most)]


@dataclass(frozen=True)
class _RankedByGroupOf:
    ranking: RankingOf

    def compute(self, evaluation: Evaluation) -> RankedByGroup:
        return RankedByGroup.of(self.ranking.scored(evaluation.rows("a ranking")))


def _long_windows(evaluation: Evaluation) -> Regrouping | None:
    """The groups as windows, if they overlap and their steps of time have many rows."""
    if not isinstance(evaluation, RegroupedEvaluation) or not evaluation.regrouping.overlaps:
        return None
    rows = evaluation.finest.group_values(ROW_COUNT)
    return evaluation.regrouping if LEAST_ROWS_A_STEP * len(rows) <= rows.sum() < 1 << 30 else None


def ranking_of(scored: ScoredRows, max_fpr: float | None) -> Ranking:
    if max_fpr is None and scored.weights is None:
        kept = scored.only_used()
        return cast(Ranking, HitSteps(kept.order(), kept.positive))
    if max_fpr is None and WEIGHTED_TOTALS.repays(2e-8 * len(scored.scores)):
        return Ranking(*ranking_totals(deal(scored)))
    steps = scored.steps()
    sizes = np.array([steps.positives, steps.negatives], np.float64)
    if max_fpr is not None:
        # Only the area has a partial form.
        return Ranking(*sizes, *totals_of(steps, [area(max_fpr)]), *sizes * np.nan)
    return Ranking(*sizes, *totals_of(steps, [area(None), PRECISIONS, WIDEST_GAP]))


def table_of_steps(scored: ScoredRows) -> pl.DataFrame:
    """The table that `StepsOf` describes. Within a group, the highest threshold comes first."""
    job = STEPS if scored.weights is None else WEIGHTED_STEPS
    is_compiled = job.repays(3e-8 * len(scored.scores))
    parts = ranking_steps(deal(scored)) if is_compiled else scored.steps().columns()
    names = [GROUP, "threshold", *COUNTS]
    frames = [pl.DataFrame(dict(zip(names, part, strict=True))) for part in parts]
    return pl.concat(frames, rechunk=False)


@dataclass(frozen=True)
class ListedStepsOf:
    """The steps at given thresholds, for every group. Rows are binned, and the bins cumulated."""

    ranking: RankingOf
    rising_thresholds: tuple[float, ...]
    # The thresholds in the precision of the score column.
    edges: tuple[float, ...]

    @property
    def _sides(self) -> tuple[Term, Term]:
        inputs, positive = self.ranking.inputs, self.ranking.positive
        return inputs.sum(1, positive), inputs.sum(1, ~positive)

    def cells(self, evaluation: Evaluation) -> Cells:
        return evaluation.cells((self.ranking.score.bin(self.edges),), self._sides)

    def cumulate(self, cells: Cells, n_groups: int) -> pl.DataFrame:
        shape = n_groups, len(self.edges) + 1
        # The highest bin comes first. Rows without a score have no bin, and no weight either.
        place = cells.group * shape[1] + len(self.edges) - cells.keys[0].fill_null(0).to_numpy()
        dtype = np.float64 if self.ranking.inputs.weight else np.int64
        hits, misses = (
            sum_by(place, cells.values[side], shape[0] * shape[1]).astype(dtype).reshape(shape)
            for side in self._sides
        )
        above = [bins[:, :-1].cumsum(axis=1).ravel() for bins in (hits, misses)]
        below = [bins[:, :0:-1].cumsum(axis=1)[:, ::-1].ravel() for bins in (hits, misses)]
        return pl.DataFrame(
            {
                GROUP: np.repeat(np.arange(shape[0], dtype=np.uint32), len(self.edges)),
                "threshold": np.tile(self.rising_thresholds[::-1], shape[0]),
                **dict(zip(COUNTS, above + below, strict=True)),
            }
        )


def group_spans(table: pl.DataFrame) -> tuple[Ints, Ints]:
    """The first row and the number of rows of each group in a table sorted by group."""
    sizes = table[GROUP].rle().struct.field("len").to_numpy().astype(np.int64)
    return np.cumsum(sizes) - sizes, sizes


def _evenly_spaced(steps: pl.DataFrame, most: int) -> Ints:
    """The rows of each group's highest and lowest score, and of evenly spaced ranks between."""
    first, size = group_spans(steps)
    kept = np.minimum(size, most)
    place = np.arange(kept.sum()) - np.repeat(np.cumsum(kept) - kept, kept)
    last, gaps = np.repeat(size - 1, kept), np.repeat(np.maximum(kept - 1, 1), kept)
    return np.repeat(first, kept) + (2 * place * last + gaps) // (2 * gaps)
