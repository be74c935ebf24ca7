"""Charts carry the right numbers."""

import io
import re
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as sk
from sklearn.decomposition import PCA

import frame_metrics as fm
from tests.display.gallery import CALLS, FEATURES, HOSTS, chart_of, example, layers_of, marks, texts
from tests.display.reading import notes

FRAME = example()
PLOT = FRAME.metrics.plot
DAYS = [date(2024, 1, 1), date(2024, 1, 2)]


@pytest.mark.parametrize("host", ["polars", "pandas"])
@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("roc_curve", ["fpr", "tpr"]),
        ("pr_curve", ["recall", "precision"]),
        ("det_curve", ["fpr", "fnr"]),
        ("calibration_curve", ["predicted", "observed", "n"]),
        ("confusion_matrix", ["count"]),
        ("class_distribution", ["count", "share"]),
        ("compare", ["difference", "low", "high", "p_value"]),
        ("leaderboard", ["rank", "value", "low", "high", "skill"]),
        ("worst_slices", ["value", "rest", "q_value"]),
        ("diagnose", ["n", "observed", "expected", "p_value"]),
        ("cv_summary", ["mean", "std", "pooled"]),
    ],
)
def test_marks_are_the_table(name, columns, host):
    args, options = CALLS[name]
    table = getattr(FRAME.metrics, name)(*args, **options, by="segment")
    found = marks(chart_of(HOSTS[host](FRAME), name, by="segment"))
    assert found["key0"].to_list() == table["segment"].to_list()
    assert_allclose(found.select(columns).to_numpy(), table.select(columns).to_numpy(), rtol=1e-9)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("labels", [[False, True], [1.0, 2.0], [7, 10], ["a", "b"]], ids=str)
def test_both_axes_of_a_confusion_matrix_spell_labels_alike(labels, host):
    frame = HOSTS[host](pl.DataFrame({"y": labels}))
    diagonal = marks(frame.metrics.plot.confusion_matrix("y", "y")).filter(count=1)
    assert diagonal["actual"].to_list() == diagonal["predicted"].to_list()
    assert diagonal.height == 2


def test_the_legend_has_the_auc():
    area = sk.roc_auc_score(FRAME["label"], FRAME["score"])
    assert f"score AUC {area:.3f}" in texts(chart_of(FRAME, "roc_curve"))


def test_a_thinned_curve_keeps_its_ends_and_area():
    frame = example(30_000)
    found = marks(frame.metrics.plot.roc_curve("label", "score"))
    assert found.height <= 2000
    assert found.select("fpr", "tpr")[[0, -1]].rows() == [(0, 0), (1, 1)]
    area = sk.roc_auc_score(frame["label"], frame["score"])
    assert sk.auc(found["fpr"], found["tpr"]) == pytest.approx(area, abs=1e-4)


def test_gain_starts_at_nothing_flagged():
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "s": [0.9, 0.9, 0.5, 0.1]})
    found = marks(frame.metrics.plot.gain_curve("y", "s"))
    assert found.select("share", "gain").rows() == [(0, 0), (0.5, 0.5), (0.75, 1), (1, 1)]


def test_metrics_by_threshold():
    found = marks(PLOT.threshold_table("label", "score", [0.6, 0.3], ["f1"]))
    expected = [sk.f1_score(FRAME["label"], FRAME["score"] >= cut) for cut in (0.6, 0.3)]
    assert_allclose(found["value"], expected)


def test_scores_over_time_with_intervals():
    found = marks(PLOT.evaluate("value", "pred", "mae", by="day", ci=0.9))
    error = (pl.col("value") - pl.col("pred")).abs().mean()
    expected = FRAME.group_by("day").agg(error).sort("day")
    assert found["at"].to_list() == [f"{day}T00:00:00.000Z" for day in expected["day"]]
    assert_allclose(found["value"], expected["value"])
    table = FRAME.metrics.mae("value", "pred", by="day", ci=0.9)
    assert_allclose(found.select("low", "high"), table.select("mae_low", "mae_high"))


def test_a_model_keeps_its_colour_in_a_comparison():
    charts = [chart_of(FRAME, name) for name in ("evaluate", "compare")]
    scales = [layers_of(chart)[0] for chart in charts]
    both, compared = (layer["encoding"]["color"]["scale"]["range"] for layer in scales)
    assert compared == both[1:]
    assert "With 95% confidence intervals" in texts(charts[1])


def test_totals_and_missing_keys_have_names():
    frame = pl.DataFrame({"k": ["a", None], "y": [1, 2], "p": [2, 5]})
    for host in HOSTS.values():
        found = marks(host(frame).metrics.plot.evaluate("y", "p", "mae", by="k", total=True))
        assert found.select("key0", "value").rows() == [("a", 1), ("(missing)", 3), ("(all)", 2)]


def test_periods_and_zoned_times_are_drawn_as_the_clock_shows_them():
    times = pd.to_datetime(["2024-01-31 23:00", "2024-02-01 01:00"])
    frame = pd.DataFrame({"t": times.tz_localize("Asia/Tokyo"), "m": times.to_period("M"), "y": 1})
    plot = frame.metrics.plot
    clock = ["2024-01-31T23:00:00.000Z", "2024-02-01T01:00:00.000Z"]
    months = ["2024-01-01T00:00:00.000Z", "2024-02-01T00:00:00.000Z"]
    for key, expected in (("t", clock), ("m", months)):
        assert marks(plot.evaluate("y", "y", "mae", by=key))["at"].to_list() == expected
    assert marks(plot.residuals("y", "y", "t"))["x"].to_list() == clock


def test_few_rows_are_all_drawn():
    chart = PLOT.residuals("value", "pred")
    assert_allclose(marks(chart)["residual"], FRAME["value"] - FRAME["pred"])
    assert not any("sample" in text for text in texts(chart))
    found = marks(PLOT.predictions("value", "pred"))
    assert_allclose(found.select("truth", "pred"), FRAME.select("value", "pred"))


def test_a_sample_is_spread_shared_by_models_and_declared():
    frame = pl.select(y=pl.int_range(50_000)).with_columns(a=pl.col("y") + 1, b=pl.col("y") + 2)
    chart = frame.metrics.plot.predictions("y", ["a", "b"])
    first, second = marks(chart).filter(is_largest=False).partition_by("model")
    assert notes(chart) == "A random sample: 1,950 of 50,000 rows. Rings add the 50 largest errors"
    assert first["truth"].equals(second["truth"])
    assert (second["pred"] - second["truth"] == 2).all()
    assert_allclose(np.histogram(first["truth"], 4, (0, 50_000))[0], 1950 / 4, rtol=0.15)


@pytest.mark.parametrize("host", HOSTS)
def test_means_along_a_column(host):
    days = [datetime(2024, 1, day) for day in (2, 1, 1, 1)]
    frame = pl.DataFrame({"x": days, "y": [7, 1, 3, 9], "p": [8, 2, 6, None]})
    found = marks(HOSTS[host](frame).metrics.plot.predictions("y", "p", "x"))
    expected = [("Actual", 2), ("Actual", 7), ("Predicted", 4), ("Predicted", 8)]
    assert found.select("line", "value").rows() == expected


def test_many_values_of_x_are_binned():
    chart = pl.select(x=pl.int_range(4000)).metrics.plot.predictions("x", "x", "x")
    assert chart.title.subtitle == "Mean of the rows in bins of x"
    assert_allclose(marks(chart).filter(line="Actual")["value"], np.arange(400) * 10 + 4.5)


def test_a_key_may_have_the_name_of_a_field():
    found = marks(FRAME.rename({"segment": "truth"}).metrics.plot.residuals("u", "v", by="truth"))
    assert set(found["facet"]) == {"truth = north", "truth = south"}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda plot: plot.residuals("value", "kind"), '"kind" holds text'),
        (lambda plot: plot.predictions("value", "pred", "kind"), '"kind" holds text'),
        (lambda plot: plot.predictions("value", "perd"), 'Did you mean "pred"'),
        (lambda plot: plot.residuals("value", pl.col("pred") / 0), "cannot be infinite"),
        (lambda plot: plot.residuals("value", pl.col("u").shift(), missing="raise"), "missing"),
        (lambda plot: plot.clusters(["u"], "k3"), "at least two features"),
        (lambda plot: plot.clusters(FEATURES, "score"), "120 clusters"),
        (lambda plot: plot.folds(60), "60 folds"),
    ],
)
def test_bad_input(call, message, host):
    with pytest.raises(fm.MetricsError, match=message):
        call(HOSTS[host](FRAME).metrics.plot)


@pytest.mark.parametrize("options", [{}, {"stratify": "kind"}, {"group": "day"}, {"repeats": 2}])
def test_folds_are_those_of_the_table(options):
    runs = marks(PLOT.folds(3, **options)).filter(role="Test")
    tested = runs.select("round", row=pl.int_ranges("start", "end"))
    rounds = tested.partition_by("round")
    folds = FRAME.metrics.folds(3, **options)["fold"].to_numpy().reshape(-1, len(FRAME))
    expected = [np.flatnonzero(dealt == fold).tolist() for dealt in folds for fold in range(3)]
    assert [[row for run in table["row"] for row in run] for table in rounds] == expected


def test_folds_in_time_are_blocks():
    runs = marks(pl.DataFrame({"t": [4, 1, 3, 2]}).metrics.plot.folds(2, order_by="t"))
    assert runs.filter(role="Test").select("start", "end").rows() == [(0, 2), (2, 4)]


def test_clusters_on_two_features_and_on_a_plane():
    found = marks(PLOT.clusters(FEATURES, "k3", "kind"))
    assert_allclose(found.select("x", "y"), FRAME.select(FEATURES))
    assert found["truth"].to_list() == FRAME["kind"].to_list()
    features = [*FEATURES, "score", "value"]
    plane = marks(PLOT.clusters(features, "k3")).select("x", "y")
    assert_allclose(plane, PCA(2).fit_transform(FRAME.select(features).to_numpy()), atol=1e-7)


def test_clusters_are_listed_by_value():
    frame = pd.DataFrame({"u": 1, "v": 2, "c": [10, 9, None]})
    shown = texts(frame.metrics.plot.clusters(FEATURES, "c"))
    assert shown.index("9") + 1 == shown.index("10")


def test_silhouettes_fall_within_each_cluster():
    values = sk.silhouette_samples(FRAME.select(FEATURES).to_numpy(), FRAME["k3"])
    found = marks(PLOT.silhouette_samples(FEATURES, "k3"))
    assert_allclose(found["value"], values[np.lexsort((-values, FRAME["k3"]))])
    assert_allclose(found["mean"], values.mean())
    assert_allclose(found["end"], np.arange(1, 121) / 120)
    assert "sample of 50 rows" in notes(PLOT.silhouette_samples(FEATURES, "k3", sample=50))


def test_cluster_scores_by_k():
    found = marks(chart_of(FRAME, "cluster_scores")).filter(metric="davies_bouldin")
    points = FRAME.select(FEATURES).to_numpy()
    expected = [(k, sk.davies_bouldin_score(points, FRAME[f"k{k}"])) for k in (2, 3)]
    assert_allclose(found.select("n_clusters", "value"), expected)


@pytest.mark.parametrize("key", [pl.col("g"), pl.col("g").cast(pl.String)])
def test_a_score_without_an_interval_is_hollow(key):
    frame = pl.DataFrame({"g": [0] * 30 + [1] * 2, "y": range(32), "p": 0})
    for rows, hollows in ((frame, 1), (frame.filter(g=0), 0)):
        svg = io.StringIO()
        rows.metrics.plot.evaluate("y", "p", ["mae"], by=key, ci=0.95).save(svg, format="svg")
        assert len(re.findall(r'"circle"[^>]*fill="white"', svg.getvalue())) == hollows
        assert svg.getvalue().count("Hollow dots have none<") == hollows


@pytest.mark.parametrize(
    "days",
    [
        pd.Series(DAYS, dtype="date32[pyarrow]"),
        pd.Series(pd.to_datetime(["2024-01-01T00:00+05:30", "2024-01-02T00:00+05:30"])),
    ],
)
def test_arrow_dates_and_fixed_offsets_keep_their_day(days):
    plot = pd.DataFrame({"day": days, "y": [1, 2], "p": [2, 4]}).metrics.plot
    assert marks(plot.residuals("y", "p", by="day"))["key0"].to_list() == [*map(str, DAYS)]
    midnights = [f"{day}T00:00:00.000Z" for day in DAYS]
    assert marks(plot.evaluate("y", "p", ["mae"], by="day"))["at"].to_list() == midnights
    assert marks(plot.residuals("y", "p", x="day"))["x"].to_list() == midnights


@pytest.mark.parametrize(("name", "shape"), [("confusion_matrix", "wide"), ("evaluate", "long")])
def test_the_shape_of_a_table_is_nothing_to_its_chart(name, shape):
    with pytest.warns(fm.MetricsWarning, match=f"{shape}= has no effect"):
        reshaped = chart_of(FRAME, name, **{shape: True})
    assert marks(reshaped).equals(marks(chart_of(FRAME, name, **{shape: False})))


def test_objects_for_clusters():
    frame = pl.DataFrame({"a": [1, 2], "b": [3, 4], "c": [object(), object()]})
    with pytest.raises(fm.MetricsError, match='"c" holds Object'):
        frame.metrics.plot.clusters(["a", "b"], "c")
