"""Rankings, steps and calibration bins, read off the running sums in the engine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import GROUP
from frame_metrics._core.settings import require_room
from frame_metrics._core.terms import ALWAYS, ONE, Term, greatest, least, number, total, where
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.running_sums import SCORE, SMALL_GROUPS, ScoreSteps
from frame_metrics._engines.remote.units import UnitEngine
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._evaluation.plan import evaluate_term
from frame_metrics._families.labels.confusion import COUNTS
from frame_metrics._families.scores.calibration import Calibration, CalibrationOf
from frame_metrics._families.scores.class_rankings import (
    ClassRankings,
    ClassRankingsOf,
    MeanOverRowsOf,
)
from frame_metrics._families.scores.placements import ClassVariance, ClassVariancesOf, PlacedRowsOf
from frame_metrics._families.scores.ranking import Ranking, RankingOf, StepsOf
from frame_metrics._families.scores.recalibration import Recalibration, RecalibrationOf
from frame_metrics._families.scores.totals import area_of_step

SIDES = ("hits", "misses")
PART = "ranking"


@implements(RankingOf, RemoteEngine)
def ranking(request: RankingOf, evaluation: Evaluation, engine: RemoteEngine) -> Ranking:
    score_steps = _score_steps(request, engine, evaluation.group_values(request.inputs.n))
    return _ranking(engine, _totals(score_steps, request.max_fpr))


@implements(RankingOf, UnitEngine)
def ranking_of_units(request: RankingOf, groups: Evaluation, engine: UnitEngine) -> Ranking:
    totals = _query_of_totals(_score_steps(request, engine, SMALL_GROUPS), request.max_fpr)
    columns: Any = engine.columns_of(totals, [field.name for field in fields(Ranking)])
    return Ranking(**columns)


@implements(ClassVariancesOf, RemoteEngine)
def class_variances(
    request: ClassVariancesOf, evaluation: Evaluation, engine: RemoteEngine
) -> tuple[ClassVariance, ClassVariance]:
    sizes = evaluation.group_values(request.ranking.inputs.n)
    query = _score_steps(request.ranking, engine, sizes).cumulated(above=SIDES)
    fn = number("hits_total") - number("hits_above")
    parts = request.parts(number("hits"), number("misses"), fn, number("misses_above"))
    sums = {f"sum{place}": total(part, ALWAYS) for place, part in enumerate(parts)}
    table = engine.numbered(engine.reduced({}, sums | engine.summed_controls, query=query))
    return request.of_sums(*(engine.by_group(table, name, 0.0) for name in sums))


@implements(PlacedRowsOf, RemoteEngine)
def placed_rows(request: PlacedRowsOf, evaluation: Evaluation, engine: RemoteEngine) -> Evaluation:
    sizes = evaluation.group_values(request.ranking.inputs.n)
    score_steps = _score_steps(request.ranking, engine, sizes)
    below = nw.col("misses_total") - nw.col("misses_above") + nw.col("misses") / 2
    above = nw.col("hits_above") - nw.col("hits") / 2
    placements = dict(zip(request.aliases, (below, above), strict=True))
    steps = score_steps.cumulated(above=SIDES).select(*engine.keys, SCORE, **placements)
    return Evaluation(score_steps.beside_rows(steps, request.aliases), Checking.NONE)


@implements(ClassRankingsOf, RemoteEngine)
def class_rankings(
    request: ClassRankingsOf, evaluation: Evaluation, engine: RemoteEngine
) -> ClassRankings:
    """All rankings in one scan, which makes a copy of each row for each ranking."""
    requests, sizes = request.requests, evaluation.group_values(request.inputs.n)
    repeated = engine.with_table(pl.DataFrame({"copy": np.arange(len(requests))}))
    of_copies = RankingOf(
        request.inputs,
        _of_copy([one.positive for one in requests]),
        _of_copy([one.score for one in requests]),
        _of_copy([one.among for one in requests]),
    )
    if request.average == "micro":
        table = _totals(_score_steps(of_copies, repeated, sizes * len(requests)), request.max_fpr)
        return ClassRankings([_ranking(engine, table)], [np.ones(engine.n_groups)])
    each_apart = replace(_score_steps(of_copies, repeated, sizes), parts={PART: number("copy")})
    table = _totals(each_apart, request.max_fpr)
    parts = (table.filter(pl.col(PART) == copy) for copy in range(len(requests)))
    return request.weigh([_ranking(engine, part) for part in parts])


@implements(StepsOf, RemoteEngine, when=lambda request: request.most is not None)
def steps(request: StepsOf, evaluation: Evaluation, engine: RemoteEngine) -> pl.DataFrame:
    """The steps at each group's highest and lowest score, and at evenly spaced ranks between."""
    assert request.most is not None
    inputs = request.ranking.inputs
    sizes = evaluation.group_values(inputs.n)
    require_room(int(np.minimum(sizes, request.most).sum()), 5, "ask for fewer thresholds.")
    score_steps = _score_steps(request.ranking, engine, sizes, is_ranked=True)
    rank, last = nw.col("one_above") - 1, nw.col("one_total") - 1
    gaps, place = nw.col("gaps"), nw.col("place")
    is_chosen = (place < request.most) & (((2 * place * last + gaps) / (2 * gaps)).floor() == rank)
    # Each group's control sums go with its highest step, or with its unused rows if it has no step.
    has_score = ~nw.col(SCORE).is_null()
    reports = (has_score & (rank == 0)) | (nw.col("one_total") == 0)
    controls = {name: nw.when(reports).then(nw.col(f"{name}_total")) for name in engine.controls}
    chosen = (
        score_steps.cumulated(above=[*SIDES, "one"], below=SIDES)
        .with_columns(gaps=last.clip(1.0, float(max(request.most - 1, 1))))
        .with_columns(place=(rank * gaps / last.clip(1.0) + 0.5).floor())
        .filter(is_chosen | reports)
    )
    sums = (f"{side}_{way}" for way in ("above", "below") for side in SIDES)
    table = engine.numbered(chosen.select(*engine.keys, SCORE, *sums, **controls)).drop_nulls(SCORE)
    table.columns = ["threshold", *COUNTS, GROUP]
    return table.select(
        pl.col(GROUP).cast(pl.UInt32),
        "threshold",
        pl.col(COUNTS).cast(pl.Float64 if inputs.weight else pl.Int64),
    ).sort(GROUP, "threshold", descending=[False, True])


@implements(CalibrationOf, RemoteEngine, when=lambda request: request.strategy == "quantile")
def quantile_calibration(
    request: CalibrationOf, evaluation: Evaluation, engine: RemoteEngine
) -> Calibration:
    inputs = request.inputs
    sizes, whole, lightest = evaluation.in_one_pass(
        [inputs.n, inputs.total_weight, least(inputs.row_weight, inputs.used)]
    )
    of_group = {"whole": whole, "one_row": np.minimum(lightest, 1)}
    carried = {f"{name}_of_group": greatest(number(name), ALWAYS) for name in of_group}
    further = [f"further{place}" for place in range(len(request.further))]
    names = ["n", "weight", "predicted", "observed", *further]
    sums = dict(zip(names, request.aggregates, strict=True))
    score_steps = ScoreSteps(
        engine.with_group_values(of_group), request.score, inputs.counted, sizes, sums | carried
    )
    bins = request.quantile_bin(*map(number, ("weight_below", "weight", *carried)))
    # A bin's sum is that of its steps' sums, and likewise for the least and the greatest.
    added = {name: Term(term.op, number(name), ALWAYS) for name, term in sums.items()}
    query = engine.reduced(
        {"bin": bins}, added | engine.summed_controls, query=score_steps.cumulated(below=["weight"])
    )
    table = engine.numbered(query).filter(pl.col("weight") > 0).sort(GROUP, "bin")
    group, codes = (table[name].to_numpy().astype(np.int64) for name in (GROUP, "bin"))
    n, weight, predicted, observed, *others = (table[name].to_numpy() for name in sums)
    return Calibration(engine.n_groups, group, codes, n, weight, predicted, observed, others)


@implements(RecalibrationOf, RemoteEngine)
def recalibration(
    request: RecalibrationOf, evaluation: Evaluation, engine: RemoteEngine
) -> Recalibration:
    return request.from_sums(evaluation)


@implements(MeanOverRowsOf, RemoteEngine, when=lambda request: request.classes.max_fpr is None)
def mean_over_rows(request: MeanOverRowsOf, evaluation: Evaluation, engine: RemoteEngine) -> Floats:
    return evaluate_term(evaluation, request.as_sums)


def _score_steps(
    request: RankingOf, engine: RemoteEngine, sizes: Floats, is_ranked: bool = False
) -> ScoreSteps:
    weight = request.inputs.row_weight
    amounts = {"hits": total(weight, request.positive), "misses": total(weight, ~request.positive)}
    amounts |= {"one": greatest(ONE, ALWAYS)} if is_ranked else {}
    return ScoreSteps(engine, request.score, request.inputs.used & request.among, sizes, amounts)


def _totals(score_steps: ScoreSteps, max_fpr: float | None) -> pl.DataFrame:
    return score_steps.engine.numbered(_query_of_totals(score_steps, max_fpr))


def _query_of_totals(score_steps: ScoreSteps, max_fpr: float | None) -> Query:
    hits, misses, tp, fp, positives, negatives = (
        number(f"{side}{way}") for way in ("", "_above", "_total") for side in SIDES
    )
    if max_fpr is None:
        area = misses * (tp - hits / 2)
    else:
        area = area_of_step(hits, misses, tp, fp, negatives * max_fpr)
    aggregates = {
        "positives": total(hits, ALWAYS),
        "negatives": total(misses, ALWAYS),
        "concordant": total(area, ALWAYS),
        "precision_sum": total(hits * tp / (tp + fp), ALWAYS),
        "gap": greatest(abs(tp * negatives - fp * positives), ALWAYS),
    }
    engine, parts = score_steps.engine, {name: name for name in score_steps.parts}
    aggregates |= engine.summed_controls
    return engine.reduced(parts, aggregates, query=score_steps.cumulated(above=SIDES))


def _ranking(engine: RemoteEngine, totals: pl.DataFrame) -> Ranking:
    names = totals.drop(GROUP, PART, strict=False).columns
    return Ranking(**{name: engine.by_group(totals, name, 0.0) for name in names})


def _of_copy(terms: Sequence[Term], first: int = 0) -> Term:
    """In each copy of a row, the term of that copy's ranking. Halving keeps the result shallow."""
    if len(set(terms)) == 1:
        return terms[0]
    half = len(terms) // 2
    earlier, later = _of_copy(terms[:half], first), _of_copy(terms[half:], first + half)
    return where(number("copy") < first + half, earlier, later)
