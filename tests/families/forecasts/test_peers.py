"""Agreement with utilsforecast and scoringrules, and the differences that the manual lists."""

import numpy as np
import polars as pl
import pytest
import scoringrules
from utilsforecast import losses

import frame_metrics as fm
from tests.support.agreement import assert_values

SHARES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
COLUMNS = ["m-lo-90", "m-lo-50", "m", "m-hi-50", "m-hi-90"]
PRED = fm.quantiles(dict(zip(SHARES, COLUMNS, strict=True)))


def backtest(cutoffs):
    rng = np.random.default_rng(0)
    ids = np.repeat(["a", "b", "c"], 60)
    y = rng.gamma(2, np.repeat([1, 30, 500], 60))
    truths = pl.DataFrame({"unique_id": ids, "ds": np.tile(np.arange(60), 3), "y": y})
    frame = pl.concat(
        truths.filter(pl.col("ds").is_between(cutoff + 1, cutoff + 10)).with_columns(cutoff=cutoff)
        for cutoff in cutoffs
    )
    predicted = frame["y"].to_numpy()[:, None] * np.sort(rng.uniform(0.3, 2, (frame.height, 5)))
    frame = frame.hstack(pl.DataFrame(predicted, COLUMNS)).cast({"cutoff": pl.Int64})
    train = truths.filter(pl.col("ds") <= max(cutoffs))
    return (frame if len(cutoffs) > 1 else frame.drop("cutoff")), train


@pytest.mark.parametrize("cutoffs", [[49], [20, 25, 49]], ids=["one origin", "three origins"])
def test_utilsforecast(cutoffs):
    df, train = backtest(cutoffs)
    keys = [key for key in ("cutoff", "unique_id") if key in df.columns]
    theirs = {"seasonality": 7, "train_df": train}
    ours = {"order_by": "ds", "season": 7, "train": train, "series": "unique_id"}
    ours |= {"cutoff": "cutoff"} if "cutoff" in keys else {}
    pairs = [
        (fm.metric("mase", **ours), losses.mase(df, ["m"], **theirs)),
        (fm.metric("rmsse", **ours), losses.rmsse(df, ["m"], **theirs)),
        (
            fm.metric("scaled_pinball", **ours),
            losses.scaled_mqloss(df, {"m": COLUMNS}, SHARES, **theirs),
        ),
        (fm.metric("pinball"), losses.mqloss(df, {"m": COLUMNS}, SHARES)),
        (fm.metric("wql"), losses.scaled_crps(df, {"m": COLUMNS}, SHARES)),
        (fm.metric("coverage"), losses.coverage(df, ["m"], 90)),
        (fm.metric("winkler", level=0.5), losses.winkler_score(df, ["m"], 50)),
    ]
    for metric, table in pairs:
        found = df.metrics.evaluate("y", PRED, [metric], by=keys)
        assert_values(found[metric.name], table.sort(keys)["m"], metric.name)
    observed = df.metrics.quantile_calibration("y", PRED, by=keys).filter(quantile=0.75)["observed"]
    assert_values(observed, losses.calibration(df, {"m": "m-hi-50"}).sort(keys)["m"])


def test_scoringrules():
    df, _ = backtest([49])
    y, predicted = df["y"].to_numpy(), df[COLUMNS].to_numpy()
    low, median, high = predicted[:, :2], predicted[:, 2], predicted[:, :2:-1]
    crps = df.metrics.crps("y", PRED)
    assert crps == pytest.approx(scoringrules.crps_quantile(y, predicted, SHARES).mean())
    # By its definition, since their weighted_interval_score adds the median in place of its error.
    intervals = [
        share * scoringrules.interval_score(y, low[:, pair], high[:, pair], 2 * share)
        for pair, share in enumerate(SHARES[:2])
    ]
    weighted = (np.abs(y - median) / 2 + sum(intervals)) / 2.5
    assert crps == pytest.approx(weighted.mean())
    winkler = scoringrules.interval_score(y, low[:, 0], high[:, 0], 0.1)
    assert df.metrics.winkler("y", PRED) == pytest.approx(winkler.mean())
    pinball = scoringrules.quantile_score(y, high[:, 0], 0.95)
    assert df.metrics.pinball("y", "m-hi-90", quantile=0.95) == pytest.approx(pinball.mean())


def test_where_utilsforecast_differs():
    df = pl.DataFrame({"unique_id": ["flat", "new", "unsorted"], "ds": 4, "y": 0.0, "m": 2.0})
    train = pl.DataFrame(
        {"unique_id": ["flat"] * 3 + ["unsorted"] * 3, "ds": [1, 3, 2] * 2, "y": [1, 1, 1, 0, 4, 2]}
    )
    theirs = losses.mase(df, ["m"], 1, train).sort("unique_id")
    assert theirs.rows() == [("flat", np.inf), ("unsorted", 2 / 3)]
    ours = df.metrics.mase("y", "m", order_by="ds", train=train, by="unique_id")
    assert ours["mase"].to_list() == [None, None, 1]
    assert np.isnan(df.metrics.wql("y", "m"))
    assert losses.scaled_crps(df, {"m": ["m"]}, [0.5])["m"].min() > 1e15


def test_where_utilsforecast_differs_on_gaps_and_crossed_ends():
    df = pl.DataFrame({"unique_id": 0, "y": 5.0, "m-lo-50": [6, None], "m-hi-50": [3.0, 9.0]})
    ends, pred = {"m": ["m-lo-50", "m-hi-50"]}, fm.interval("m-lo-50", "m-hi-50", level=0.5)
    assert losses.mqloss(df, ends, np.array([0.25, 0.75]))["m"][0] == (0.75 + (1.5 + 1) / 2) / 2
    assert np.isnan(losses.mae(df.with_columns(m=pl.Series([1.0, np.nan])), ["m"])["m"][0])
    assert losses.winkler_score(df, ["m"], 50)["m"][0] == -3 + 4 * 1
    with pytest.warns(fm.MetricsWarning, match="cross"):
        ours = df.metrics.evaluate("y", pred, ["pinball", "winkler"])
    both_ends = scoringrules.interval_score(5.0, 6.0, 3.0, 0.5)
    assert ours.row(0) == (1, 1, (0.75 + 1.5) / 2, both_ends)
