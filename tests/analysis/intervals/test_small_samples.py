"""Few disagreements, few clusters, and kinds of rows that were never seen."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

NEEDED = {"fbeta": {"beta": 2}, "net_benefit": {"threshold": 0.5}}
LABEL_METRICS = [
    fm.metric(name, **NEEDED.get(name, {}))
    for name in fm.list_metrics().filter(family="labels")["name"]
]


def disagreeing(mended, spoilt=0):
    """Two models with 20 false alarms. The new one finds and loses some of the 100 positives."""
    old = [0] * 30 + [1] * 70
    new = [1] * mended + [0] * (30 - mended + spoilt) + [1] * (70 - spoilt)
    of_negatives = [1] * 20 + [0] * 80
    truth = [1] * 100 + [0] * 100
    return pl.DataFrame({"y": truth, "old": old + of_negatives, "new": new + of_negatives})


def compared(frame, metric, **options):
    return frame.metrics.compare("y", ["old", "new"], metric, **options).row(0, named=True)


@pytest.mark.parametrize(
    "metric",
    [*LABEL_METRICS, *map(fm.metric, ["mae", "brier", "roc_auc", "ks", "adjusted_rand"])],
    ids=lambda metric: metric.name,
)
def test_five_one_sided_disagreements_are_not_significant(metric):
    found = compared(disagreeing(5), metric)
    assert found["p_value"] > 0.05
    assert found["low"] < 0 < found["high"]


@pytest.mark.parametrize(
    "options", [{"threshold": 0.5}, {"average": "macro"}, {"weight": pl.lit(7)}, {"pos_label": 0}]
)
def test_five_disagreements_are_not_significant_under_any_option(options):
    assert compared(disagreeing(5), "f1", **options)["p_value"] > 0.05


@pytest.mark.parametrize("right_in_old", [175, 195])
def test_five_disagreements_where_the_truth_is_one_class(right_in_old):
    old, new = (np.arange(200) < right for right in (right_in_old, right_in_old + 5))
    assert compared(pl.DataFrame({"y": 1, "old": old, "new": new}), "accuracy")["p_value"] > 0.05


def test_five_disagreements_among_the_top_classes():
    frame = disagreeing(5).with_columns(pl.col("old", "new") + np.linspace(0.1, 0.2, 200) - 0.15)
    models = {name: fm.class_scores({0: 1 - pl.col(name), 1: name}) for name in ("old", "new")}
    found = frame.metrics.compare("y", models, fm.metric("top_k_accuracy", k=1))
    assert found["difference"].item() == pytest.approx(5 / 200)
    assert found["p_value"].item() > 0.05


@pytest.mark.parametrize("metric", ["accuracy", "recall", "f1", "mcc"])
@pytest.mark.parametrize(("mended", "spoilt"), [(3, 0), (7, 0), (7, 1), (9, 2), (18, 6), (2, 12)])
def test_label_metrics_follow_mcnemar(metric, mended, spoilt):
    found = compared(disagreeing(mended, spoilt), metric, ci=fm.Bootstrap(resamples=4000))
    exact = stats.binomtest(mended, mended + spoilt).pvalue
    assert stats.norm.isf(found["p_value"] / 2) == pytest.approx(
        stats.norm.isf(exact / 2), abs=0.25
    )


def test_an_overwhelming_difference_over_ten_clusters_gets_students_p_value():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"y": 0.0, "old": rng.random(500), "new": 5 + rng.random(500)})
    frame = frame.with_columns(topic=pl.int_range(500) % 10)
    found = compared(frame, "mae", ci=fm.Bootstrap(cluster="topic"))
    by_topic = frame.group_by("topic").mean()
    expected = stats.ttest_rel(by_topic["new"], by_topic["old"]).pvalue
    assert found["p_value"] < 1e-4
    assert np.log(found["p_value"]) == pytest.approx(np.log(expected), rel=0.1)


@pytest.mark.parametrize("metric", ["accuracy", "f1", "mae", "brier", "roc_auc"])
@pytest.mark.parametrize(("mended", "spoilt"), [(5, 0), (2, 9), (25, 1)])
def test_the_interval_reaches_zero_at_the_level_of_the_p_value(metric, mended, spoilt):
    frame = disagreeing(mended, spoilt)
    p_value = compared(frame, metric)["p_value"]
    narrower, wider = (compared(frame, metric, ci=1 - p_value * factor) for factor in (1.01, 0.99))
    assert not narrower["low"] <= 0 <= narrower["high"]
    assert wider["low"] <= 0 <= wider["high"]


def thinned(false_alarms):
    """40 of 50 positives are found. Each of 100 negatives stands for 50."""
    return pl.DataFrame(
        {
            "y": [1] * 50 + [0] * 100,
            "p": [1] * 40 + [0] * 10 + [1] * false_alarms + [0] * (100 - false_alarms),
            "w": [1] * 50 + [50] * 100,
        }
    )


@pytest.mark.parametrize("metric", LABEL_METRICS, ids=lambda metric: metric.name)
@pytest.mark.parametrize("threshold", [None, 0.5])
def test_an_interval_allows_for_false_alarms_that_were_not_seen(metric, threshold):
    """If 2% of the negatives raise an alarm, one sample in eight shows none."""
    has_threshold = "threshold" in NEEDED.get(metric.name, {})
    options = {"weight": "w", "threshold": None if has_threshold else threshold}
    found = thinned(0).metrics.evaluate("y", "p", metric, ci=0.95, **options)
    value, low, high = found.row(0)[-3:]
    true = thinned(2).metrics.evaluate("y", "p", metric, **options)[metric.name].item()
    assert value is None or low <= true <= high


@pytest.mark.parametrize("host", HOSTS)
def test_no_error_seen_gets_nearly_the_exact_bound(host):
    found = call(host, thinned(0), "fpr", "y", "p", weight="w", ci=0.95)
    exact = stats.binomtest(0, 100).proportion_ci(0.95)
    assert found.row(0)[-2:] == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize(
    ("no", "yes", "truth_dtype", "pred_dtype"),
    [
        (0, 1, pl.Float64, pl.Boolean),
        (0, 1, pl.Boolean, pl.UInt8),
        ("no", "yes", pl.Enum(["yes", "no"]), pl.Categorical),
        ("no", "yes", pl.String, pl.Enum(["no", "maybe", "yes"])),
        (date(2020, 1, 1), date(2021, 1, 1), pl.Date, pl.Date),
    ],
)
def test_unseen_rows_are_the_same_for_any_type_of_label(no, yes, truth_dtype, pred_dtype):
    frame = thinned(0)
    relabelled = frame.with_columns(pl.col("y", "p").replace_strict({0: no, 1: yes}))
    relabelled = relabelled.cast({"y": truth_dtype, "p": pred_dtype})
    options = {"weight": "w", "ci": fm.Bootstrap(resamples=100)}
    expected = frame.metrics.evaluate("y", "p", ["f1", "mcc"], **options)
    found = relabelled.metrics.evaluate(
        "y", "p", [fm.metric("f1", pos_label=yes), "mcc"], **options
    )
    assert_frame_equal(found, expected)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_the_weights_changes_nothing(scale):
    expected = thinned(0).metrics.f1("y", "p", weight="w", ci=0.95)
    found = thinned(0).metrics.f1("y", "p", weight=pl.col("w") * scale, ci=0.95)
    assert_frame_equal(found, expected)


def test_the_heavy_class_is_found_among_many():
    """Nine classes are light, and a tenth has 90% of the weight and no mistake."""
    truth = np.repeat(np.arange(10), [20] * 9 + [30])
    frame = pl.DataFrame({"y": truth, "p": truth, "w": np.where(truth == 9, 54, 1)})
    low = frame.metrics.accuracy("y", "p", weight="w", ci=0.95)["accuracy_low"].item()
    exact = stats.binomtest(0, 30).proportion_ci(0.95).high
    assert 1 - low == pytest.approx(0.9 * exact, rel=0.1)
