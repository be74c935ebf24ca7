"""Rankings, steps and quantiles, read off the running sums in the engine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from frame_metrics._arrays import Floats
from frame_metrics._columns import GROUP
from frame_metrics._remote.rows import RemoteRows
from frame_metrics._remote.running import SCORE, Ladder
from frame_metrics._settings import require_room
from frame_metrics._summaries.class_scores import ClassRankings, ClassRankingsOf
from frame_metrics._summaries.ranking import COUNTS, QuantileOf, Ranking, RankingOf, StepsOf
from frame_metrics._terms import ALWAYS, ONE, Term, greatest, number, total, where

SIDES = ("hits", "misses")
PART = "ranking"


def ranking(request: RankingOf, rows: RemoteRows) -> Ranking:
    return _ranking(rows, _totals(_ladder(request, rows, rows.total(request.sample.n))))


def class_rankings(request: ClassRankingsOf, rows: RemoteRows) -> ClassRankings:
    """All rankings in one scan, in which each row is repeated for each of them."""
    requests, sizes = request.requests, rows.total(request.sample.n)
    repeated = rows.with_table(pl.DataFrame({"turn": np.arange(len(requests))}))
    in_turn = RankingOf(
        request.sample,
        _in_turn([one.positive for one in requests]),
        _in_turn([one.score for one in requests]),
        _in_turn([one.among for one in requests]),
    )
    if request.average == "micro":
        table = _totals(_ladder(in_turn, repeated, sizes * len(requests)))
        return ClassRankings([_ranking(rows, table)], [np.ones(rows.n_groups)])
    table = _totals(replace(_ladder(in_turn, repeated, sizes), parts={PART: number("turn")}))
    parts = (table.filter(pl.col(PART) == turn) for turn in range(len(requests)))
    return request.weigh([_ranking(rows, part) for part in parts])


def steps(request: StepsOf, rows: RemoteRows) -> pl.DataFrame:
    """Each group's highest and lowest score, and those evenly by rank between them."""
    assert request.most is not None
    sample = request.ranking.sample
    sizes = rows.total(sample.n)
    require_room(int(np.minimum(sizes, request.most).sum()), 5, "ask for fewer thresholds.")
    ladder = _ladder(request.ranking, rows, sizes, is_ranked=True)
    rank, last = nw.col("one_above") - 1, nw.col("one_total") - 1
    gaps, place = nw.col("gaps"), nw.col("place")
    is_chosen = (place < request.most) & (((2 * place * last + gaps) / (2 * gaps)).floor() == rank)
    # One step of each group reports its witnesses: the highest, or else that of the rows left out.
    has_score = ~nw.col(SCORE).is_null()
    reports = (has_score & (rank == 0)) | (nw.col("one_total") == 0)
    witnesses = {name: nw.when(reports).then(nw.col(f"{name}_total")) for name in rows.witnesses}
    chosen = (
        ladder.cumulated(above=[*SIDES, "one"], below=SIDES)
        .with_columns(gaps=last.clip(1.0, float(max(request.most - 1, 1))))
        .with_columns(place=(rank * gaps / last.clip(1.0) + 0.5).floor())
        .filter(is_chosen | reports)
    )
    sums = (f"{side}_{way}" for way in ("above", "below") for side in SIDES)
    table = rows.numbered(chosen.select(*rows.keys, SCORE, *sums, **witnesses)).drop_nulls(SCORE)
    table.columns = ["threshold", *COUNTS, GROUP]
    return table.select(
        pl.col(GROUP).cast(pl.UInt32),
        "threshold",
        pl.col(COUNTS).cast(pl.Float64 if sample.weight else pl.Int64),
    ).sort(GROUP, "threshold", descending=[False, True])


def quantile(request: QuantileOf, rows: RemoteRows) -> Floats:
    sample = request.sample
    amounts = {"weight": total(sample.row_weight, ALWAYS)}
    ladder = Ladder(rows, request.value, sample.used, rows.total(sample.n), amounts)
    target = request.share * number("weight_total")
    # The slack is for weights like 0.1, whose running sum misses an exact split by a rounding.
    ends = {
        end: greatest(number(SCORE), number("weight_below") <= target * slack)
        for end, slack in (("low", 1 - 1e-12), ("high", 1 + 1e-12))
    }
    cumulated = ladder.cumulated(below=["weight"])
    table = rows.numbered(rows.reduced({}, ends | rows.summed_witnesses, query=cumulated))
    return rows.by_group(table, "low", np.nan) / 2 + rows.by_group(table, "high", np.nan) / 2


def _ladder(request: RankingOf, rows: RemoteRows, sizes: Floats, is_ranked: bool = False) -> Ladder:
    weight = request.sample.row_weight
    amounts = {"hits": total(weight, request.positive), "misses": total(weight, ~request.positive)}
    amounts |= {"one": greatest(ONE, ALWAYS)} if is_ranked else {}
    return Ladder(rows, request.score, request.sample.used & request.among, sizes, amounts)


def _totals(ladder: Ladder) -> pl.DataFrame:
    hits, misses, tp, fp, positives, negatives = (
        number(f"{side}{way}") for way in ("", "_above", "_total") for side in SIDES
    )
    aggregates = {
        "positives": total(hits, ALWAYS),
        "negatives": total(misses, ALWAYS),
        "concordant": total(misses * (tp - hits / 2), ALWAYS),
        "precision_sum": total(hits * tp / (tp + fp), ALWAYS),
        "gap": greatest(abs(tp * negatives - fp * positives), ALWAYS),
    }
    rows, parts = ladder.rows, {name: name for name in ladder.parts}
    aggregates |= rows.summed_witnesses
    return rows.numbered(rows.reduced(parts, aggregates, query=ladder.cumulated(above=SIDES)))


def _ranking(rows: RemoteRows, totals: pl.DataFrame) -> Ranking:
    names = totals.drop(GROUP, PART, strict=False).columns
    return Ranking(**{name: rows.by_group(totals, name, 0.0) for name in names})


def _in_turn(terms: Sequence[Term], first: int = 0) -> Term:
    """The term whose turn it is, found by halves."""
    if len(set(terms)) == 1:
        return terms[0]
    half = len(terms) // 2
    earlier, later = _in_turn(terms[:half], first), _in_turn(terms[half:], first + half)
    return where(number("turn") < first + half, earlier, later)
