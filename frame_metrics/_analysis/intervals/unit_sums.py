"""Clusters and times in Spark or DuckDB, whose sums are brought out and resampled in memory.

Each gets a score such that the weighted mean of those is the group's score, and moves with it to
first order. The bootstrap then resamples that mean, as it does an average over units.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._analysis.intervals.derived import Derived
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.columns import Column
from frame_metrics._core.terms import ONE, Term, total
from frame_metrics._declaration.intervals import Resample
from frame_metrics._engines.factorize import combine_keys, factorize
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._tables.averaging import Averaging, UnitScore

_WEIGHTED_MEAN = Averaging((), None, "mean", has_weights=True)


@dataclass(frozen=True)
class UnitSums:
    # With a row for each unit, and the means that stand for the scores.
    evaluation: Evaluation
    scored: Sequence[Scored]
    # The group of each unit, and for each score how far the unit moves it.
    group: Ints
    moves: Sequence[Floats]

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, derived: Sequence[Derived], keys: Sequence[Column]) -> UnitSums:
        """For scores of the same rows."""
        scores, influences = [one.scored for one in derived], [one.influence for one in derived]
        evaluation = derived[0].evaluation
        inputs, n_groups = scores[0].inputs, evaluation.n_groups
        aliases = tuple(key.alias for key in keys)
        # Scores whose slopes go by the same cells share a pass.
        sums: dict[object, list[Term]] = defaultdict(list)
        for influence in influences:
            sums[influence.keys, influence.extensions] += influence.by_sum
        columns: dict[str, pl.Series] = {}
        means, all_moves = [], []
        for place, (scored, influence) in enumerate(zip(scores, influences, strict=True)):
            shared = sums[influence.keys, influence.extensions]
            cells = influence.in_cells(evaluation, inputs, shared, aliases)
            coded = map(factorize, [pl.Series(cells.group), *map(cells.keys.__getitem__, aliases)])
            unit, (groups, *unit_keys) = combine_keys(list(coded))
            group, pairs = groups.to_numpy(), zip(cells.slopes, influence.by_sum, strict=True)
            of_cells = sum((slope * cells.values[term] for slope, term in pairs), 0 * cells.group)
            size, weight, moves = (
                sum_by(unit, values, len(group))
                for values in (
                    cells.values[total(ONE, inputs.used)],
                    cells.values[inputs.total_weight],
                    of_cells,
                )
            )
            # The rows' influences add up to 0 already, unless the score is a count of them.
            moves -= size * (sum_by(group, moves, n_groups) / sum_by(group, size, n_groups))[group]
            share = weight / sum_by(group, weight, n_groups)[group]
            score = UnitScore.numbered(place)
            values = (scored.value[group] + moves / share, weight, size)
            columns |= dict(zip(score.aliases, map(pl.Series, values), strict=True))
            method = Resample(
                is_error_size=scored.method.is_error_size,
                marks="averaged" if scored.method.marks else None,
                range=scored.method.range,
            )
            means.append(Scored(_WEIGHTED_MEAN.averaged(score), method, scored.value))
            all_moves.append(moves)
        columns |= dict(zip(aliases, unit_keys, strict=True))
        rows = Rows.grouped(columns, group, n_groups)
        return cls(Evaluation.of_rows(rows, Checking.NONE), means, group, all_moves)

    def variance(self, place: int, minus: int | None = None) -> Floats:
        """That of a score or of a difference, if the units are independent."""
        moves = self.moves[place] - (0 if minus is None else self.moves[minus])
        return sum_by(self.group, moves**2, self.evaluation.n_groups)
