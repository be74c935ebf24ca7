"""Rankings in many short stretches, without kernels, against definitions and scikit-learn."""

from datetime import date
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from sklearn import metrics as sk

import frame_metrics as fm
from frame_metrics._core.arrays import running_sums
from frame_metrics._engines.ranked.ordering import falling_order
from frame_metrics._families.regression import quantiles
from frame_metrics._families.scores.window_order import RankedByGroup
from frame_metrics._kernels import threads

pytestmark = pytest.mark.filterwarnings("ignore::frame_metrics.MetricsWarning")
EITHER_WEIGHT = pytest.mark.parametrize("weight", [None, "w"])
TIES = pytest.mark.parametrize("decimals", [1, 3, 15])


@pytest.fixture(autouse=True)
def short_blocks():
    with fm.config(kernels="never"), patch.object(threads, "BLOCK_ROWS", 101):
        yield


def scored(decimals, rows=4_000):
    """Group 0 spans many stretches, and the others share one. Group 3 has no score at all."""
    rng = np.random.default_rng(decimals)
    group, truth = rng.choice(6, rows, p=[0.75] + [0.05] * 5), rng.random(rows) < 0.4
    score, other = (rng.normal(truth, size=(2, rows))).round(decimals)
    score[(group == 3) | (rng.random(rows) < 0.02)] = np.nan
    columns = {"g": group, "t": truth, "s": score, "r": other, "w": rng.integers(0, 9, rows) / 4}
    return pl.DataFrame(columns)


def each_group(frame, found, weight):
    for row in found.filter(pl.col("g") != 3).iter_rows(named=True):
        rows = frame.filter(g=row["g"]).drop_nans()
        yield row, rows["t"], rows["s"], {"sample_weight": weight and rows[weight].to_numpy()}


@pytest.mark.parametrize("dtype", [np.bool_, np.int32, np.float64])
def test_running_sums_start_again_in_each_run(dtype):
    rng = np.random.default_rng(0)
    edges = np.cumsum([0, 0, 1, 2, 700, 0, 256, 257, 5, 5, 0])
    values = rng.integers(0, 2, edges[-1]).astype(dtype)
    if dtype is np.float64:
        values *= np.repeat(10.0 ** rng.integers(-200, 200, len(edges) - 1), np.diff(edges))
    expected = np.concatenate([values[start:stop].cumsum() for start, stop in pairwise(edges)])
    np.testing.assert_array_equal(running_sums(values, edges), expected)


def test_integers_of_the_whole_range_fall_and_equal_ones_keep_their_order():
    ends = np.iinfo(np.int64)
    near = np.random.default_rng(0).integers(0, 50, 1_000)
    values = np.concatenate([ends.min + near, ends.max - near, near - 25])
    expected = sorted(range(len(values)), key=lambda row: -int(values[row]))
    assert falling_order(None, 1, values).rows.tolist() == expected


@TIES
@EITHER_WEIGHT
def test_totals_are_those_of_scikit_learn(decimals, weight):
    frame, partial = scored(decimals), fm.metric("roc_auc", name="partial", max_fpr=0.3)
    metrics = ["roc_auc", "average_precision", "ks", partial]
    found = frame.metrics.evaluate("t", "s", metrics, by="g", weight=weight)
    for row, truth, score, weights in each_group(frame, found, weight):
        fpr, tpr, _ = sk.roc_curve(truth, score, **weights)
        assert [row[name] for name in found.columns[-4:]] == pytest.approx(
            [
                sk.roc_auc_score(truth, score, **weights),
                sk.average_precision_score(truth, score, **weights),
                np.abs(tpr - fpr).max(),
                sk.roc_auc_score(truth, score, max_fpr=0.3, **weights),
            ]
        )


@TIES
@EITHER_WEIGHT
def test_each_step_counts_the_rows_at_and_above_it(decimals, weight):
    frame = scored(decimals, 1_500)
    table = frame.metrics.threshold_table("t", "s", None, [], by="g", weight=weight)
    for (group,), steps in table.group_by("g"):
        rows = frame.filter(g=group).drop_nans()
        weights, truth = rows[weight].to_numpy() if weight else 1, rows["t"].to_numpy()
        flagged = rows["s"].to_numpy() >= steps["threshold"].to_numpy()[:, None]
        cells = flagged & truth, flagged & ~truth, ~flagged & truth, ~flagged & ~truth
        expected = np.transpose([(cell * weights).sum(axis=1) for cell in cells])
        np.testing.assert_array_equal(steps.select("tp", "fp", "fn", "tn"), expected)


@TIES
@EITHER_WEIGHT
@pytest.mark.parametrize("rate", ["fpr", "recall", "precision"])
def test_an_operating_point_is_a_row_of_the_threshold_table(decimals, weight, rate):
    frame, counts = scored(decimals).filter(pl.col("g") != 3), ["tp", "fp", "fn", "tn"]
    table = frame.metrics.threshold_table("t", "s", None, [rate], by="g", weight=weight)
    met = table.filter(pl.col(rate) <= 0.6 if rate == "fpr" else pl.col(rate) >= 0.6)
    expected = met.unique("g", keep="first" if rate == "recall" else "last", maintain_order=True)
    for host in (frame, frame.lazy()):
        found = host.metrics.evaluate("t", "s", counts, at={rate: 0.6}, by="g", weight=weight)
        assert found.lazy().select(counts).collect().rows() == expected.select(counts).rows()


@TIES
def test_delongs_test_is_that_of_every_pair_of_rows(decimals):
    frame = scored(decimals, 1_500)
    rows = frame.drop_nans()
    hits, misses = rows.filter("t"), rows.filter(~pl.col("t"))
    wins = [np.sign(np.subtract.outer(hits[m].to_numpy(), misses[m].to_numpy())) for m in "sr"]
    gaps = (wins[1] - wins[0]) / 2
    parts = [gaps.mean(axis).var(ddof=1) / gaps.shape[1 - axis] for axis in (0, 1)]
    found = frame.metrics.compare("t", ["s", "r"], "roc_auc").row(0, named=True)
    assert found["difference"] == pytest.approx(gaps.mean())
    reach = stats.t.ppf(0.975, 1_100) * np.sqrt(sum(parts))
    assert found["high"] - found["difference"] == pytest.approx(reach, rel=1e-3)


def naive_median(values, weights):
    return np.median(np.repeat(values, (4 * weights).astype(int))) if weights.sum() else None


ERRORS = {
    "plain": lambda rng, rows: rng.lognormal(size=rows),
    "ties": lambda rng, rows: rng.integers(0, 4, rows).astype(float),
    "half infinite": lambda rng, rows: np.where(rng.random(rows) < 0.5, np.inf, rng.random(rows)),
    "sorted": lambda rng, rows: np.arange(rows, dtype=float),
}


@EITHER_WEIGHT
@pytest.mark.parametrize("errors", ERRORS)
@pytest.mark.parametrize("standard_errors", [quantiles.STANDARD_ERRORS, 0])
def test_a_median_is_exact_however_well_a_sample_bounds_it(weight, errors, standard_errors):
    frame = scored(15, 20_000)
    sizes = ERRORS[errors](np.random.default_rng(0), frame.height)
    frame = frame.with_columns(y=pl.col("s") * 0, p=sizes)
    with patch.multiple(quantiles, LEAST_ROWS_A_GROUP=100, STANDARD_ERRORS=standard_errors):
        found = frame.metrics.median_ae("y", "p", by="g", weight=weight, total=True)
    for group, median in found.select("g", "median_ae").rows():
        rows = (frame if group is None else frame.filter(g=group)).drop_nans()
        weights = rows[weight].to_numpy() if weight else np.ones(rows.height)
        assert median == naive_median(rows["p"].to_numpy(), weights)


@TIES
@pytest.mark.parametrize("keys", [[], ["shop"]])
def test_overlapping_windows_rank_as_their_rows_alone_do(decimals, keys):
    rng, metrics = np.random.default_rng(0), ["roc_auc", "average_precision", "ks"]
    # Some windows hold no day at all.
    days = np.datetime64(date(2026, 1, 1)) + rng.choice([0, 1, 2, 3, 9, 10, 12], 6_000)
    frame = scored(decimals, 6_000).with_columns(day=days, shop=rng.integers(0, 2, 6_000))
    by = [*keys, fm.window("day", "1d", "3d")]
    with patch.object(RankedByGroup, "of", wraps=RankedByGroup.of) as ranked:
        found = frame.metrics.evaluate("t", "s", metrics, by=by)
    assert ranked.call_count == 1
    # With weights, each window's rows are written out.
    expected = frame.metrics.evaluate("t", "s", metrics, by=by, weight=pl.lit(1.0))
    assert_frame_equal(found.select(metrics), expected.select(metrics))
    assert found["roc_auc"].has_nulls()


@pytest.mark.parametrize("options", [{}, {"by": "g"}, {"within": "g"}])
@pytest.mark.parametrize("rows", [40, 3_000])
@TIES
def test_drift_in_blocks_has_the_distance_of_scipy(decimals, rows, options):
    now, then = scored(decimals).head(rows), scored(decimals + 1).with_columns(pl.col("r") + 0.1)
    now = now.with_columns(pl.col("r").round(6))
    then = then.with_columns(pl.col("r").round(min(decimals, 6)))
    for row in now.metrics.drift("r", then, **options).drop_nulls("distance").iter_rows(named=True):
        current = now.filter(g=row["g"]) if options else now
        reference = then.filter(g=row["g"]) if "within" in options else then
        expected = stats.ks_2samp(current["r"], reference["r"], method="asymp").statistic
        assert row["distance"] == pytest.approx(expected)


def test_a_shuffle_is_the_order_of_the_generators_raw_draws():
    """So a seed gives the same folds in every release."""
    folds = pl.DataFrame({"x": range(1_000)}).metrics.folds(4, seed=7)["fold"].to_numpy()
    order = np.argsort(np.random.PCG64((7, 0)).random_raw(1_000))
    assert folds[order].tolist() == sorted(folds.tolist())
