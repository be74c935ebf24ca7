"""By observed_expected, worst_slices finds wrong probabilities, and not merely high ones."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import power_divergence

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

FEATURES = ["age", "region", "flag"]
IN_GROUP = pl.col("region") == "r0"


def patients(n, factor=1, base=-3, seed=0):
    """The risk rises with age. The model has it right, but for a factor in a tenth of the rows."""
    rng = np.random.default_rng(seed)
    age, region = rng.normal(size=n), rng.integers(0, 10, n)
    risk = expit(base + age)
    risk = np.where((region == 0) & (factor < 1), risk * factor, risk)
    df = pl.DataFrame({"age": age, "region": region, "flag": rng.random(n) < 0.3})
    return df.with_columns(
        region="r" + pl.col("region").cast(pl.String),
        y=rng.random(n) < risk,
        p=np.where(region == 0, risk / factor, risk),
        w=rng.lognormal(0, 1.5, n),
        draw=rng.random(n),
    )


def search(df, **options):
    return df.metrics.worst_slices("y", "p", FEATURES, "observed_expected", **options)


@pytest.mark.parametrize("host", HOSTS[:3])
@pytest.mark.parametrize("factor", [4, 1 / 4])
def test_a_group_whose_risk_is_off_fourfold_is_found(host, factor):
    df = patients(20_000, factor)
    found = call(host, df, "worst_slices", "y", "p", FEATURES, "observed_expected")
    ratios = [side["y"].sum() / side["p"].sum() for side in map(df.filter, (IN_GROUP, ~IN_GROUP))]
    assert found["slice"].to_list() == ["region = r0"]
    assert found.select("value", "rest").row(0) == pytest.approx(ratios)


def test_log_loss_reports_the_riskiest_rows_of_a_calibrated_model():
    df = patients(20_000)
    assert "age >= " in df.metrics.worst_slices("y", "p", FEATURES, "log_loss")["slice"][0]
    assert search(df).is_empty()


def groups_of(**groups):
    """Each group has 1,000 rows, with its probability and so many positives."""
    rows = [(g, p, i < hits) for g, (p, hits) in groups.items() for i in range(1000)]
    return pl.DataFrame(rows, ["g", "p", "y"], orient="row")


def test_too_high_and_too_low_are_ranked_by_their_factor():
    fine = dict.fromkeys("abcdefgh", (0.2, 200))
    df = groups_of(twice=(0.1, 200), quarter=(0.4, 100), **fine)
    found = df.metrics.worst_slices("y", "p", "g", "observed_expected")
    assert found["slice"].to_list() == ["g = quarter", "g = twice"]


def test_one_probability_gets_the_binomial_g_test():
    # The rest errs the other way, so that the test against it is the easier one.
    df = groups_of(a=(0.1, 150), b=(0.9, 700))
    g = power_divergence([150, 850], [100, 900], lambda_="log-likelihood").statistic
    found = df.metrics.worst_slices("y", "p", "g", "observed_expected")
    assert found.select("slice", "q_value").rows() == [("g = a", pytest.approx(4 * np.exp(-g / 2)))]


def test_positives_that_were_given_no_chance_are_found():
    df = groups_of(never=(0.0, 30), rightly_never=(0.0, 0), sure=(1.0, 1000), fine=(0.2, 200))
    found = df.metrics.worst_slices("y", "p", "g", "observed_expected")
    assert found.select("slice", "value").rows() == [("g = never", None)]


def test_the_scale_of_weights_does_not_matter():
    df = patients(20_000, 4)
    plain, scaled = search(df), search(df, weight=pl.lit(1e-30))
    assert np.log(scaled["q_value"].to_numpy()) == pytest.approx(
        np.log(plain["q_value"].to_numpy())
    )


def test_a_refusal_recommends_it():
    with pytest.raises(fm.MetricsError, match=r"search by observed_expected: .* riskiest rows"):
        patients(100).metrics.worst_slices("y", "p", FEATURES, "ece")


def thinned(df, label):
    is_thinned = pl.col("y") == label
    kept = df.filter(~is_thinned | (pl.col("draw") < 0.1))
    return kept.with_columns(w=pl.when(is_thinned).then(10).otherwise(1))


SEARCHES, ROWS = 100, 4000
# No slice is truly worse in any of these. Each has its weight.
NOISES = {
    "calibrated": (lambda n: patients(n), None),
    "rare positives": (lambda n: patients(n, base=-6), None),
    "rare negatives": (lambda n: patients(n, base=4), None),
    "uneven weights": (lambda n: patients(n), "w"),
    "thinned negatives": (lambda n: thinned(patients(4 * n), False), "w"),
    "thinned positives": (lambda n: thinned(patients(n, base=-1), True), "w"),
    "too low everywhere": (lambda n: patients(n, base=0).with_columns(pl.col("p") / 2), None),
    "too high everywhere": (
        lambda n: patients(n, base=0).with_columns(pl.col("y") & (pl.col("draw") < 0.3)),
        None,
    ),
}


def searches(df, **options):
    with fm.config(max_slices=10**7):
        return search(df.with_columns(run=pl.row_index() % SEARCHES), by="run", **options)


@pytest.mark.simulation
@pytest.mark.parametrize("kind", NOISES)
def test_false_discoveries_stay_within_their_rate(kind):
    make, weight = NOISES[kind]
    alarms = searches(make(SEARCHES * ROWS), weight=weight)["run"].n_unique()
    print(f"{alarms} of {SEARCHES}")
    assert alarms <= 0.05 * SEARCHES


@pytest.mark.simulation
@pytest.mark.parametrize("factor", [4, 1 / 4])
def test_a_fourfold_fault_is_nearly_always_found(factor):
    found = searches(patients(SEARCHES * 10_000, factor)).filter(slice="region = r0")
    print(f"{len(found)} of {SEARCHES}")
    assert len(found) >= 0.9 * SEARCHES
