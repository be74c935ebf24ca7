"""The mean over queries: `per=`, weights, gaps, several models, intervals and comparisons."""

from math import inf, log2
from statistics import fmean, median, stdev

import polars as pl
import pytest
from pytest import approx  # noqa: PT013

import frame_metrics as fm
from tests.catalog.cases import reference
from tests.families.search.lists import HOSTS, NAMES, call, each_query, random_lists, with_gaps
from tests.support.agreement import assert_columns, assert_values

each_host = pytest.mark.parametrize("host", HOSTS)
query = pl.col("q")
FRAME = with_gaps(
    random_lists(900, 60).with_columns(
        # Three queries have nothing relevant.
        grade=pl.col("grade") * (query % 20 != 7),
        other=pl.col("s").reverse(),
        market=query % 2,
        w=(query % 4).cast(pl.Float64),
    ),
    *("grade", "s", "other"),
)
LONG = FRAME.with_row_index("item").unpivot(
    ["s", "other"], index=["item", "q", "grade", "w"], variable_name="m", value_name="score"
)


def by_query(name, score="s", frame=FRAME, **options):
    """The reference's value for each query."""
    lists = frame.group_by("q").agg("grade", score).rows()
    values = {q: reference("search", name, *query, **options) for q, *query in lists}
    return dict(sorted(values.items()))


def table(host, metrics, frame=FRAME, pred="s", **shared):
    return call(host, frame, "evaluate", "grade", pred, metrics, **{"per": "q"} | shared)


@each_host
def test_an_item_that_was_not_retrieved_still_counts(host):
    frame = pl.DataFrame(
        {"q": list("aaaab"), "grade": [None, 2, 0, 1, 0], "s": [0.9, 0.8, 0.7, None, 0.5]}
    )
    names = ("ndcg", "mrr", "precision_at_k", "recall_at_k", "map_at_k")
    found = table(host, [fm.metric(name, k=3) for name in names], frame)
    ndcg = 2 / log2(3) / (2 + 1 / log2(3))
    assert found.row(0) == approx((5, 0, 2, 0, ndcg / 2, 1 / 4, 1 / 6, 1 / 4, 1 / 8))


def test_one_tie():
    frame = pl.DataFrame({"q": 1, "grade": [1, 0, 0], "s": 0.5})
    assert frame.metrics.mrr("grade", "s", per="q") == approx((1 + 1 / 2 + 1 / 3) / 3)
    assert frame.metrics.hit_rate("grade", "s", k=2, per="q") == approx(2 / 3)


@each_host
def test_columns_that_are_all_null(host):
    frame = pl.DataFrame({"q": 1, "grade": [1, 0], "s": 0.5})
    for dtype in (pl.Null, pl.Float64):
        nothing = pl.lit(None, dtype)
        assert table(host, NAMES, frame.with_columns(s=nothing)).row(0) == (2, 0, 1, 0, *[0] * 7)
        found = table(host, NAMES, frame.with_columns(grade=nothing))
        assert found.row(0) == (2, 0, 1, 0, *[0] * 7)


@pytest.mark.parametrize("name", NAMES)
def test_queries_are_never_pooled(name):
    two = ["s", "other"]
    for accessor in (FRAME.metrics, FRAME.lazy().metrics, FRAME.to_pandas().metrics):
        for method, *arguments in [
            (name, "s"),
            ("evaluate", "s", ["mae", name]),
            ("compare", two, name),
            ("leaderboard", two, name),
            ("disparity", "s", "market", [name]),
        ]:
            with pytest.raises(fm.MetricsError, match=f"{name} scores each query .* needs per="):
                getattr(accessor, method)("grade", *arguments, by="q")


@each_host
def test_a_weight_weighs_its_query(host):
    found = table(
        host, [fm.metric(name, k=3) for name in NAMES], weight="w", by="market", total=True
    )
    for name in NAMES:
        values = {q: value for q, value in by_query(name, k=3).items() if q % 4}
        parts = [[q for q in values if q % 2 in markets] for markets in ([0], [1], [0, 1])]
        means = [fmean(map(values.get, part), [q % 4 for q in part]) for part in parts]
        assert_columns(found, n_units=map(len, parts), **{name: means})


@each_host
def test_weights_in_a_median_and_beside_those_of_per(host):
    values, sizes = by_query("ndcg"), dict(FRAME["q"].value_counts().rows())
    found = table(host, ["ndcg"], weight="w", per=fm.per("q", average="median"))
    assert_columns(found, ndcg=[median(v for q, v in values.items() for _ in range(q % 4))])
    found = table(host, ["ndcg"], weight="w", per=fm.per("q", weight=pl.lit(1)))
    assert_columns(found, ndcg=[fmean(values.values(), [q % 4 * sizes[q] for q in values])])


@each_host
def test_other_metrics_of_the_call_keep_their_rules(host):
    together = table(host, ["ndcg", "mae"], weight="w")
    assert_columns(together, **table(host, ["ndcg"], weight="w").select("ndcg").to_dict())
    errors = (
        FRAME.filter(pl.col("w") > 0)
        .group_by("q")
        .agg((pl.col("s") - pl.col("grade")).abs().mean())
    )
    assert_columns(together, mae=[errors["s"].mean()])


@each_host
def test_a_query_without_a_weight_is_missing(host):
    frame = FRAME.with_columns(w=pl.when(query > 0).then(2.0))
    left_out, values = FRAME.filter(q=0).height, by_query("mrr", frame=FRAME.filter(query > 0))
    found = table(host, ["mrr"], frame, weight="w")
    assert_columns(found, n_missing=[left_out], n_units=[len(values)], mrr=[fmean(values.values())])
    with pytest.raises(fm.MetricsError, match='"w" has missing values'):
        table(host, ["mrr"], frame, weight="w", missing="raise")


@pytest.mark.parametrize("odd", [1.0, 0.0, None, float("nan")])
def test_a_weight_that_differs_within_a_query_is_refused(odd):
    frame = FRAME.with_columns(w=pl.repeat(2.5, FRAME.height, eager=True).scatter(5, odd))
    refused = pytest.raises(fm.MetricsError, match=r'"w" holds 2\.5 in only some rows of a query')
    for host in HOSTS:
        for shared in ({}, {"ci": 0.9}, {"by": "q"}):
            with refused:
                table(host, ["ndcg"], frame, weight="w", **shared)
    with refused:
        frame.group_by("q").agg(fm.ndcg("grade", "s", weight="w"))
    with pytest.raises(fm.MetricsError, match=r'"weight" holds 2\.5 in only some rows'):
        fm.ndcg(frame["grade"], frame["s"], weight=frame["w"])


def test_a_weight_does_not_change_the_score_of_a_list():
    values = by_query("dcg")
    found = FRAME.group_by("q").agg(fm.dcg("grade", "s", weight="w")).sort("q")
    assert_values(found["dcg"], [values.get(q) if q % 4 else None for q in found["q"]])


def test_refusing_gaps_says_that_there_are_none():
    with pytest.warns(fm.MetricsWarning, match="missing= has no effect.*null is a value"):
        value = FRAME.metrics.mrr("grade", "s", per="q", missing="raise")
    assert value == approx(fmean(by_query("mrr").values()))


@each_host
@pytest.mark.parametrize(
    ("grade", "gain", "words"),
    [
        (-inf, "linear", "infinite"),
        (inf, "linear", "infinite"),
        (2000, "exponential", "overflows"),
    ],
)
def test_invalid_relevance(host, grade, gain, words):
    # It is invalid even in an item that was not retrieved.
    frame = pl.DataFrame({"q": 1, "grade": [1.0, grade], "s": [0.5, None]}, strict=False)
    with pytest.raises(fm.MetricsError, match=f'"grade" holds {grade}, .*{words}'):
        each_query(host, frame, [fm.metric("ndcg", gain=gain)])


@pytest.mark.parametrize("k", [0, -1, 2.5, True, [1, 5]])
def test_invalid_depths(k):
    with pytest.raises(fm.MetricsError, match="k must be a whole number of at least 1"):
        fm.metric("ndcg", k=k)


def test_several_depths_are_shown_the_way():
    with pytest.raises(fm.MetricsError, match="give evaluate a metric for each"):
        FRAME.metrics.ndcg("grade", "s", k=[5, 10], per="q")


@each_host
def test_an_interval_is_over_queries(host):
    values = list(by_query("ndcg", k=5).values())
    found = table(host, [fm.metric("ndcg", k=5)], ci=0.95)
    margin = 1.96 * stdev(values) / len(values) ** 0.5
    ends = found["ndcg_low"].item(), found["ndcg_high"].item()
    assert ends == approx((fmean(values) - margin, fmean(values) + margin), abs=margin / 5)


@each_host
@pytest.mark.parametrize("weight", [None, "w"])
def test_one_models_gaps_take_no_items_from_another(host, weight):
    ours, theirs = (by_query("map_at_k", score) for score in ("s", "other"))
    weights = [q % 4 if weight else 1 for q in ours]
    value, base = (fmean(scores.values(), weights) for scores in (ours, theirs))
    calls = [(FRAME, ["other", "s"], {}), (LONG, "score", {"model": "m"})]
    if host != "duckdb":
        calls.append((LONG, "score", {"model": "m", "pair_on": "item"}))
    for frame, pred, form in calls:
        shared = {"per": "q", "weight": weight, **form}
        found = call(host, frame, "compare", "grade", pred, "map_at_k", **shared)
        assert_columns(found, model=["s"], value=[value], baseline_value=[base])
        assert found["low"].item() < value - base < found["high"].item()
        found = call(host, frame, "leaderboard", "grade", pred, "map_at_k", **shared)
        assert_columns(found, model=["s", "other"], value=[value, base])


def test_models_in_long_form_may_retrieve_different_items():
    long = LONG.filter(pl.col("score").is_not_null() | (pl.col("grade") > 0))
    value, base = (fmean(by_query("ndcg", score).values()) for score in ("s", "other"))
    found = long.metrics.compare("grade", "score", "ndcg", per="q", model="m")
    assert_columns(found, value=[value], baseline_value=[base])


def test_a_win_rate_counts_queries():
    ours, theirs = (by_query("mrr", score) for score in ("s", "other"))
    wins = fmean(0.5 if ours[q] == theirs[q] else ours[q] > theirs[q] for q in ours)
    found = FRAME.metrics.leaderboard("grade", ["s", "other"], "mrr", per="q")
    assert_columns(found.filter(model="s"), win_rate=[wins])


@each_host
def test_long_form(host):
    found = table(host, ["ndcg"], LONG, "score", model="m")
    assert_columns(
        found, ndcg=[fmean(by_query("ndcg", model).values()) for model in ("other", "s")]
    )
