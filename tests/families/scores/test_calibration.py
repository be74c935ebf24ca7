"""Calibration and skill on real predictions, against statsmodels and scikit-learn."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

import frame_metrics as fm
from tests.support.datasets import assert_each_group, cancer
from tests.support.hosts import HOSTS, call

LINE = ["calibration_slope", "calibration_intercept"]
REVIEW = pl.DataFrame(
    {"y": [1, 1, 0, 1, 0, 0, 1, 0, 0, 0], "s": [0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]}
)
on_every_host = pytest.mark.parametrize("host", HOSTS)
with_and_without_weights = pytest.mark.parametrize("weight", [None, "w"])


def their_line(y, p, weights=None):
    x, common = logit(p), {"family": sm.families.Binomial(), "var_weights": weights}
    slope = sm.GLM(y, sm.add_constant(x), **common).fit(tol=1e-13).params[1]
    return slope, sm.GLM(y, np.ones(len(y)), offset=x, **common).fit(tol=1e-13).params[0]


def line(y, p):
    return pl.DataFrame({"y": y, "p": p}).metrics.evaluate("y", "p", LINE).row(0)[2:]


@on_every_host
@with_and_without_weights
def test_real_predictions(host, weight):
    def expected(rows, w):
        y, p = rows["y"].to_numpy(), rows["fine"].to_numpy()
        values = {
            "n": len(y),
            "n_missing": 0,
            **dict(zip(LINE, their_line(y, p, w), strict=True)),
            "observed_expected": np.average(y, weights=w) / np.average(p, weights=w),
            "d2_log_loss": sk.d2_log_loss_score(y, p, sample_weight=w),
            "d2_brier": sk.d2_brier_score(y, p, sample_weight=w),
            "hinge_loss": sk.hinge_loss(y, p, sample_weight=w),
        }
        return {name: [value] for name, value in values.items()}

    names = [*LINE, "observed_expected", "d2_log_loss", "d2_brier", "hinge_loss"]
    assert_each_group(host, cancer(), weight, expected, "evaluate", "y", "fine", names)


@pytest.mark.parametrize(("slope", "shift"), [(0.05, 0), (30, 0), (1, -25), (-1, 3)])
def test_a_line_far_from_the_diagonal(slope, shift):
    rng = np.random.default_rng(0)
    x = rng.normal(0, 3, 2000)
    y = (rng.random(2000) < expit(slope * x)).astype(int)
    found = line(y, expit(x + shift))
    assert found[0] == pytest.approx(their_line(y, expit(x))[0], rel=1e-8)
    assert expit(x + shift + found[1]).sum() == pytest.approx(y.sum(), rel=1e-10)


@pytest.mark.parametrize("p", [[0.1, 0.2, 0.7, 0.8], [0.8, 0.7, 0.2, 0.1], [0.1, 0.5, 0.5, 0.8]])
def test_parted_classes_have_an_intercept_but_no_slope(p):
    slope, intercept = line([0, 0, 1, 1], p)
    assert slope is None
    assert expit(logit(p) + intercept).sum() == pytest.approx(2)


def test_certainty_is_ignored_if_right_and_leaves_no_answer_if_wrong():
    y, p = REVIEW["y"].to_list(), REVIEW["s"].to_list()
    assert line([*y, 0, 1], [*p, 0.0, 1.0]) == pytest.approx(their_line(np.array(y), np.array(p)))
    assert line([*y, 1], [*p, 0.0]) == line([*y, 0], [*p, 1.0]) == (None, None)


def test_the_slope_has_about_the_interval_of_a_logistic_regression():
    y, p = cancer()["y"].to_numpy(), cancer()["fine"].to_numpy()
    low, high = sm.Logit(y, sm.add_constant(logit(p))).fit(disp=0, cov_type="HC0").conf_int()[1]
    found = cancer().metrics.calibration_slope("y", "fine", ci=0.95).row(0)[-2:]
    assert found == pytest.approx((low, high), abs=(high - low) / 5)


@on_every_host
@with_and_without_weights
@pytest.mark.parametrize("max_fpr", [0.01, 0.3, 1])
def test_partial_auc(host, weight, max_fpr):
    def expected(rows, w):
        area = sk.roc_auc_score(rows["y"], rows["s"], sample_weight=w, max_fpr=max_fpr)
        return {"n": [rows.height], "n_missing": [0], "roc_auc": [area]}

    assert_each_group(host, cancer(), weight, expected, "roc_auc", "y", "s", max_fpr=max_fpr)


def test_partial_auc_of_ten_rows():
    expected = sk.roc_auc_score(*REVIEW, max_fpr=0.25)
    assert REVIEW.metrics.roc_auc("y", "s", max_fpr=0.25) == pytest.approx(expected)


def test_partial_auc_is_resampled_since_delong_is_for_the_whole_area():
    found = cancer().metrics.roc_auc("y", "s", max_fpr=0.2, ci=0.95)
    assert found.equals(cancer().metrics.roc_auc("y", "s", max_fpr=0.2, ci=fm.Bootstrap(0.95)))


@pytest.mark.parametrize("max_fpr", [0, 1.5, "0.1", True])
def test_max_fpr_must_be_a_rate(max_fpr):
    with pytest.raises(fm.MetricsError, match="max_fpr must be a finite number"):
        REVIEW.metrics.roc_auc("y", "s", max_fpr=max_fpr)


def test_quantile_ece_has_the_bins_of_scikit_learn():
    rows = cancer().with_columns(p=pl.col("fine") * (1 - pl.col("w") / 1e6))
    observed, predicted = calibration_curve(rows["y"], rows["p"], n_bins=7, strategy="quantile")
    sizes = np.bincount(pd.qcut(rows["p"].to_numpy(), 7, labels=False))
    expected = np.average(abs(observed - predicted), weights=sizes)
    assert rows.metrics.ece("y", "p", bins=7, strategy="quantile") == pytest.approx(expected)


@on_every_host
@with_and_without_weights
def test_bands_of_the_curve(host, weight):
    table = call(host, cancer(), "calibration_curve", "y", "fine", 3, weight=weight, ci=0.9)
    rows = cancer().with_columns(bin=(pl.col("fine") * 3).floor(), w=pl.col("w") if weight else 1.0)
    assert table.height == 3
    for found in table.to_dicts():
        y, w = rows.filter(bin=found["bin"]).select("y", "w").to_numpy().T
        trials = w.sum() ** 2 / (w**2).sum()
        ends = proportion_confint(np.average(y, weights=w) * trials, trials, 0.1, "wilson")
        assert (found["observed_low"], found["observed_high"]) == pytest.approx(ends)


@pytest.mark.parametrize("ci", [95, True, fm.Bootstrap()])
def test_bands_take_a_level(ci):
    with pytest.raises(fm.MetricsError, match=r"ci (must be|takes a level)"):
        REVIEW.metrics.calibration_curve("y", "s", ci=ci)


class TestGainsTable:
    def test_ten_rows(self):
        found = REVIEW.metrics.gains_table("y", "s", bins=2)
        assert found.rows() == [
            pytest.approx((1, 0.6, 0.95, 5, 3, 0.6, 1.5, 0.5, 0.75, 0.75 - 2 / 6)),
            pytest.approx((2, 0.1, 0.5, 5, 1, 0.2, 0.5, 1, 1, 0)),
        ]

    @on_every_host
    def test_deciles_are_those_of_pandas(self, host):
        def expected(rows, _):
            frame = rows.to_pandas()
            bins = frame.groupby(pd.qcut(-frame["distinct"], 10, labels=False))
            n, hits = bins.size().to_numpy(), bins["y"].sum().to_numpy()
            gain = hits.cumsum() / hits.sum()
            return {
                "bin": range(1, 11),
                "score_low": bins["distinct"].min().to_list(),
                "score_high": bins["distinct"].max().to_list(),
                "n": n,
                "positives": hits,
                "rate": hits / n,
                "lift": hits / n / frame["y"].mean(),
                "share": n.cumsum() / n.sum(),
                "gain": gain,
                "ks": abs(gain - (n - hits).cumsum() / (n - hits).sum()),
            }

        rows = cancer().with_columns(distinct=pl.col("fine") + pl.col("w") / 1e6)
        assert_each_group(host, rows, None, expected, "gains_table", "y", "distinct")

    def test_ties_stay_together_and_weights_repeat_rows(self):
        rows = cancer().with_columns(pl.col("s").round(1), pl.col("w").round().cast(pl.Int64))
        found = rows.metrics.gains_table("y", "s", weight="w")
        assert (found["score_low"][:-1] > found["score_high"][1:]).all()
        repeated = rows[np.repeat(np.arange(rows.height), rows["w"])].metrics.gains_table("y", "s")
        assert found.drop("n").to_numpy() == pytest.approx(repeated.drop("n").to_numpy())

    @on_every_host
    def test_groups_without_positives_or_rows(self, host):
        rows = pl.DataFrame({"g": [0, 0, 1], "y": [0, 0, 1], "s": [np.inf, -np.inf, None]})
        found = call(host, rows, "gains_table", "y", "s", 2, by="g")
        assert found.select("g", "score_low", "n", "positives", "lift", "gain", "ks").rows() == [
            (0, np.inf, 1, 0, None, None, None),
            (0, -np.inf, 1, 0, None, None, None),
            (1, None, 0, 0, None, None, None),
        ]
