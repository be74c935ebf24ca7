"""`fm.to_dict` gives each score of a table one flat name."""

import json
import math
from datetime import date

import polars as pl
import pytest

import frame_metrics as fm
from tests.display.stored_results import CALLS, rows
from tests.support.processes import run

SHOPS = pl.DataFrame(
    {
        "shop": ["a", "a", "b", None],
        "size": [1, 2, 1, 1],
        "day": [date(2024, 1, 1), date(2024, 1, 2), date(2024, 1, 8), date(2024, 1, 9)],
        "y": 0,
        "p": [1, 3, 5, 7],
        "q": [2, 2, 2, 2],
    }
)
HOSTS = {"polars": lambda df: df, "lazy": pl.DataFrame.lazy, "pandas": pl.DataFrame.to_pandas}
HAS_SCORES = {"check", "monitor", "evaluate", "evaluate_long", "cluster_scores"}


@pytest.fixture(params=HOSTS)
def host(request):
    return HOSTS[request.param]


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize(
    ("pred", "keywords", "expected"),
    [
        ("p", {}, {"mae": 4}),
        (["p"], {}, {"mae": 4}),
        (["p", "q"], {}, {"mae/p": 4, "mae/q": 2}),
        ("p", {"per": "size"}, {"mae": (13 / 3 + 3) / 2}),
        ("p", {"by": "shop", "total": True}, {"mae/a": 2, "mae/b": 5, "mae/null": 7, "mae": 4}),
        ("p", {"by": fm.window("day", "1w")}, {"mae/2024-01-01": 2, "mae/2024-01-08": 6}),
        (
            {"old": "p", "new": "q"},
            {"by": "size", "total": True},
            {"mae/old/1": 13 / 3, "mae/old/2": 3, "mae/old": 4}
            | {"mae/new/1": 2, "mae/new/2": 2, "mae/new": 2},
        ),
        (
            "p",
            {"by": ["shop", "size"], "total": "rollup"},
            {"mae/a/1": 1, "mae/a/2": 3, "mae/a": 2, "mae/b/1": 5, "mae/b": 5}
            | {"mae/null/1": 7, "mae/null": 7, "mae": 4},
        ),
        (
            "p",
            {"by": ["size", "shop"], "total": "rollup"},
            {"mae/1/a": 1, "mae/1/b": 5, "mae/1/null": 7, "mae/1": 13 / 3}
            | {"mae/2/a": 3, "mae/2": 3, "mae": 4},
        ),
    ],
)
def test_the_names(host, long, pred, keywords, expected):
    found = fm.to_dict(host(SHOPS).metrics.evaluate("y", pred, ["mae"], long=long, **keywords))
    assert found == pytest.approx(expected)
    assert {type(value) for value in found.values()} == {float}


@pytest.mark.parametrize("name", ["metric", "value", "^a$"])
@pytest.mark.parametrize("total", [False, True])
def test_a_key_may_have_any_name(host, name, total):
    table = host(SHOPS.rename({"shop": name})).metrics.mae("y", "p", by=name, total=total)
    assert fm.to_dict(table) == {"mae/a": 2, "mae/b": 5, "mae/null": 7} | (
        {"mae": 4} if total else {}
    )


def test_keys_keep_their_order_where_one_is_all_null(host):
    df = host(SHOPS.head(1).with_columns(none=pl.lit(None, pl.String)))
    table = df.metrics.mae("y", "p", by=["shop", "none", "size"], total=True)
    assert fm.to_dict(table) == {"mae/a/null/1": 1, "mae": 1}


@pytest.mark.parametrize("long", [False, True])
def test_intervals(host, long):
    low, high = rows().metrics.mae("y", "p", by="t", ci=0.9).select("mae_low", "mae_high").row(1)
    found = fm.to_dict(host(rows()).metrics.evaluate("y", "p", ["mae"], by="t", ci=0.9, long=long))
    assert list(found) == ["mae/0", "mae_low/0", "mae_high/0", "mae/1", "mae_low/1", "mae_high/1"]
    assert (found["mae_low/1"], found["mae_high/1"]) == pytest.approx((low, high))


def test_counts_are_whole_and_no_answer_is_nan(host):
    df = host(pl.DataFrame({"y": [1, 1], "p": [0, 0]}))
    found = fm.to_dict(df.metrics.evaluate("y", "p", ["fn", fm.metric("precision", name="mine")]))
    assert json.dumps(found) == '{"fn": 2, "mine": NaN}'


def test_a_window_without_rows_and_a_table_without_rows(host):
    table = host(SHOPS).metrics.mae("y", "p", by=fm.window("day", "1d"))
    assert math.isnan(fm.to_dict(table)["mae/2024-01-03"])
    assert fm.to_dict(table.head(0)) == {}


def test_a_comparison(host):
    row = rows().metrics.compare("y", ["p", "q"], ["mae"]).row(0, named=True)
    columns = {"": "value", "_difference": "difference", "_p_value": "p_value"}
    columns |= {"_difference_low": "low", "_difference_high": "high"}
    found = fm.to_dict(host(rows()).metrics.compare("y", ["p", "q"], ["mae"]))
    assert found == pytest.approx({f"mae{end}/q": row[name] for end, name in columns.items()})


@pytest.mark.parametrize(
    "table",
    [
        rows().metrics.compare("y", ["p", "q"], "mae"),
        rows().metrics.leaderboard("y", ["p", "q"], "mae"),
    ],
)
def test_a_table_that_does_not_name_its_metric(table):
    with pytest.raises(fm.MetricsError, match=r"with_columns\(metric="):
        fm.to_dict(table)
    found = fm.to_dict(table.with_columns(metric=pl.lit("mae")))
    assert found["mae/q"] == pytest.approx((rows()["y"] - rows()["q"]).abs().mean())


@pytest.mark.parametrize("kind", CALLS)
def test_every_kind_gives_scores_or_the_way_out(kind):
    table = CALLS[kind](rows().metrics)
    if kind in HAS_SCORES:
        assert len(fm.to_dict(table)) >= len(table)
    else:
        with pytest.raises(fm.MetricsError, match=f'table of {kind}.*"metric"'):
            fm.to_dict(table)


def test_the_way_out_works():
    table = SHOPS.metrics.drift(["p", "q"], SHOPS)
    long = table.unpivot(["psi"], index=["column"], variable_name="metric")
    assert fm.to_dict(long) == {"psi/p": 0, "psi/q": 0}


@pytest.mark.parametrize("table", [SHOPS, 1.5])
def test_what_is_no_result_is_refused(table):
    with pytest.raises(fm.MetricsError, match="evaluate"):
        fm.to_dict(table)


@pytest.mark.parametrize(
    "keys", [{"a": ["x/y", "x"], "b": ["z", "y/z"]}, {"a": ["null", None], "b": "z"}]
)
def test_two_rows_never_share_a_name(host, keys):
    table = host(pl.DataFrame({**keys, "y": 0, "p": 1})).metrics.mae("y", "p", by=["a", "b"])
    with pytest.raises(fm.MetricsError, match="would both be called"):
        fm.to_dict(table)


def test_stacked_runs_need_a_column_that_tells_them_apart():
    runs = [SHOPS.metrics.evaluate("y", model, ["mae"]) for model in "pq"]
    with pytest.raises(fm.MetricsError, match='both be called "mae"'):
        fm.to_dict(pl.concat(runs))
    named = [table.with_columns(run=pl.lit(name)) for table, name in zip(runs, "pq", strict=True)]
    assert fm.to_dict(pl.concat(named)) == {"mae/p": 4, "mae/q": 2}


@pytest.mark.process
def test_it_needs_no_extra():
    printed = run("""
        sys.modules.update(dict.fromkeys(["altair", "great_tables", "jinja2", "vl_convert"]))
        print(fm.to_dict(pl.DataFrame({"y": [1], "p": [3]}).metrics.evaluate("y", "p", ["mae"])))
    """)
    assert printed == ["{'mae': 2.0}"]
