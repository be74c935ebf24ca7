"""Intervals from sums are those of the jackknife, take one pass, and give way to the bootstrap."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from frame_metrics._analysis.intervals import percentiles
from frame_metrics._engines.lazy import LazyEngine


def sample(n, seed=0):
    rng = np.random.default_rng(seed)
    amount, risk, kind = rng.normal(50, 10, n), rng.uniform(0.05, 0.95, n), rng.integers(3, size=n)
    names = np.array(["ant", "bee", "cat"])
    columns = {"amount": amount, "late": rng.random(n) < risk, "kind": names[kind]}
    for model in "ab":
        columns[f"amount_{model}"] = amount + rng.uniform(-4, 5, n)
        columns[f"risk_{model}"] = (risk + rng.normal(0, 0.2, n)).clip(0.1, 0.9)
        columns[f"late_{model}"] = columns[f"risk_{model}"] > 0.5
        columns[f"kind_{model}"] = names[(kind + rng.choice(3, n, p=[0.6, 0.3, 0.1])) % 3]
    keys = {"shop": rng.integers(2, size=n), "day": rng.integers(60, size=n)}
    return pl.DataFrame({**columns, **keys, "w": rng.uniform(0.5, 1.5, n)})


# The truth, the models' prefix, and the metric.
CASES = [
    *(("amount", "amount", fm.metric(name)) for name in ("me", "mae", "rmse", "wape", "r2")),
    *(("late", "risk", fm.metric(name)) for name in ("log_loss", "d2_brier", "observed_expected")),
    *(("late", "risk", fm.metric(name, threshold=0.4)) for name in ("f1", "mcc", "net_benefit")),
    *(("late", "late", fm.metric(name)) for name in ("f1", "kappa")),
    *(("kind", "kind", fm.metric(name)) for name in ("mcc", "kappa", "balanced_accuracy")),
    ("kind", "kind", fm.metric("f1", average="macro")),
    ("kind", "kind", fm.metric("precision", average="weighted", labels=["ant", "bee"])),
]
# A logistic regression takes several passes over its rows.
FITTED = [("late", "risk", fm.metric(f"calibration_{name}")) for name in ("slope", "intercept")]
EVERY_CASE = pytest.mark.parametrize(("truth", "pred", "metric"), CASES, ids=str)
FRAME = sample(800)
# Each group lacks one of the rows.
LEFT_OUT = (
    FRAME.with_row_index()
    .join(pl.DataFrame({"without": range(800)}), how="cross")
    .filter(pl.col("index") != pl.col("without"))
)


@pytest.fixture
def without_bootstrap(monkeypatch):
    monkeypatch.setattr(percentiles, "_on_units", lambda *_: pytest.fail("it was resampled"))


def jackknife_reach(left_out):
    """At a level of 0.5, where the allowances for long tails are small."""
    return stats.t.ppf(0.75, 799) * np.sqrt(799 * np.var(np.asarray(left_out)))


@pytest.mark.usefixtures("without_bootstrap")
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(("truth", "pred", "metric"), CASES + FITTED, ids=str)
def test_the_shorter_side_reaches_as_far_as_the_jackknife(truth, pred, metric, weight):
    models = [f"{pred}_a", f"{pred}_b"]
    scores = LEFT_OUT.metrics.evaluate(truth, models, metric, by="without", weight=weight)
    first, second = (scores.filter(model=model)[metric.name] for model in models)

    alone = FRAME.metrics.evaluate(truth, models[0], metric, weight=weight, ci=0.5)
    value, low, high = alone.row(0)[-3:]
    # Here the growing spread of an R² adds 3% to one side, and its skew moves the other.
    assert min(value - low, high - value) == pytest.approx(jackknife_reach(first), rel=0.04)

    gap = FRAME.metrics.compare(truth, models, metric, weight=weight, ci=0.5).row(0, named=True)
    reach = min(gap["difference"] - gap["low"], gap["high"] - gap["difference"])
    assert reach == pytest.approx(jackknife_reach(second - first), rel=0.01)


@pytest.mark.usefixtures("without_bootstrap")
def test_a_difference_without_skew_gets_the_paired_t_test():
    gaps = np.random.default_rng(0).normal(size=100)
    df = pl.DataFrame({"y": 9.0, "a": 0, "b": np.append(gaps, -gaps) + 0.2})
    expected = stats.ttest_rel(9 - df["b"], np.full(200, 9))
    found = df.metrics.compare("y", ["a", "b"], "mae").select("low", "high", "p_value").row(0)
    assert found == pytest.approx([*expected.confidence_interval(), expected.pvalue], rel=1e-4)


@pytest.mark.usefixtures("without_bootstrap")
@pytest.mark.parametrize("sign", [1, -1])
def test_the_interval_at_the_level_of_the_p_value_ends_at_zero(sign):
    errors = sign * (np.random.default_rng(0).exponential(size=400) - 1.15)
    compare = pl.DataFrame({"y": 9.0, "a": 0, "b": errors}).metrics.compare
    p_value = compare("y", ["a", "b"], "mae")["p_value"].item()
    ends = compare("y", ["a", "b"], "mae", ci=1 - p_value).select("low", "high").row(0)
    assert min(map(abs, ends)) == pytest.approx(0, abs=1e-9)


@pytest.mark.usefixtures("without_bootstrap")
def test_two_close_models_keep_their_digits():
    df = FRAME.with_columns(near=pl.col("amount_a") + 1e-7 * pl.col("amount_b"))
    gaps = df.select((pl.col("near") - pl.col("amount_a")).alias("gap"))["gap"]
    low, high = (
        df.metrics.compare("amount", ["amount_a", "near"], "me").select("low", "high").row(0)
    )
    assert (high - low) / 2 == pytest.approx(1.963 * gaps.std() / 800**0.5, rel=0.02)


ROUGH = {
    "few rows": lambda df: df.head(60),
    "one huge error": lambda df: df.with_columns(pl.col("amount") + 500 * (pl.row_index() == 0)),
    "one heavy row": lambda df: df.with_columns(pl.col("w") + 500 * (pl.row_index() == 0)),
    "a flag that is seldom set": lambda df: df.with_columns(amount=pl.row_index() < 3),
    "cubes that overflow": lambda df: df.with_columns(pl.col("w") * 1e200),
}


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("rough", ROUGH.values(), ids=ROUGH)
def test_only_a_rough_group_gets_the_bootstrap(rough, lazy):
    second = rough(FRAME).with_columns(shop=1)
    df = pl.concat([FRAME.with_columns(shop=0), second], how="vertical_relaxed")
    given = {"by": "shop", "weight": "w"}
    found = (df.lazy() if lazy else df).metrics.mae("amount", "amount_a", ci=0.95, **given)
    found = found.lazy().collect()
    resampled = df.metrics.mae("amount", "amount_a", ci=fm.Bootstrap(), **given)
    assert_frame_equal(found[1], resampled[1])
    assert_frame_equal(found[0, 1:], FRAME.metrics.mae("amount", "amount_a", weight="w", ci=0.95))
    assert found["mae_low"][0] != resampled["mae_low"][0]


@pytest.mark.parametrize("metric", ["brier", "log_loss", "d2_brier"])
def test_a_loss_that_one_unseen_false_alarm_would_move_far_gets_the_bootstrap(metric):
    risk = pl.when("late").then("risk_a").otherwise(pl.col("risk_a") / 100)
    df = FRAME.with_columns(risk=risk, w=pl.when("late").then(1).otherwise(50))
    cis = 0.95, fm.Bootstrap()
    assert_frame_equal(
        *(df.metrics.evaluate("late", "risk", metric, weight="w", ci=ci) for ci in cis)
    )


def test_a_variance_at_a_large_offset_gets_the_bootstrap():
    r2 = FRAME.with_columns(pl.col("amount", "amount_a") + 1e6).metrics.r2
    assert_frame_equal(*(r2("amount", "amount_a", ci=ci) for ci in (0.95, fm.Bootstrap())))


def test_many_small_classes_get_the_bootstrap_only_where_they_bias_the_score():
    rng = np.random.default_rng(0)
    truth = rng.integers(400, size=6000)
    guesses = {name: np.where(rng.random(6000) < 0.6, truth, truth[::-1]) for name in "ab"}
    compare = pl.DataFrame({"y": truth, **guesses}).metrics.compare
    f1 = pl.DataFrame({"y": truth, **guesses}).metrics.f1
    assert_frame_equal(*(f1("y", "a", average="macro", ci=ci) for ci in (0.95, fm.Bootstrap())))
    lows = {
        compare("y", ["a", "b"], "accuracy", ci=ci)["low"].item() for ci in (0.95, fm.Bootstrap())
    }
    assert len(lows) == 2


@pytest.mark.usefixtures("without_bootstrap")
@EVERY_CASE
def test_a_lazy_frame_streams_in_one_pass(truth, pred, metric, monkeypatch):
    df, arguments = sample(3000), (truth, f"{pred}_a", metric)
    expected = df.metrics.evaluate(*arguments, by="shop", total=True, ci=0.95)
    passes, query = [], LazyEngine.query
    monkeypatch.setattr(LazyEngine, "query", lambda *args: passes.append(args) or query(*args))
    monkeypatch.setattr(LazyEngine, "rows", lambda *_: pytest.fail("it was collected"))
    found = df.lazy().metrics.evaluate(*arguments, by="shop", total=True, ci=0.95).collect()
    assert_frame_equal(found, expected)
    assert len(passes) == 1


@pytest.mark.usefixtures("without_bootstrap")
@EVERY_CASE
def test_a_rolling_window_has_the_interval_of_its_rows(truth, pred, metric):
    df, arguments = sample(30_000), (truth, f"{pred}_a", metric)
    rolling = df.metrics.evaluate(*arguments, by=fm.window("day", "1i", "20i"), ci=0.95)
    start = rolling.filter(pl.col("day") == 25).drop("day")
    rows = df.filter(pl.col("day").is_between(25, 44))
    assert_frame_equal(start, rows.metrics.evaluate(*arguments, ci=0.95))
