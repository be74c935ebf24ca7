"""Results and judgements that were joined so that relevant items got lost."""

import polars as pl
import pytest

import frame_metrics as fm
from tests.families.search.lists import HOSTS, NAMES, call
from tests.support.agreement import assert_columns

each_host = pytest.mark.parametrize("host", HOSTS)
KEYS = ["q", "item"]
JUDGED = pl.DataFrame({"q": [*"xxyy"], "item": [1, 2, 1, 2], "grade": 1})
EVERYTHING = JUDGED.select(*KEYS, s=1 / pl.col("item"))
FIRST_ITEMS = EVERYTHING.filter(item=1)


def stacked(how, **runs):
    return pl.concat(
        run.join(JUDGED, on=KEYS, how=how, coalesce=True).with_columns(m=pl.lit(name))
        for name, run in runs.items()
    )


def table(host, frame, metrics=NAMES, **shared):
    return call(host, frame, "evaluate", "grade", "s", metrics, per="q", **shared)


@each_host
@pytest.mark.parametrize("run", [FIRST_ITEMS, EVERYTHING.filter(q="x")], ids=["items", "query"])
def test_a_model_that_lacks_relevant_rows_is_refused(host, run):
    frame = stacked("left", all=EVERYTHING, few=run)
    with pytest.raises(fm.MetricsError, match='"few" has no row for at least 2 '):
        table(host, frame, model="m", total=True)


@each_host
@pytest.mark.parametrize("method", ["compare", "leaderboard"])
def test_comparisons_refuse_too(host, method):
    frame = stacked("left", all=EVERYTHING, few=FIRST_ITEMS)
    with pytest.raises(fm.MetricsError, match='"few" has no row for at least 2 '):
        call(host, frame, method, "grade", "s", "recall_at_k", per="q", model="m")


def test_paired_items_show_what_a_model_did_not_retrieve():
    frame = stacked("left", all=EVERYTHING, few=FIRST_ITEMS)
    paired = {"per": "q", "model": "m", "pair_on": "item", "ci": None}
    found = frame.metrics.leaderboard("grade", "s", "recall_at_k", **paired)
    assert_columns(found, model=["all", "few"], value=[1, 0.5])


@each_host
def test_losses_in_different_queries_do_not_cancel(host):
    runs = {query: EVERYTHING.remove(q=query, item=2) for query in "xy"}
    with pytest.raises(fm.MetricsError, match="has no row for at least 1 "):
        table(host, stacked("left", **runs), model="m")


@each_host
def test_equally_many_items_of_other_grades(host):
    frame = pl.DataFrame({"q": 1, "m": ["high", "low"], "grade": [2, 1], "s": 0.5})
    with pytest.raises(fm.MetricsError, match='"low" has other relevant items'):
        table(host, frame, model="m")


@each_host
def test_a_model_cannot_skip_a_query_with_nothing_relevant(host):
    frame = pl.DataFrame({"q": [1, 1, 2], "m": [*"aba"], "grade": [1, 1, 0], "s": 0.5})
    with pytest.raises(fm.MetricsError, match=r'"b" has no row for 1 of the queries.*null score'):
        table(host, frame, model="m")
    filled = pl.concat([frame, pl.DataFrame({"q": 2, "m": "b"})], how="diagonal_relaxed")
    assert_columns(table(host, filled, model="m"), mrr=[0.5, 0.5])


@each_host
def test_the_ways_out_are_scored(host):
    runs = {"all": EVERYTHING, "few": FIRST_ITEMS}
    found = table(host, stacked("full", **runs), model="m")
    assert_columns(found, recall_at_k=[1, 0.5])
    assert_columns(table(host, stacked("left", **runs), by="m"), recall_at_k=[1, 1])


@each_host
def test_a_full_join_that_lost_its_keys(host):
    frame = FIRST_ITEMS.join(JUDGED, on=KEYS, how="full")
    with pytest.raises(fm.MetricsError, match=r'"q" is null for items .* coalesce=True'):
        table(host, frame)


@each_host
def test_a_null_query_with_results_is_a_query(host):
    frame = stacked("full", few=FIRST_ITEMS).with_columns(pl.col("q").replace("x", None))
    assert_columns(table(host, frame), n_units=[2], recall_at_k=[0.5])
