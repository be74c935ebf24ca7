"""worst_slices finds what is planted, and nothing in noise."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2_contingency
from sklearn import metrics as peer

import frame_metrics as fm
from frame_metrics._declaration.slices import SliceTest
from tests.catalog.cases import METRICS
from tests.support.hosts import HOSTS, call

FEATURES = ["carrier", "hour", "x", "flag"]
PLANTED = "carrier = EV and hour >= 17"
IS_PLANTED = (pl.col("carrier") == "EV") & (pl.col("hour") >= 17)


def features(rng, n):
    return pl.DataFrame(
        {
            "carrier": rng.choice(["AA", "DL", "EV", "UA"], n),
            "hour": rng.integers(10, 22, n),
            "x": rng.normal(size=n),
            "flag": rng.random(n) < 0.3,
            "w": rng.uniform(0.5, 2, n),
        }
    )


@pytest.fixture(scope="module")
def flights():
    rng, n = np.random.default_rng(0), 20_000
    df = features(rng, n)
    bad = df.select(IS_PLANTED).to_series().to_numpy()
    y, late = rng.uniform(50, 60, n), rng.random(n) < 0.4
    score = 1 / (1 + np.exp(rng.normal(size=n) - np.where(bad, -1, 1.5) * (2 * late - 1)))
    p = y + rng.normal(size=n) + 8 * bad
    return df.with_columns(y=y, p=p, late=late, score=score, guess=score >= 0.5)


@pytest.mark.parametrize("host", HOSTS[:4])
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(
    ("metric", "truth", "pred", "expected"),
    [
        ("rmse", "y", "p", peer.root_mean_squared_error),
        ("recall", "late", "guess", peer.recall_score),
        ("roc_auc", "late", "score", peer.roc_auc_score),
    ],
)
def test_a_planted_slice_comes_first(flights, host, weight, metric, truth, pred, expected):
    found = call(host, flights, "worst_slices", truth, pred, FEATURES, metric, weight=weight)
    inside, outside = flights.filter(IS_PLANTED), flights.filter(~IS_PLANTED)
    value, rest = (
        expected(side[truth], side[pred], sample_weight=weight and side[weight])
        for side in (inside, outside)
    )
    assert found.row(0) == pytest.approx((PLANTED, len(inside), value, rest, value - rest, 0))
    assert set(found["slice"]) <= {PLANTED, "carrier = EV", "hour >= 17"}


@pytest.mark.parametrize(
    "name", [metric.name for metric in METRICS if isinstance(metric.slices, SliceTest)]
)
def test_every_testable_metric_knows_its_direction(flights, name):
    family = fm.list_metrics().filter(name=name)["family"].item()
    options = {"fbeta": {"beta": 2}, "top_k_accuracy": {"k": 1}}.get(name, {})
    truth, pred = ("y", "p") if family in ("regression", "forecasts") else ("late", "score")
    if family == "marks":
        truth, pred = None, -(pl.col("y") - pl.col("p")).abs()
    if name == "top_k_accuracy":
        pred = fm.class_scores({True: "score", False: 1 - pl.col("score")})
    if name == "observed_expected":
        # The planted scores rank wrongly, but add up as well as the others do.
        pred = pl.when(IS_PLANTED).then(0.1).otherwise(0.4)
    if name in ("mase", "rmsse", "scaled_pinball"):
        options = {"order_by": pl.row_index(), "series": []}
    if name in ("interval_width", "winkler"):
        error = (pl.col("y") - pl.col("p")).abs()
        pred = fm.interval(pl.col("p") - error, pl.col("p") + error, level=0.8)
    metric, threshold = fm.metric(name, **options), 0.5 if family == "labels" else None
    found = flights.metrics.worst_slices(truth, pred, FEATURES, metric, threshold=threshold)
    assert found["slice"][0] == PLANTED


def noise(kind, rng, n):
    """Errors and options under which no slice is truly worse, though some differ otherwise."""
    df = features(rng, n)
    flag = df["flag"].to_numpy()
    late = rng.random(n) < np.where(flag, 0.3, 0.02)
    y, p, options = {
        "skewed": (0, rng.lognormal(0, 2, n), {"metric": "mse"}),
        "heavy tails": (0, rng.standard_cauchy(n), {"metric": "mae"}),
        "uneven spread": (0, rng.normal(size=n) * (1 + 9 * flag), {"metric": "me"}),
        "uneven weights": (0, rng.exponential(size=n), {"metric": "mae", "weight": "w"}),
        "constant error": (0, 0.1, {"metric": "mae", "weight": "w"}),
        "rare errors": (0, rng.random(n) < 0.005, {"metric": "accuracy"}),
        "rare hits": (late, rng.random(n) < 0.1, {"metric": "recall", "weight": "w"}),
        "rare class": (late, rng.normal(size=n) + 3 * late, {"metric": "roc_auc"}),
    }[kind]
    return df.with_columns(y=y, p=p, w=pl.col("w") * (1 + 9 * pl.col("flag"))), options


NOISES = ["skewed", "heavy tails", "uneven spread", "uneven weights", "constant error"]
NOISES += ["rare errors", "rare hits", "rare class"]


@pytest.mark.simulation
@pytest.mark.parametrize("kind", NOISES)
def test_noise_yields_nothing(kind):
    for seed in range(10):
        df, options = noise(kind, np.random.default_rng(seed), 4000)
        assert df.metrics.worst_slices("y", "p", FEATURES, **options).is_empty()


def test_a_slice_that_repeats_its_parent_is_dropped(flights):
    pred = pl.col("y") + pl.col("w") * (1 + (pl.col("carrier") == "DL"))
    found = flights.metrics.worst_slices("y", pred, FEATURES, "mae", depth=3)
    assert found["slice"].to_list() == ["carrier = DL"]


def test_the_q_value_of_a_rate_is_the_corrected_g_test():
    wrong = np.arange(300) < np.repeat([40, 110, 210], 100)
    df = pl.DataFrame({"g": np.repeat([*"abc"], 100), "y": "cat", "p": np.where(wrong, "x", "cat")})
    g = chi2_contingency([[40, 60], [20, 180]], False, "log-likelihood").statistic
    found = df.metrics.worst_slices("y", "p", "g", "accuracy")
    assert found.select("slice", "q_value").rows() == [("g = a", pytest.approx(3 * np.exp(-g / 2)))]


PLACE = np.arange(1000)
DAYS = [date(2024, 1, 1) + timedelta(int(day)) for day in PLACE // 100]


@pytest.mark.parametrize("host", HOSTS[:3])
@pytest.mark.parametrize(
    ("values", "bad", "text"),
    [
        (PLACE, PLACE < 200, "v < 200"),
        (PLACE / 1000 + 1e-7, (PLACE >= 300) & (PLACE < 600), "0.3 <= v < 0.6"),
        ((PLACE / 1000).astype(np.float32), PLACE >= 700, "v >= 0.7"),
        (np.maximum(PLACE - 939, 0), PLACE >= 940, "v >= 1"),
        (np.where(PLACE < 99, np.nan, PLACE), PLACE < 99, "v is missing"),
        (np.where(PLACE < 900, PLACE, np.inf), PLACE >= 900, "v >= inf"),
        ([None] * 99 + ["a"] * 901, PLACE < 99, "v is missing"),
        (PLACE < 99, PLACE < 99, "v = True"),
        (PLACE // 100, (PLACE >= 500) & (PLACE < 800), "5 <= v <= 7"),
        (DAYS, PLACE >= 800, "v >= 2024-01-09"),
    ],
)
def test_slices_read_plainly(host, values, bad, text):
    df = pl.DataFrame({"v": values, "y": 0, "p": 1 + 2 * bad, "empty": None})
    found = call(host, df, "worst_slices", "y", "p", ["v", "empty"], "mae")
    assert found.select("slice", "n").rows() == [(text, bad.sum())]


@pytest.mark.parametrize("host", HOSTS)
def test_groups_and_models(flights, host):
    models = {"perfect": "y", "p": "p"}
    found = call(host, flights, "worst_slices", "y", models, "hour", "mae", by="carrier")
    assert found.select("carrier", "model", "slice").rows() == [("EV", "p", "hour >= 17")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "r2"}, "cannot test r2"),
        ({"metric": fm.metric("f1", average="macro")}, "averaged over classes"),
        ({"truth": pl.col("y") * 0, "metric": "mape"}, "zeros="),
        ({"depth": 0}, "depth"),
        ({"features": [pl.col("x") + i for i in range(12)], "depth": 5}, "max_slices"),
    ],
)
def test_refusals(flights, options, message):
    arguments = {"truth": "y", "pred": "p", "features": FEATURES, "metric": "mae"} | options
    with pytest.raises(fm.MetricsError, match=message):
        flights.metrics.worst_slices(**arguments)


def test_a_slice_is_found_where_most_scores_are_tied_at_the_top():
    row = np.arange(40_000)
    truth, is_odd_shop, is_low = row % 2, row // 2 % 2 == 1, row // 4 % 10 == 0
    # The few low scores are all right in one shop, and all wrong in the other.
    score = np.where(is_low & (truth == is_odd_shop), 0.0, 1.0)
    df = pl.DataFrame({"y": truth, "s": score, "shop": is_odd_shop.astype(int)})
    assert df.metrics.worst_slices("y", "s", ["shop"], "roc_auc")["slice"].to_list() == ["shop = 1"]
