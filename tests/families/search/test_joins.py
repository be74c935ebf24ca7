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
def test_a_model_that_lacks_relevant_rows_is_named_once(host, run):
    frame = stacked("left", all=EVERYTHING, few=run)
    with pytest.warns(fm.MetricsWarning, match='"few" has no row for at least 2 ') as caught:
        table(host, frame, model="m", total=True)
    assert len(caught) == 1


@each_host
@pytest.mark.parametrize("method", ["compare", "leaderboard"])
def test_comparisons_warn_too(host, method):
    frame = stacked("left", all=EVERYTHING, few=FIRST_ITEMS)
    frame = pl.concat(frame.with_columns(pl.col("q") + str(copy)) for copy in range(10))
    with pytest.warns(fm.MetricsWarning) as caught:
        call(host, frame, method, "grade", "s", "recall_at_k", per="q", model="m")
    assert sum('"few" has no row for at least 20 ' in str(own.message) for own in caught) == 1


def test_losses_in_different_queries_do_not_cancel():
    runs = {own: EVERYTHING.remove(q=own, item=2) for own in "xy"}
    with pytest.warns(fm.MetricsWarning, match="has no row for at least 1 "):
        stacked("left", **runs).metrics.ndcg("grade", "s", per="q", model="m")


@each_host
def test_the_ways_out_give_no_warning(host):
    runs = {"all": EVERYTHING, "few": FIRST_ITEMS}
    found = table(host, stacked("full", **runs), model="m")
    assert_columns(found, recall_at_k=[1, 0.5])
    assert_columns(table(host, stacked("left", **runs), by="m"), recall_at_k=[1, 1])


@each_host
def test_a_full_join_that_lost_its_keys(host):
    frame = FIRST_ITEMS.join(JUDGED, on=KEYS, how="full")
    with pytest.warns(fm.MetricsWarning, match='"q" is null for relevant .* coalesce=True'):
        table(host, frame)


@each_host
def test_a_null_query_with_results_is_a_query(host):
    frame = stacked("full", few=FIRST_ITEMS).with_columns(pl.col("q").replace("x", None))
    assert_columns(table(host, frame), n_units=[2], recall_at_k=[0.5])
