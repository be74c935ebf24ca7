"""Predictions as quantiles and intervals."""

import pickle
from math import inf

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

each_host = pytest.mark.parametrize("host", HOSTS)
FRAME = pl.DataFrame({"y": [5, 10, 4], "low": [2, 2, None], "mid": [4, 4, 4], "high": [5, 8, 9]})
PRED = fm.quantiles({0.1: "low", 0.5: "mid", 0.9: "high"})
INTERVAL = fm.interval("low", "high", level=0.8)


@each_host
def test_values_worked_out_by_hand(host):
    pinball = (0.3 + 0.5 + 0 + 0.8 + 3 + 1.8) / 6
    right = {
        "pinball": pinball,
        "crps": 2 * pinball,
        "wql": 4 * pinball / 15,
        "coverage": 0.5,
        "interval_width": 4.5,
        "winkler": (3 + 6 + 20) / 2,
        "mae": 3.5,
    }
    table = call(host, FRAME, "evaluate", "y", PRED, list(right))
    assert table.row(0) == pytest.approx((2, 1, *right.values()))


def test_an_interval_is_its_two_quantiles():
    assert repr(INTERVAL) == repr(fm.quantiles({0.9: "high", 0.1: "low"}))
    assert FRAME.metrics.winkler("y", pickle.loads(pickle.dumps(INTERVAL))) == pytest.approx(14.5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_quantiles_that_are_rounded_still_pair_up(dtype):
    shares = np.arange(0.1, 1, 0.1).astype(dtype)
    pred = fm.quantiles({share: pl.lit(place) for place, share in enumerate(shares)})
    widths = [FRAME.metrics.interval_width("y", pred, level=level) for level in (None, 0.8, 0.4)]
    assert widths == [8, 8, 4]
    assert FRAME.metrics.mean_pred("y", pred) == 4


def test_the_widest_interval_is_the_widest_central_one():
    pred = fm.quantiles({0.01: pl.lit(-50), 0.1: "low", 0.9: "high"})
    assert FRAME.metrics.interval_width("y", pred) == 4.5


def test_d2_pinball_reads_the_quantile_of_its_option():
    complete = FRAME.drop_nulls().metrics
    right = complete.d2_pinball("y", "high", quantile=0.9)
    assert FRAME.metrics.d2_pinball("y", INTERVAL, quantile=0.9) == right


def test_an_interval_without_ends_covers_everything():
    table = FRAME.metrics.evaluate(
        "y", fm.interval(pl.lit(-inf), pl.lit(inf), 0.9), ["coverage", "interval_width", "winkler"]
    )
    assert table.row(0) == (3, 0, 1, inf, inf)


def test_a_coverage_of_all_rows_has_an_interval():
    table = FRAME.metrics.coverage("y", fm.interval(pl.lit(0), pl.lit(10), 0.9), ci=0.95)
    assert 0.3 < table["coverage_low"][0] < table["coverage_high"][0] == 1


@pytest.mark.parametrize("host", [*HOSTS, "expression"])
def test_crossed_quantiles_are_scored_as_given_with_a_warning(host):
    crossed = fm.quantiles({0.1: "low", 0.5: "high", 0.9: "mid"})

    def score(frame):
        if host == "expression":
            return frame.select(fm.pinball("y", crossed))
        return call(host, frame, "evaluate", "y", crossed, ["pinball", "crps", "coverage"])

    with pytest.warns(fm.MetricsWarning, match='"high" is above column "mid"') as caught:
        assert_columns(score(FRAME), pinball=[(0.3 + 0 + 0.9 + 0.8 + 1 + 5.4) / 6])
    assert len(caught) == 1
    # A row that is not scored cannot cross.
    score(FRAME[2:])


@pytest.mark.parametrize(
    "names",
    [
        ["q10", "q50", "q90"],
        ["P10", "P90"],
        ["0.1", "0.9"],
        ["ets_q0.05", "ets_q0.95", "naive"],
        ["ARIMA-lo-80", "ARIMA-hi-80"],
        ["yhat_lower", "yhat_upper"],
        ["5%", "95%"],
    ],
    ids=str,
)
def test_a_list_of_quantile_columns_gives_a_warning(names):
    frame = FRAME.with_columns(pl.col("mid").alias(name) for name in names)
    for metric in ("pinball", "crps", "wql", fm.metric("scaled_pinball", order_by=pl.row_index())):
        with pytest.warns(fm.MetricsWarning, match=r"look like quantiles .*fm\.quantiles"):
            frame.metrics.evaluate("y", names, [metric])


@pytest.mark.parametrize(
    "names", [["p1", "p2"], ["ets_q90", "arima_q90"], ["lr_0.1", "lr_0.5"], ["top10", "top20"]]
)
def test_a_list_of_models_gives_none(names):
    FRAME.with_columns(pl.col("mid").alias(name) for name in names).metrics.pinball("y", names)


def test_quantile_has_no_effect_on_quantiles():
    with pytest.warns(fm.MetricsWarning, match="quantile= has no effect"):
        FRAME.metrics.pinball("y", PRED, quantile=0.9)
    FRAME.metrics.pinball("y", {"set": fm.quantiles({0.9: "high"}), "one": "high"}, quantile=0.9)


@each_host
def test_quantile_calibration(host):
    frame = FRAME.with_columns(g=pl.Series([*"aab"]), w=pl.Series([3, 1, 1]))
    models = {"three": PRED, "one": fm.quantiles({0.7: "mid"})}
    table = call(host, frame, "quantile_calibration", "y", models, by="g", weight="w")
    assert table.columns == ["g", "model", "quantile", "n", "observed"]
    assert_columns(
        table,
        g=[*"aaaabbbb"],
        model=["three", "three", "three", "one"] * 2,
        quantile=[0.1, 0.5, 0.9, 0.7] * 2,
        n=[2, 2, 2, 2, 0, 0, 0, 1],
        observed=[0, 0, 0.75, 0, None, None, None, 1],
    )
    assert call(host, frame.clear(), "quantile_calibration", "y", PRED, by="g").is_empty()


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (lambda m: fm.quantiles(["low", "high"]), "takes {quantile: column}"),
        (lambda m: fm.quantiles({}), "takes {quantile: column}"),
        (lambda m: fm.quantiles({10: "low"}), "above 0 and below 1, not 10"),
        (lambda m: fm.quantiles({"low": 0.1}), 'not "low"'),
        (lambda m: fm.quantiles({0.3: "low", 0.1 + 0.2: "mid"}), "are the same"),
        (lambda m: fm.interval("low", "high", level=80), "level must be .* not 80"),
        (lambda m: m.coverage("y", PRED, level=80), "level must be .* not 80"),
        (lambda m: fm.interval("low", "high", level=80), r"For 80%, pass 0\.8\."),
        (lambda m: m.coverage("y", PRED, level=97.5), r"For 97\.5%, pass 0\.975\."),
        (lambda m: m.mae("y", INTERVAL), "a metric of one value reads"),
        (lambda m: m.mase("y", "mid", order_by=None), "mase needs order_by="),
        (lambda m: m.coverage("y", PRED, level=0.9), "0.05 and 0.95 .* has 0.1, 0.5, 0.9"),
        (lambda m: m.winkler("y", fm.quantiles({0.1: "low", 0.5: "mid"})), "together with 1 − q"),
        (lambda m: m.coverage("y", ["low", "high"]), r"Pass fm\.quantiles"),
        (lambda m: m.quantile_calibration("y", "mid"), r"Pass fm\.quantiles"),
        (lambda m: m.mae("y", INTERVAL), "reads the 0.5 quantile, .* only 0.1, 0.9"),
        (lambda m: m.crps("y", [PRED, INTERVAL]), "name each model"),
        (lambda m: m.crps("y", fm.class_scores({0: "low", 1: "high"})), "class_scores.* is for"),
        (lambda m: m.roc_auc(pl.col("y") > 4, PRED), "needs scores"),
        (lambda m: m.log_loss("y", PRED), "needs scores"),
    ],
)
def test_refusals(run, words):
    with pytest.raises(fm.MetricsError, match=words):
        run(FRAME.lazy().metrics)


@pytest.mark.parametrize("host", HOSTS)
def test_crossed_ends_do_not_narrow_an_interval(host):
    df = pl.DataFrame({"y": 0, "low": [-1, 5], "high": [1, -5]})
    with pytest.warns(fm.MetricsWarning, match="cross"):
        table = call(host, df, "evaluate", "y", fm.interval("low", "high", 0.8), ["interval_width"])
    assert_columns(table, interval_width=[(2 + 10) / 2])
