"""Every table of several models is the same from long form as from wide form."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

RANDOM = np.random.default_rng(0)
WIDE = pl.DataFrame(
    {
        "id": range(400),
        "g": RANDOM.integers(0, 2, 400),
        "sex": RANDOM.choice(["f", "m"], 400),
        "fold": RANDOM.integers(0, 3, 400),
        "x": RANDOM.normal(size=400),
        "y": RANDOM.integers(0, 2, 400),
        "a": RANDOM.random(400),
        "b": RANDOM.random(400),
    }
).with_columns(
    b=pl.when(pl.col("x") > 0).then(1 - pl.col("y") * 1.0).when(pl.col("id") > 3).then("b")
)
LABELS = WIDE.with_columns(pl.col("a", "b").round().cast(pl.Int64))
CALLS = [
    (WIDE, "regression_report", "y", (), {"total": "rollup", "long": True}),
    (WIDE, "evaluate", "y", (["roc_auc", "mae"],), {"ci": 0.9}),
    (WIDE, "threshold_table", "y", ([0.3, 0.6],), {}),
    *((WIDE, f"{kind}_curve", "y", (), {}) for kind in ("roc", "pr", "det", "gain", "calibration")),
    (WIDE, "best_threshold", "y", ("f1",), {}),
    (WIDE, "worst_slices", "y", (["x"], "mae"), {"min_rows": 20}),
    (WIDE, "cv_summary", "y", (["mae", "roc_auc"],), {}),
    (LABELS, "confusion_matrix", "y", ([0, 1],), {"wide": True}),
    (LABELS, "classification_report", "y", (), {}),
    (LABELS, "disparity", "y", ("sex", ["recall", "fpr"]), {}),
    (LABELS, "cluster_scores", ["x"], ("y",), {"total": True}),
    (WIDE, "compare", "y", (["mae", "roc_auc"],), {"baseline": "b", "pair_on": "id"}),
    (WIDE, "compare", "y", ("f1",), {"threshold": "x", "pair_on": "id"}),
    (WIDE, "diagnose", "y", (["x"],), {"pair_on": "id"}),
    (WIDE, "leaderboard", "y", ("mae",), {"pair_on": "id", "per": pl.col("id") // 7}),
]


def unpivoted(wide):
    return wide.unpivot(["a", "b"], index=pl.selectors.exclude("a", "b"), variable_name="method")


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
@pytest.mark.parametrize("by", [None, "g", fm.window("id", "200i", "300i")], ids=str)
@pytest.mark.parametrize(
    ("wide", "name", "first", "args", "keywords"), CALLS, ids=[c[1] for c in CALLS]
)
def test_a_table(host, by, wide, name, first, args, keywords):
    plain = {option: value for option, value in keywords.items() if option != "pair_on"}
    expected = call(host, wide, name, first, ["a", "b"], *args, by=by, **plain)
    found = call(
        host, unpivoted(wide), name, first, "value", *args, by=by, model="method", **keywords
    )
    assert expected.height
    assert_frame_equal(found, expected, rel_tol=1e-9)


@pytest.mark.parametrize("host", HOSTS)
def test_models_come_in_key_order_as_text_and_in_every_group(host):
    long = pl.DataFrame({"g": [*"aab"], "k": [10, 9, 9], "y": 0, "p": [1, 2, 4]})
    found = call(host, long, "mae", "y", "p", by="g", model="k", total=True)
    assert found.select("is_total", "model", "n", "mae").rows() == [
        *[(False, "9", 1, 2), (False, "10", 1, 1), (False, "9", 1, 4), (False, "10", 0, None)],
        *[(True, "9", 2, 3), (True, "10", 1, 1)],
    ]


@pytest.mark.parametrize("name", ["compare", "leaderboard"])
def test_units_are_paired_without_pair_on(name):
    wide = WIDE.drop_nulls().with_columns(unit=pl.col("id") // 8)
    long = unpivoted(wide).filter((pl.col("unit") > 4) | (pl.col("method") == "a"))
    expected = call(
        "polars", wide.filter(pl.col("unit") > 4), name, "y", ["a", "b"], "rmse", per="unit"
    )
    for host in HOSTS:
        found = call(host, long, name, "y", "value", "rmse", per="unit", model="method")
        assert_frame_equal(found, expected, rel_tol=1e-9)


def test_only_the_rows_that_all_models_have_are_compared():
    long = unpivoted(WIDE).filter((pl.col("id") < 300) | (pl.col("method") == "a")).reverse()
    with pytest.warns(fm.MetricsWarning, match='26% of the rows .* by "b" in column "value"'):
        found = long.metrics.compare("y", "value", "mae", model="method", pair_on="id")
    expected = WIDE.head(300).metrics.compare("y", ["a", "b"], "mae")
    assert_frame_equal(found, expected, rel_tol=1e-9)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {}, "Pass pair_on="),
        ({}, {"pair_on": "g"}, '"g" repeats within the model "a"'),
        ({"y": pl.col("method") == "a"}, {"pair_on": "id"}, 'differ in column "y"'),
        ({"method": pl.lit("a")}, {"per": "id"}, "two or more models"),
        ({}, {"pair_on": "id", "baseline": "c"}, 'no model "c"'),
    ],
)
def test_what_cannot_be_paired_is_refused(change, options, message):
    long = unpivoted(WIDE).with_columns(**change)
    for host in ("polars", "lazy"):
        with pytest.raises(fm.MetricsError, match=message):
            call(host, long, "compare", "y", "value", "mae", model="method", **options)


def test_a_unit_in_which_a_model_lacks_rows_is_left_out():
    wide, unit = WIDE.drop_nulls(), pl.col("id") // 10
    long = unpivoted(wide).filter((pl.col("id") != 50) | (pl.col("method") == "a"))
    with pytest.warns(fm.MetricsWarning, match="different numbers of rows in 1 of 40 units"):
        found = long.metrics.compare("y", "value", "mae", model="method", per=unit)
    assert_frame_equal(found, wide.filter(unit != 5).metrics.compare("y", [*"ab"], "mae", per=unit))


@pytest.mark.parametrize("pairing", [{"pair_on": "id"}, {"per": "id"}])
def test_a_group_that_lacks_a_model_is_warned_of(pairing):
    long = unpivoted(WIDE).filter((pl.col("g") == 0) | (pl.col("method") == "a"))
    with pytest.warns(fm.MetricsWarning, match="nothing that all the models .* in 1 of 2 groups"):
        long.metrics.leaderboard("y", "value", "mae", by="g", model="method", **pairing)


def test_both_forms_at_once_are_refused():
    with pytest.raises(fm.MetricsError, match="model= is for long form"):
        WIDE.metrics.mae("y", ["a", "b"], model="g")


def test_no_rows_give_no_comparison():
    found = (
        unpivoted(WIDE).clear().metrics.leaderboard("y", "value", "mae", model="method", per="id")
    )
    assert found.shape == (0, 9)


@pytest.mark.parametrize("host", HOSTS)
def test_subtotals_follow_their_groups_and_a_null_key_is_no_total(host):
    frame = pl.DataFrame({"region": ["n", "n", None], "shop": [*"abc"], "y": 0, "p": [1, 3, 8]})
    found = call(host, frame, "mae", "y", "p", by=["region", "shop"], total="rollup")
    assert found.select("region", "shop", "is_total", "level", "mae").rows() == [
        *[("n", "a", False, 2, 1), ("n", "b", False, 2, 3), ("n", None, True, 1, 2)],
        *[(None, "c", False, 2, 8), (None, None, True, 1, 8), (None, None, True, 0, 4)],
    ]
