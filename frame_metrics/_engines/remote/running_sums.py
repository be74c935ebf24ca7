"""Running sums in order of score, without passing a large group through one task.

Equal scores are first added up, so ties cost nothing. The scores of a large group are then cut
into buckets at the quantiles of a sample. Each bucket is cumulated apart, and the totals of
the buckets before it are added. The sample decides only who does the work, never the answer.
"""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import Term
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.terms import Translation, only_in

SCORE, BUCKET = "score", "bucket"
# A bucket is meant to hold this many rows, or more where that would exceed MOST_BUCKETS.
BUCKET_ROWS = 10_000
MOST_BUCKETS = 1024
DRAWS_A_BUCKET = 32
# The most offsets that are sent to every task, which saves shuffling the scores to meet them.
MOST_BROADCAST = 2_000_000
# As `sizes`, for groups that are each taken to be one task's work, such as units.
SMALL_GROUPS = np.ones(1)


@dataclass(frozen=True)
class ScoreSteps:
    """A row for each distinct score, among the rows that meet a condition, in each group."""

    engine: RemoteEngine
    score: Term
    among: Term
    # At least the number of such rows in each group.
    sizes: Floats
    # Aggregates of the rows that have the score.
    amounts: Mapping[str, Term]
    # Further keys, whose values are cumulated apart.
    parts: Mapping[str, Term] = field(default_factory=dict)

    def cumulated(self, above: Sequence[str] = (), below: Sequence[str] = ()) -> Query:
        """The keys, SCORE and the amounts, and for the named amounts `<name>_total` and either or
        both of `<name>_above`, from this score up, and `<name>_below`, short of this score.

        The rows outside `among` make one more step, with a null SCORE and nothing in its amounts.
        So no row is dropped, and the steps also hold `engine.controls`, each with its `_total`.
        """
        edges = self._edges()
        by = {**self.parts, SCORE: self._key} | ({BUCKET: self._key.bin(edges)} if edges else {})
        controls = self.engine.controls
        # To share a scan, the steps and their buckets must also list their sums in one order.
        steps = self.engine.reduced(by, controls | only_in(self.among, self.amounts))
        keys = [*self.engine.keys, *self.parts]
        summed = list(dict.fromkeys([*controls, *above, *below]))
        if not edges:
            return _within_groups(steps, keys, SCORE, summed, above, below)

        buckets = steps.group_by(*keys, BUCKET).agg(nw.col(*summed).sum())
        sides = [f"{name}_above" for name in above] + [f"{name}_below" for name in below]
        offsets = _within_groups(buckets, keys, BUCKET, summed, above, below, is_strict=True)
        offsets = offsets.select(
            *keys,
            BUCKET,
            *(f"{name}_total" for name in summed),
            *(nw.col(side).alias(f"{side}_offset") for side in sides),
        )
        inside = _running(steps, [*keys, BUCKET], SCORE, above, below)
        is_small = np.minimum(self.sizes, len(edges) + 1).sum() <= MOST_BROADCAST
        both = self.engine.backend.joined(inside, offsets, [*keys, BUCKET], is_small=bool(is_small))
        both = both.with_columns(nw.col(side) + nw.col(f"{side}_offset") for side in sides)
        return _using_both(both, {name: f"{name}_total" for name in controls})

    def beside_rows(self, steps: Query, numbers: Sequence[str]) -> RemoteEngine:
        """The engine's rows, each with some columns of floats from the step of its score."""
        engine = copy.copy(self.engine)
        found = Translation(engine.backend, engine.query, engine.schema, [self._key])
        names = engine.query.collect_schema().names()
        rows = found.query.select(*names, found[self._key].alias(SCORE))
        joined = engine.backend.joined(rows, steps, [*engine.keys, SCORE], is_small=False)
        engine.query = joined.drop(SCORE)
        engine.schema = {**engine.schema, **dict.fromkeys(numbers, pl.Float64())}
        return engine

    @property
    def _key(self) -> Term:
        """Adding zero turns -0.0 into 0.0."""
        return Term("masked", self.score, self.among) + 0

    def _edges(self) -> list[float]:
        """Scores that part the rows evenly, or none if the groups or the engine already do."""
        engine, size = self.engine, self.sizes.sum()
        buckets = int(min(np.ceil(size / BUCKET_ROWS), MOST_BUCKETS))
        # A group of this many rows is no more than a task's work, among Spark's usual 200.
        fair_share = max(size / 200, BUCKET_ROWS)
        if engine.backend.spreads_windows or self.sizes.max(initial=0) <= fair_share:
            return []
        kept = engine.filtered(engine.query, self.among)
        found = Translation(engine.backend, kept, engine.schema, [self.score])
        scores = found.query.select(found[self.score].alias(SCORE))
        drawn = engine.backend.collected(engine.backend.drawn(scores, buckets * DRAWS_A_BUCKET))
        edges = drawn[SCORE].sort().gather_every(DRAWS_A_BUCKET, DRAWS_A_BUCKET)
        return edges.unique().sort().to_list()


def _using_both(query: Query, pairs: Mapping[str, str]) -> Query:
    """The same values, written so that whoever uses one column of a pair uses the other too.

    Spark drops unused columns from each side of a join, and the two sides share one scan of the
    source only if they keep the same ones.
    """
    return query.with_columns(
        nw.col(one) + 0 * nw.col(other)
        for pair in pairs.items()
        for one, other in (pair, pair[::-1])
    )


def _within_groups(
    steps: Query,
    keys: Sequence[str],
    order: str,
    summed: Sequence[str],
    above: Sequence[str],
    below: Sequence[str],
    is_strict: bool = False,
) -> Query:
    """Running sums, and the totals of `summed`, where a group has few steps."""
    if not keys:
        # Spark warns of a window without a key, however small, and sees through a constant one.
        steps, keys = steps.with_columns(whole=(nw.col(summed[0]) < 0).fill_null(False)), ["whole"]
    totals = {f"{name}_total": nw.col(name).sum().over(keys) for name in summed}
    return _running(steps.with_columns(**totals), keys, order, above, below, is_strict)


def _running(
    steps: Query,
    keys: Sequence[str],
    order: str,
    above: Sequence[str],
    below: Sequence[str],
    is_strict: bool = False,
) -> Query:
    """`is_strict` leaves a step's amount out of its sum above, as it is from that below.

    That is done by shifting, since subtracting a large amount would lose the small ones.
    """

    def shifted(name: str, by: int) -> nw.Expr:
        return nw.col(name).shift(by).over(keys, order_by=order).fill_null(0.0)

    rising = {f"{name}_below": shifted(name, 1) for name in below}
    falling = {f"{name}_above": shifted(name, -1) if is_strict else nw.col(name) for name in above}
    return steps.with_columns(**rising, **falling).with_columns(
        nw.col(name).cum_sum(reverse=name in falling).over(keys, order_by=order)
        for name in (*rising, *falling)
    )
