"""The places of each list, from window functions in the engine."""

from __future__ import annotations

from collections.abc import Mapping

import narwhals.stable.v2 as nw
import polars as pl

from frame_metrics._core.terms import AGGREGATES, ONE, Term, number, substitute, walk, where
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.terms import Translation, only_in
from frame_metrics._engines.remote.units import UnitEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.search.joins import ShortfallsOf
from frame_metrics._families.search.lists import (
    HITS_ABOVE_TIE,
    IDEAL_RANK,
    IDEAL_RELEVANCE,
    ITEMS_ABOVE_TIE,
    MAY_BE_FIRST_HIT,
    NO_HIT_YET,
    ONE_MORE_MISS,
    RANK,
    RELEVANCE,
    TIE_HITS,
    TIE_SIZE,
    TIE_SUMS,
    name_of,
)
from frame_metrics._families.search.summaries import PlaceSums, PlaceSumsOf, is_of_ideal_order
from frame_metrics._families.search.weights import ListWeightOf

# Windows sort upwards, so the keys of the two orders are negated. Items not retrieved come last.
IS_LEFT_OUT, FALLING_SCORE = number("is_left_out"), number("falling_score")
SCORE_ORDER = [name_of(IS_LEFT_OUT), name_of(FALLING_SCORE)]
FALLING_RELEVANCE = number("falling_relevance")
ONE_ITEM, RUNNING = number("one_item"), number("running")


@implements(PlaceSumsOf, RemoteEngine)
def place_sums(request: PlaceSumsOf, evaluation: Evaluation, engine: RemoteEngine) -> PlaceSums:
    evaluation.run_pending()
    table = engine.numbered(_sums(request, engine, engine.controls))
    return {term: engine.by_group(table, name, 0.0) for name, term in _named(request).items()}


@implements(PlaceSumsOf, UnitEngine)
def place_sums_of_units(
    request: PlaceSumsOf, groups: Evaluation, engine: UnitEngine
) -> dict[Term, Term]:
    named = _named(request)
    columns = engine.columns_of(_sums(request, engine, {}), list(named))
    return {term: columns[name] for name, term in named.items()}


@implements(ListWeightOf, UnitEngine)
def weights_of_units(request: ListWeightOf, groups: Evaluation, engine: UnitEngine) -> Term:
    """The check is a separate query, which brings back one faulty weight at most."""
    aggregates = [term for term in walk([request.is_uneven]) if term.op in AGGREGATES]
    columns = {term: number(f"of_list{index}") for index, term in enumerate(aggregates)}
    lists = engine.reduced({}, {name_of(column): term for term, column in columns.items()})
    uneven = engine.filtered(lists, substitute(request.is_uneven, columns))
    found = engine.backend.collected(uneven.select(_column(columns[request.value])).head(1))
    if found.height:
        raise request.refusal(found.item())
    return request.value


@implements(ShortfallsOf, RemoteEngine)
def shortfalls(request: ShortfallsOf, evaluation: Evaluation, engine: RemoteEngine) -> pl.DataFrame:
    """The engine's groups are not split by query, so this reads the rows once more."""
    queries = [key for key in dict.fromkeys((*engine.keys, *request.query)) if key != request.model]
    names, controls = list(request.amounts), engine.controls
    lists = engine.grouped_by([*queries, request.model]).reduced({}, request.amounts | controls)
    lists = lists.with_columns(nw.col(names).fill_null(0).cast(nw.Float64))
    # A query's maximum is shared out among its lists, so that the sum below counts it once.
    parts = {
        f"most_{name}": nw.col(name).max().over(queries) / nw.len().over(queries) for name in names
    }
    sums = nw.col(*names, *parts, *controls).sum()
    by_model = lists.with_columns(**parts).group_by(request.model).agg(sums)
    table = engine.grouped_by([request.model]).collected(by_model).sort(request.model)
    return request.table(
        table[request.model],
        {name: table[name].to_numpy() for name in names},
        {name: float(table[f"most_{name}"].sum()) for name in names},
    )


def _named(request: PlaceSumsOf) -> dict[str, Term]:
    return {f"place_sum{index}": term for index, term in enumerate(request.aggregates)}


def _sums(request: PlaceSumsOf, engine: RemoteEngine, controls: Mapping[str, Term]) -> Query:
    named = _named(request)
    of_model = {name: term for name, term in named.items() if not is_of_ideal_order(term)}
    aggregates = {**named, **only_in(IS_LEFT_OUT.eq(0), of_model), **controls}
    return engine.reduced({}, aggregates, query=_places(request, engine))


def _places(request: PlaceSumsOf, engine: RemoteEngine) -> Query:
    """Each row as a place in the model's order, and in the ideal order. No row is dropped."""
    read = set(walk(request.aggregates))
    lists = list(engine.keys)
    query = _with_ties(_items(request, engine), lists, request.tie_sums)
    if read & {HITS_ABOVE_TIE, NO_HIT_YET}:
        query = _with_hits_above(query, lists)
    if NO_HIT_YET in read:
        query = _with_no_hit_yet(engine, query, lists)
    if IDEAL_RANK in read:
        ideal_rank = _column(ONE_ITEM).cum_sum().over(lists, order_by=name_of(FALLING_RELEVANCE))
        query = _with(query, {IDEAL_RANK: ideal_rank, IDEAL_RELEVANCE: _column(RELEVANCE)})
    return query


def _items(request: PlaceSumsOf, engine: RemoteEngine) -> Query:
    """The keys of the two orders, and what each item adds to the sums over its tie."""
    is_retrieved = request.used & request.score.present
    grade = request.relevance.number
    relevance = where(request.used & request.relevance.present & (grade > 0), grade, 0)
    columns = {
        ONE_ITEM: ONE,
        IS_LEFT_OUT: where(is_retrieved, 0, 1),
        # This also turns -0.0 into 0.0.
        FALLING_SCORE: where(is_retrieved, 0 - request.score.number, 0),
        RELEVANCE: relevance,
        FALLING_RELEVANCE: 0 - relevance,
        **{
            _of_item(term): substitute(TIE_SUMS[term], {RELEVANCE: relevance})
            for term in request.tie_sums
        },
    }
    return _with_terms(engine, engine.query, columns)


def _with_ties(query: Query, lists: list[str], sums: list[Term]) -> Query:
    # The window over whole lists comes first: the shuffle that it needs then serves all the others.
    query = _with(query, {RANK: _column(ONE_ITEM).cum_sum().over(lists, order_by=SCORE_ORDER)})
    ties = [*lists, *SCORE_ORDER]
    columns = {
        ITEMS_ABOVE_TIE: _column(RANK).min().over(ties) - 1,
        TIE_SIZE: _column(ONE_ITEM).sum().over(ties),
        **{column: _column(_of_item(column)).sum().over(ties) for column in sums},
    }
    return _with(query, columns)


def _with_hits_above(query: Query, lists: list[str]) -> Query:
    hits_so_far = _column(_of_item(TIE_HITS)).cum_sum().over(lists, order_by=SCORE_ORDER)
    at_end_of_tie = _column(RUNNING).max().over([*lists, *SCORE_ORDER])
    query = _with(query, {RUNNING: hits_so_far})
    return _with(query, {HITS_ABOVE_TIE: at_end_of_tie - _column(TIE_HITS)})


def _with_no_hit_yet(engine: RemoteEngine, query: Query, lists: list[str]) -> Query:
    """SQL has no running product, so logarithms are added."""
    query = _with_terms(engine, query, {RUNNING: where(MAY_BE_FIRST_HIT, ONE_MORE_MISS, 1).log()})
    query = _with(query, {RUNNING: _column(RUNNING).cum_sum().over(lists, order_by=name_of(RANK))})
    return _with_terms(engine, query, {NO_HIT_YET: where(MAY_BE_FIRST_HIT, RUNNING.exp(), 0)})


def _of_item(tie_sum: Term) -> Term:
    return number(f"item_{name_of(tie_sum)}")


def _column(column: Term) -> nw.Expr:
    return nw.col(name_of(column))


def _with(query: Query, columns: Mapping[Term, nw.Expr]) -> Query:
    return query.with_columns(value.alias(name_of(column)) for column, value in columns.items())


def _with_terms(engine: RemoteEngine, query: Query, columns: Mapping[Term, Term]) -> Query:
    found = Translation(engine.backend, query, engine.schema, list(columns.values()))
    return _with(found.query, {column: found[term] for column, term in columns.items()})
