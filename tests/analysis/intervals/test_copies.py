"""The rows that `folds(repeats=)` copies count once in an interval or a test, or are refused."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

RNG = np.random.default_rng(0)
ROWS = pl.DataFrame(
    {
        "row": range(300),
        "y": RNG.random(300) < 0.4,
        "p": RNG.random(300),
        "q": RNG.random(300),
        "shop": RNG.integers(0, 2, 300),
        "customer": RNG.integers(0, 40, 300),
    }
)
COPIED = ROWS.metrics.folds(5, repeats=3)
BY_ROW = fm.Bootstrap(cluster="row")
REFUSAL = "count each copy as new evidence"

WITH_CLUSTERS = {
    "brier": ("y", "p"),
    "roc_auc": ("y", "p"),
    "evaluate": ("y", "p", [fm.metric("recall", threshold=0.5)]),
    "compare": ("y", ["p", "q"], "roc_auc"),
    "leaderboard": ("y", ["p", "q"], "brier"),
    "disparity": ("y", "p", "shop", "brier"),
}
CALLS = {
    **{method: (args, {"ci": 0.95}) for method, args in WITH_CLUSTERS.items()},
    "calibration_curve": (("y", "p"), {"ci": 0.95}),
    "worst_slices": (("y", "p", ["shop"], "brier"), {}),
}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("method", CALLS)
def test_copies_are_refused_unless_the_repeats_are_kept_apart(host, method):
    args, options = CALLS[method]
    for by in (None, "fold"):
        with pytest.raises(fm.MetricsError, match=REFUSAL):
            call(host, COPIED, method, *args, by=by, **options)
    expected = call(host, ROWS, method, *args, **options)
    assert_frame_equal(call(host, COPIED.filter(repeat=0), method, *args, **options), expected)
    apart = call(host, COPIED, method, *args, by="repeat", **options)
    assert_frame_equal(apart.filter(repeat=2).drop("repeat"), expected)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("method", ["compare", "leaderboard", "brier"])
def test_clusters_of_copies_give_the_interval_of_the_rows_alone(host, method):
    args = "y", ["p", "q"], *([] if method == "brier" else ["mse"])
    found = call(host, COPIED, method, *args, ci=BY_ROW).drop("n")
    assert_frame_equal(found, call(host, ROWS, method, *args, ci=BY_ROW).drop("n"), rel_tol=0.01)


@pytest.mark.parametrize("host", HOSTS)
def test_units_that_hold_all_the_copies_of_their_rows_are_evidence(host):
    found, expected = (
        call(host, frame, "brier", "y", "p", per="customer", ci=0.95) for frame in (COPIED, ROWS)
    )
    assert_frame_equal(found.drop("n"), expected.drop("n"))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "options",
    [
        {"per": ["repeat", "fold"]},
        {"per": "fold"},
        {"ci": fm.Bootstrap(cluster="repeat")},
        {"ci": fm.Bootstrap(cluster="numbered_too_late")},
        {"by": "repeat", "total": True},
    ],
    ids=str,
)
def test_units_and_totals_that_part_or_pool_the_copies_are_refused(host, options):
    frame = COPIED.with_row_index("numbered_too_late")
    with pytest.raises(fm.MetricsError, match=REFUSAL):
        call(host, frame, "evaluate", "y", "p", "brier", **{"ci": 0.95, **options})


def test_copies_are_known_in_any_order_and_form():
    frame = COPIED.filter(shop=1).sample(fraction=1, shuffle=True, seed=0)
    as_text = frame.select("fold", "repeat", y=pl.col("y").cast(str), p=pl.lit("true"))
    stacked = frame.unpivot(["p", "q"], index=["row", "y", "fold", "repeat"])
    with pytest.raises(fm.MetricsError, match=REFUSAL):
        as_text.metrics.accuracy("y", "p", ci=0.95)
    with pytest.raises(fm.MetricsError, match=REFUSAL):
        stacked.metrics.compare("y", "value", "brier", model="variable", pair_on=["row", "repeat"])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("repeat", [pl.col("row") % 3, pl.col("shop"), pl.col("shop").cast(str)])
def test_a_column_that_is_only_called_repeat_changes_nothing(host, repeat):
    expected = ROWS.metrics.brier("y", "p", ci=0.95)
    named_alike = ROWS.with_columns(repeat=repeat)
    for frame in (named_alike, named_alike.metrics.folds(5)):
        assert_frame_equal(call(host, frame, "brier", "y", "p", ci=0.95), expected)


FILTERS = {
    "one row": pl.int_range(pl.len()) > 0,
    "a tenth": pl.Series(RNG.random(len(COPIED)) < 0.9),
    "half": pl.Series(RNG.random(len(COPIED)) < 0.5),
    "a fold": pl.col("fold") > 0,
    "an unfinished repeat": (pl.col("repeat") < 2) | (pl.col("fold") < 1),
}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("truth", ["y", "q"], ids=["flags", "amounts"])
@pytest.mark.parametrize("kept", FILTERS)
def test_copies_are_known_after_a_filter(host, truth, kept):
    frame = COPIED.filter(FILTERS[kept])
    for ci in (0.95, fm.Bootstrap(cluster=["row", "repeat"])):
        with pytest.raises(fm.MetricsError, match=REFUSAL):
            call(host, frame, "mse", truth, "p", ci=ci)
    assert_frame_equal(
        call(host, frame, "mse", truth, "p", ci=BY_ROW),
        call(host, frame.drop("repeat"), "mse", truth, "p", ci=BY_ROW),
    )


def test_copies_are_known_after_the_gaps_of_one_model_are_dropped():
    frame = COPIED.with_columns(q=pl.when(pl.int_range(pl.len()) % 29 > 0).then("q")).to_pandas()
    stacked = frame.melt(["row", "repeat", "fold", "y"], ["p", "q"], "m", "risk").dropna()
    pairs = {"model": "m", "pair_on": ["row", "repeat"]}
    with pytest.raises(fm.MetricsError, match=REFUSAL):
        stacked.metrics.compare("y", "risk", "brier", **pairs)
    assert stacked.metrics.compare("y", "risk", "brier", **pairs, ci=BY_ROW)["p_value"].item() > 0


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("truth", "repeat"),
    [("q", pl.col("row") // 100), ("y", (pl.col("customer") < 10).cast(pl.Int8))],
    ids=["replicates with other truths", "a flag of a minority"],
)
def test_repeats_that_cannot_be_copies_are_evidence(host, truth, repeat):
    frame = ROWS.with_columns(repeat=repeat, fold=pl.col("row") % 4)
    expected = ROWS.metrics.mse(truth, "p", ci=0.95)
    assert_frame_equal(call(host, frame, "mse", truth, "p", ci=0.95), expected)


def test_repeats_that_could_be_copies_are_evidence_under_another_name():
    frame = ROWS.with_columns(repeat=pl.col("row") // 100, fold=pl.col("row") % 4)
    with pytest.raises(fm.MetricsError, match="rename or drop that column"):
        frame.metrics.brier("y", "p", ci=0.95)
    found = frame.rename({"repeat": "run"}).metrics.brier("y", "p", ci=0.95)
    assert_frame_equal(found, ROWS.metrics.brier("y", "p", ci=0.95))


def test_scores_without_an_interval_pool_the_copies():
    assert COPIED.metrics.brier("y", "p") == pytest.approx(ROWS.metrics.brier("y", "p"))


def test_duckdb_refuses_copies_too():
    duckdb = pytest.importorskip("duckdb")
    relation = fm.on(duckdb.connect().from_arrow(COPIED.to_arrow()))
    options = {"threshold": 0.5, "ci": 0.95}
    with pytest.raises(fm.MetricsError, match=REFUSAL):
        relation.recall("y", "p", **options)
    filtered = fm.on(duckdb.connect().from_arrow(COPIED.filter(FILTERS["half"]).to_arrow()))
    with pytest.raises(fm.MetricsError, match=REFUSAL):
        filtered.recall("y", "p", **options)
    for apart in ({"by": "repeat"}, {"per": "customer"}):
        expected = COPIED.metrics.recall("y", "p", **apart, **options)
        assert_frame_equal(relation.recall("y", "p", **apart, **options), expected)


def test_a_report_needs_the_clusters_too():
    with pytest.raises(fm.MetricsError, match=REFUSAL):
        COPIED.metrics.report("y", ["p", "q"])
    report = COPIED.metrics.report("y", ["p", "q"], features=["shop"], ci=BY_ROW)
    assert report.findings
