"""Both engines give the values of polars, which other tests hold to independent definitions."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from math import inf

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from frame_metrics._engines.remote import running_sums
from frame_metrics._engines.remote.duckdb_backend import DuckDBBackend
from tests.catalog.cases import FAMILIES, PLAIN
from tests.engines.remote.agreement import assert_agrees, predictions

FRAME = predictions()
CLASSES = fm.class_scores({"x": "px", "y'": "py", "z": "pz"})
OPTIONS = {
    **{name: {"order_by": "t", "season": 2} for name in ("mase", "rmsse", "scaled_pinball")},
    "tweedie_deviance": {"power": 1.5},
    "d2_tweedie": {"power": 1.5},
    "d2_pinball": {"quantile": 0.3},
    "silhouette": {"distance": "sqeuclidean"},
}
APART = {name for family in FAMILIES.values() for name in family.not_remote}


def family(name):
    cases = [case for case in PLAIN if case.family == name and case.name not in APART]
    return [fm.metric(case.name, **case.options | OPTIONS.get(case.name, {})) for case in cases]


def call_of(name):
    columns = FAMILIES[name].remote_columns
    if name == "geometry":
        cosine = fm.metric("silhouette", name="cosine", distance="cosine")
        return "cluster_scores", *columns, None, [*family(name), cosine]
    return "evaluate", *columns, family(name)


def averaged(name, *averages, **options):
    return [fm.metric(name, name=f"{name} {a} {options}", average=a, **options) for a in averages]


OF_CLASSES = ["log_loss", "brier", "top_k_accuracy", *averaged("roc_auc", "macro", "micro")]
OF_CLASSES += averaged("roc_auc", "weighted", multi_class="ovo")
SCORES = {
    **{name: call_of(name) for name in FAMILIES if family(name)},
    "classes": ("evaluate", "kind", "seen", ["mcc", "kappa", *averaged("f1", "macro", "micro")]),
    "class scores": ("evaluate", "kind", CLASSES, OF_CLASSES),
}
TABLES = [
    ("evaluate", ("label", ["s", "r"], family("labels")), {"threshold": 0.7}),
    ("evaluate", ("kind", "s", ["recall"]), {"threshold": "r", "pos_label": "y'"}),
    ("regression_report", ("y", ["p", "q"]), {}),
    ("threshold_table", ("label", "s", [-inf, 0.1, 0.3, 0.7, 0.9]), {}),
    ("threshold_table", ("label", "r", 7), {}),
    ("roc_curve", ("label", "s", 50), {}),
    ("pr_curve", ("label", "r", 1), {}),
    ("det_curve", ("label", "r", [0.5]), {}),
    ("gain_curve", ("label", "r", np.linspace(0, 1, 101).tolist()), {}),
    ("calibration_curve", ("label", "s"), {}),
    ("calibration_curve", ("label", "s"), {"strategy": "quantile", "bins": 4}),
    ("confusion_matrix", ("kind", "seen"), {"wide": True}),
    ("classification_report", ("kind", "seen"), {}),
    ("class_distribution", ("guess",), {}),
    ("best_threshold", ("label", "r", "f1"), {"thresholds": [0.2, 0.4, 0.6]}),
    ("disparity", ("label", "guess", "kind", ["recall", "selection_rate"]), {}),
]
each_score = pytest.mark.parametrize("call", SCORES.values(), ids=SCORES)
each_table = pytest.mark.parametrize(
    ("name", "args", "keywords"), TABLES, ids=[t[0] for t in TABLES]
)


def assert_scores_agree(put, frame, call, **shared):
    """With the units that a family of lists needs, and weights that belong to those."""
    if any(call is SCORES.get(name) and family.scores_lists for name, family in FAMILIES.items()):
        shared.setdefault("per", "kind")
        frame = frame.with_columns(pl.col("w").last().over(shared["per"]))
    if call is SCORES["forecasts"]:
        # Scaled errors refuse groups that are interleaved in time, so these follow one another.
        given = np.hstack([shared.get("per", []), shared.get("by", []), shared.get("model")])
        keys = [key for key in given.tolist() if isinstance(key, str)]
        order = frame.fill_nan(None).select(pl.arg_sort_by(*keys, "t")).to_series()
        frame = frame[order].with_columns(t=pl.int_range(pl.len()))
    assert_agrees(put, frame, *call, **shared)


@pytest.fixture
def small_buckets(monkeypatch):
    monkeypatch.setattr(DuckDBBackend, "spreads_windows", False)
    monkeypatch.setattr(running_sums, "BUCKET_ROWS", 30)
    monkeypatch.setattr(running_sums, "DRAWS_A_BUCKET", 4)


@each_score
def test_grouped_and_weighted_scores(put, call):
    # adjusted_mutual_info takes only whole weights.
    frame = FRAME.with_columns(pl.col("w").ceil()) if call is SCORES["clusters"] else FRAME
    assert_scores_agree(put, frame, call, by=["g", "k"], weight="w", total=True)


@each_table
def test_grouped_and_weighted_tables(put, name, args, keywords):
    assert_agrees(put, FRAME, name, *args, **keywords, by="g", weight="w")


@each_score
@pytest.mark.parametrize("size", [0, 240])
def test_plain_scores(in_duckdb, call, size):
    assert_scores_agree(in_duckdb, FRAME.head(size), call)


@each_table
@pytest.mark.usefixtures("small_buckets")
def test_plain_tables_in_buckets(in_duckdb, name, args, keywords):
    assert_agrees(in_duckdb, FRAME, name, *args, **keywords)


@pytest.mark.usefixtures("small_buckets")
def test_buckets_with_null_keys_and_infinite_scores(put):
    frame = FRAME.with_columns(FRAME["r"].scatter([3, 4, 5, 6, 7], [inf, inf, -inf, 0.0, -0.0]))
    metrics = ["roc_auc", "average_precision", "ks", "median_ae"]
    assert_agrees(put, frame, "evaluate", "label", "r", metrics, by="g", weight="w")


def test_intervals_of_counts(put):
    assert_agrees(put, FRAME, "recall", "label", "guess", by="g", ci=0.9)


def test_names_are_literal(put):
    names = {"y": "a.b", "p": "`p` \"q\" 'r'", "g": "*", "w": "c1; --", "t": "Y", "q": "^a$"}
    frame = FRAME.select(list(names)).rename(names)
    assert_agrees(put, frame, "mae", "a.b", [names["p"], "^a$"], by="*", weight="c1; --")


@pytest.mark.each_spark
def test_extreme_numbers(put):
    """By group: an offset, tiny units, an infinite prediction, a zero truth, and excluded rows."""
    base, off = np.array([1.0, 2, 4, 7]), np.array([0.5, -0.25, 1, 0])
    frame = pl.DataFrame(
        {
            "g": np.repeat(range(5), 4),
            "y": [*base + 1e9, *base * 1e-20, *base, *base - 1, -5, -1, 2, 3],
            "p": [*base + 1e9 + off, *(base + off) * 1e-20, inf, 1, 2, 3, *base, -9, -1, 1, 5],
            "w": [1] * 16 + [0, 0, 1, 1],
        }
    )
    metrics = ["msle", "mape", "smape", "r2", "explained_variance", "ccc", "log_cosh", "max_error"]
    found = fm.on(put(frame)).evaluate("y", "p", metrics, by="g", weight="w")
    np.testing.assert_allclose(found, frame.metrics.evaluate("y", "p", metrics, by="g", weight="w"))


def test_decimals_booleans_and_exact_thresholds(put):
    scores = np.random.default_rng(0).random(12)
    frame = pl.DataFrame(
        {"y": [True, False] * 6, "s": scores, "d": [Decimal("0.25"), Decimal("1.10")] * 6}
    )
    metrics = [fm.metric("selection_rate", name=str(s), threshold=s) for s in scores.tolist()]
    assert_agrees(put, frame, "evaluate", "y", "s", metrics, weight="d", by="d")
    assert_agrees(put, frame, "threshold_table", "y", "s", scores.tolist())


@pytest.mark.each_spark
def test_embeddings_at_a_large_offset(put):
    points = np.random.default_rng(0).normal(size=(60, 3)) + 1e9
    frame = pl.DataFrame({"x": points.tolist(), "c": np.arange(60) % 4 - 1})
    assert_agrees(put, frame, "davies_bouldin", "x", "c", noise=-1)


def test_a_training_frame(in_duckdb):
    past = FRAME.filter(pl.col("t") < 99).with_columns(pl.col("t") - 99)
    found = fm.on(in_duckdb(FRAME)).mase("y", "p", order_by="t", train=in_duckdb(past))
    assert found == pytest.approx(FRAME.metrics.mase("y", "p", order_by="t", train=past))


def test_duckdb_enums_and_uuids_as_keys():
    relation = duckdb.sql(
        "SELECT e::ENUM('z', 'a') e, '00000000-0000-0000-0000-000000000001'::UUID u, y, p "
        "FROM (VALUES ('a', 1, 2), ('a', 3, 3), ('z', 0, 4), ('z', 2, 2)) t(e, y, p)"
    )
    found = fm.on(relation).d2_absolute_error("y", "p", by=["e", "u"])
    assert found.schema["e"] == pl.Enum(["z", "a"])
    assert found.select("e", "d2_absolute_error").rows() == [("z", -1.0), ("a", 0.5)]


def test_wide_embeddings_make_a_query_that_can_be_planned(in_duckdb):
    frame = pl.DataFrame({"x": np.random.default_rng(0).random((60, 32)), "c": np.arange(60) % 4})
    assert_agrees(in_duckdb, frame, "silhouette", "x", "c", distance="cosine")


MOMENTS = [datetime(2024, 3, day, 12, tzinfo=UTC) for day in (30, 31)]
KEYS = {
    "timestamp": MOMENTS,
    # In the zone of the Spark session, clocks skipped from the first of these to the second.
    "clock time": [datetime(2024, 3, 31, hour) for hour in (2, 3)],
    "date": [date(2024, 3, 30), date(2024, 3, 31)],
    "list": [[moment] for moment in MOMENTS],
    "struct": [{"at": moment, "shop": "a"} for moment in MOMENTS],
    "bytes": [b"a", b"b"],
}


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.each_spark
def test_keys_of_every_kind(put, kind):
    frame = pl.DataFrame({"key": KEYS[kind] * 2, "y": [1, 2, 3, 6], "p": [1, 2, 4, 2]})
    # A selector reads the type of every column, and D² joins the keys back to the rows.
    found = fm.on(put(frame)).d2_absolute_error("y", pl.selectors.by_name("p"), by="key")
    assert found["key"].to_list() == KEYS[kind]
    assert found["d2_absolute_error"].to_list() == [0.5, 0]


def test_timestamps_as_labels_and_as_order(put):
    times = [MOMENTS[0] + timedelta(hours=hours) for hours in (2, 0, 3, 1)]
    frame = pl.DataFrame({"at": times, "day": MOMENTS * 2, "y": [4, 1, 8, 2], "p": 4})
    on = fm.on(put(frame))
    assert on.mase("y", "p", order_by="at") == pytest.approx((9 / 4) / (7 / 3))
    assert on.class_distribution("day").rows() == [(moment, 2, 0.5) for moment in MOMENTS]


@pytest.mark.parametrize("by", [None, "g"])
def test_so_many_models_that_duckdb_gets_them_as_structs(by):
    random = np.random.default_rng(0)
    models = {f"p{index}": random.choice([1.5, 2, 7, np.nan], 40) for index in range(70)}
    frame = pl.DataFrame({"g": ["a", "b"] * 20, "y": random.random(40), **models})
    relation = duckdb.from_arrow(frame.to_arrow())
    found, expected = (
        fm.on(rows).evaluate("y", list(models), ["mae", "smape"], by=by)
        for rows in (relation, frame)
    )
    assert_frame_equal(found, expected, rel_tol=1e-9)
