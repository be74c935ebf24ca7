"""Scores that rest on a few events, or on none, against the exact binomial bounds."""

import warnings

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

LOANS = 2000


def exact(hits, trials):
    return stats.binomtest(hits, trials).proportion_ci(0.95)


def ends(table):
    return table.row(0)[-2:]


def loans(defaults):
    frame = pl.DataFrame({"y": np.arange(LOANS) < defaults, "risk": 0.02, "zero": 0.0})
    return frame.with_columns(loss=250.0 * pl.col("y"))


@pytest.mark.parametrize("defaults", [1, 2, 5, 10, 25])
@pytest.mark.parametrize(
    ("metric", "truth", "pred", "one_in_all"),
    [
        ("mean_truth", "y", "risk", 1),
        ("mean_truth", "loss", "risk", 250),
        ("mean_pred", "risk", "loss", 250),
        ("me", "loss", "zero", 250),
        ("observed_expected", "y", "risk", 50),
    ],
)
def test_a_few_events_get_nearly_the_exact_upper_end(metric, truth, pred, one_in_all, defaults):
    low, high = ends(loans(defaults).metrics.evaluate(truth, pred, metric, ci=0.95))
    assert high / one_in_all == pytest.approx(exact(defaults, LOANS).high, rel=0.08)
    assert 0 <= low / one_in_all <= exact(defaults, LOANS).low


@pytest.mark.parametrize("seed", range(5))
def test_one_miss_is_allowed_for_whatever_the_seed_and_the_metric(seed):
    mean_of_errors = fm.custom_metric("excess", lambda y, p, weight: (y - p).mean())
    found = loans(1).metrics.evaluate(
        "loss", "zero", ["mae", mean_of_errors], ci=fm.Bootstrap(seed=seed)
    )
    for high in found.select("mae_high", "excess_high").row(0):
        assert high / 250 == pytest.approx(exact(1, LOANS).high, rel=0.2)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("dtype", [pl.Boolean, pl.UInt8])
@pytest.mark.parametrize("defaults", [0, LOANS])
def test_a_flag_that_never_varies_gets_the_exact_ends(host, dtype, defaults):
    frame = loans(defaults).cast({"y": dtype})
    found = call(host, frame, "mean_truth", "y", "risk", ci=0.95)
    assert ends(found) == pytest.approx(exact(defaults, LOANS), abs=0.02 / LOANS)


@pytest.mark.parametrize(("dtype", "pred"), [(pl.Float64, 0.5), (pl.Int64, 40)])
def test_amounts_that_are_all_zero_get_no_interval(dtype, pred):
    frame = loans(0).cast({"loss": dtype})
    with pytest.warns(fm.MetricsWarning, match="same in nearly every resample"):
        assert ends(frame.metrics.mean_truth("loss", pl.lit(pred), ci=0.95)) == (None, None)


@pytest.mark.parametrize("metric", ["observed_expected", "brier", "log_loss", "mse", "me", "ece"])
def test_a_class_that_is_absent_may_truly_be_rare(metric):
    """Where one default is expected, a third of the samples have none."""
    low, high = ends(loans(0).metrics.evaluate("y", "risk", metric, ci=0.95))
    plausible, implausible = (loans(k).metrics.evaluate("y", "risk", metric) for k in (3, 5))
    assert low <= plausible[metric].item() <= high
    assert not low <= implausible[metric].item() <= high


@pytest.mark.parametrize(
    ("no", "yes", "dtype"),
    [
        (0, 1, pl.Float64),
        (-1, 1, pl.Int8),
        (3, 7, pl.Int64),
        ("paid", "lost", pl.String),
        ("paid", "lost", pl.Categorical),
        ("paid", "lost", pl.Enum(["lost", "paid"])),
    ],
)
@pytest.mark.parametrize("defaults", [0, LOANS])
def test_the_absent_class_is_found_for_any_type_of_label(no, yes, dtype, defaults):
    frame = loans(defaults).with_columns(flagged=pl.int_range(LOANS) < 50)
    relabelled = frame.with_columns(
        pl.col("y", "flagged").replace_strict({False: no, True: yes}).cast(dtype)
    )
    options = {"ci": fm.Bootstrap(resamples=100)}
    for metric, pred in [("brier", "risk"), ("f1", "flagged")]:
        expected = frame.metrics.evaluate("y", pred, metric, **options)
        found = relabelled.metrics.evaluate("y", pred, metric, pos_label=yes, **options)
        assert expected[f"{metric}_low"].item() < expected[f"{metric}_high"].item()
        assert_frame_equal(found, expected)


def test_a_class_with_a_score_but_no_row_may_truly_be_rare():
    def scored(truth, **options):
        frame = pl.DataFrame({"y": truth, "a": 0.4995, "b": 0.4995, "c": 0.001})
        return frame.metrics.log_loss("y", fm.class_scores({k: k for k in "abc"}), **options)

    high = scored([*"ab"] * 100, ci=0.95)["log_loss_high"].item()
    assert scored([*"ab"] * 100 + ["c"] * 3) < high < scored([*"ab"] * 100 + ["c"] * 5)


def answers(right, truth=True):
    """Thirty questions, each asked eight times."""
    frame = pl.DataFrame({"q": np.arange(240) // 8, "y": truth, "right": np.arange(240) < right})
    return frame.with_columns(p=pl.col("y") == pl.col("right"), perfect="y")


BY_QUESTION = pytest.mark.parametrize(
    "options", [{"per": "q", "ci": 0.95}, {"ci": fm.Bootstrap(cluster="q")}], ids=["per", "cluster"]
)


@BY_QUESTION
@pytest.mark.parametrize("truth", [True, np.arange(240) % 2 == 0], ids=["one class", "two"])
@pytest.mark.parametrize("questions", [0, 1, 29, 30])
def test_units_that_are_right_or_wrong_as_a_whole_count_once(options, truth, questions):
    found = answers(8 * questions, truth).metrics.accuracy("y", "p", **options)
    assert ends(found) == pytest.approx(exact(questions, 30), abs=0.012)


@BY_QUESTION
def test_one_lucky_row_does_not_bring_certainty(options):
    assert ends(answers(1).metrics.accuracy("y", "p", **options))[1] > 0.8 * exact(0, 30).high


def test_units_that_are_alike_but_not_at_a_limit_keep_students_interval():
    right = np.random.default_rng(0).random((30, 2000)) < 0.97
    frame = pl.DataFrame({"shop": np.repeat(range(30), 2000), "y": True, "p": right.ravel()})
    by_shop = right.mean(axis=1)
    expected = stats.t.interval(0.95, 29, by_shop.mean(), stats.sem(by_shop))
    for options in [{"per": "shop", "ci": 0.95}, {"ci": fm.Bootstrap(cluster="shop")}]:
        found = ends(frame.metrics.accuracy("y", "p", **options))
        assert found == pytest.approx(expected, abs=0.4 * stats.sem(by_shop))


@pytest.mark.parametrize(
    ("patient", "trials"), [(np.arange(4000) // 20, 20), (np.arange(4000) % 200, 200)]
)
def test_positives_that_were_all_found_count_by_their_clusters(patient, trials):
    """400 positives lie in 20 of 200 patients, or else in all of them."""
    frame = pl.DataFrame({"y": np.arange(4000) < 400, "patient": patient})
    frame = frame.with_columns(p="y")
    low, _ = ends(frame.metrics.recall("y", "p", ci=fm.Bootstrap(cluster="patient")))
    assert 1 - low == pytest.approx(exact(0, trials).high, rel=0.1)


def test_a_model_that_wins_every_unit_is_better():
    found = answers(0).metrics.compare("y", ["p", "perfect"], "accuracy", per="q")
    assert found["low"].item() == pytest.approx(1 - 2 * exact(0, 30).high, abs=0.01)
    assert found["p_value"].item() < 1e-4


LOSSES = ["log_loss", "brier", "mse", "rmse", "poisson_deviance"]


@pytest.mark.parametrize("metric", LOSSES)
@pytest.mark.parametrize("size", [12, 100])
def test_no_default_counts_against_a_higher_risk_only_where_it_is_unlikely(metric, size):
    frame = pl.DataFrame({"y": False, "high": np.linspace(0.09, 0.17, size)})
    found = frame.with_columns(low=pl.col("high") / 1.3).metrics.compare(
        "y", ["low", "high"], metric
    )
    chance_of_none = (1 - frame["high"]).product()
    assert found["p_value"].item() >= chance_of_none
    if metric != "rmse":
        assert (found["p_value"].item() < 0.05) == (chance_of_none < 0.001)


def test_no_default_does_not_favour_the_bolder_margin():
    """The two have the same hinge loss where one row in 22 is positive."""
    frame = pl.DataFrame({"y": False, "wary": np.linspace(-0.95, -0.85, 30), "bold": -3.0})
    assert frame.metrics.compare("y", ["wary", "bold"], "hinge_loss")["p_value"].item() > 0.2


@pytest.mark.parametrize("metric", ["mean_truth", "observed_expected"])
def test_a_small_default_does_not_rule_out_large_ones(metric):
    exposure = np.r_[0.2, np.random.default_rng(0).lognormal(0, 1, LOANS - 1)]
    none, one = (
        ends(
            loans(k)
            .with_columns(w=exposure)
            .metrics.evaluate("y", "risk", metric, weight="w", ci=0.95)
        )
        for k in (0, 1)
    )
    assert one[1] >= none[1]


def test_an_unseen_default_is_light_where_weights_go_by_class():
    thinned = loans(2).head(42).with_columns(w=pl.when("y").then(1).otherwise(50))
    _, high = ends(thinned.metrics.observed_expected("y", "risk", weight="w", ci=0.95))
    assert 0.02 * high == pytest.approx(exact(2, 2002).high, rel=0.2)


SETS = 1000


def covered(name, table, true, *others):
    """The shares of the intervals that hold the true value, and each of some false ones."""
    shares = [
        table.select(pl.lit(value).is_between(*table.columns[-2:]).mean()).item()
        for value in (true, *others)
    ]
    print(name, f"given {table[:, -1].count() / len(table):.3f}", np.round(shares, 3))
    return shares


@pytest.mark.simulation
@pytest.mark.parametrize(("expected", "least_power"), [(0.5, 0), (3, 0.4), (10, 0.9)])
@pytest.mark.parametrize("metric", ["mean_truth", "observed_expected", "mae"])
def test_rare_rows_are_covered(metric, expected, least_power):
    rng, size = np.random.default_rng(101), 500
    risk = rng.uniform(0.5, 1.5, SETS * size) * expected / size
    frame = pl.DataFrame({"y": rng.random(len(risk)) < risk, "p": risk})
    if metric == "mae":
        frame = frame.with_columns(y=pl.col("y") * rng.gamma(4, 1 / 4, len(risk)), p=0.0)
    true = 1 if metric == "observed_expected" else expected / size
    found = frame.metrics.evaluate("y", "p", metric, by=pl.int_range(len(risk)) // size, ci=0.95)
    held, falsely_held = covered(f"{metric} {expected}", found, true, 4 * true)
    assert held >= 0.94
    assert 1 - falsely_held >= least_power


@pytest.mark.simulation
@pytest.mark.parametrize(("expected", "least_power"), [(2, 0), (5, 0.5), (20, 0.9)])
@pytest.mark.parametrize("metric", ["mean_truth", "observed_expected"])
def test_rare_rows_of_uneven_weight_are_covered(metric, expected, least_power):
    rng, size = np.random.default_rng(103), 500
    rows, risk = 400 * size, expected / size
    frame = pl.DataFrame({"y": rng.random(rows) < risk, "p": risk, "w": rng.lognormal(10, 1, rows)})
    options = {"by": pl.int_range(rows) // size, "weight": "w", "ci": fm.Bootstrap(resamples=300)}
    true = 1 if metric == "observed_expected" else risk
    found = frame.metrics.evaluate("y", "p", metric, **options)
    held, falsely_held = covered(f"weighted {metric} {expected}", found, true, 4 * true)
    assert held >= 0.94
    assert 1 - falsely_held >= least_power


@pytest.mark.simulation
@pytest.mark.parametrize("metric", ["log_loss", "rmse", "poisson_deviance", "d2_log_loss"])
def test_the_true_risk_stays_tied_with_the_best_and_a_far_one_does_not(metric):
    rng = np.random.default_rng(104)

    def tied(model, size, rate, factor, grades):
        risk = rate * rng.uniform(0.7, 1.3, size * grades)
        frame = pl.DataFrame(
            {"y": rng.random(len(risk)) < risk, "true": risk, "low": risk / factor}
        )
        options = {"by": pl.int_range(len(risk)) // size, "ci": fm.Bootstrap(resamples=200)}
        found = frame.metrics.leaderboard("y", ["low", "true"], metric, **options)
        return found.filter(model=model)["tied_with_best"].mean()

    with warnings.catch_warnings():
        # D² has no answer in a grade without a default.
        warnings.simplefilter("ignore", fm.MetricsWarning)
        for size, rate in [(12, 0.13), (30, 0.05), (100, 0.02)]:
            assert tied("true", size, rate, 1.3, 300) >= 0.95
    assert tied("low", 1000, 0.1, 3, 40) <= 0.1


@pytest.mark.simulation
@BY_QUESTION
@pytest.mark.parametrize("share", [0.03, 0.1])
@pytest.mark.parametrize("correlation", [0.1, 0.5, 0.99])
def test_rare_units_are_covered(options, share, correlation):
    rng, spread = np.random.default_rng(102), 1 / correlation - 1
    chance = np.repeat(rng.beta(share * spread, (1 - share) * spread, SETS * 30), 8)
    row = np.arange(len(chance))
    frame = pl.DataFrame({"set": row // 240, "q": row // 8, "y": True})
    frame = frame.with_columns(p=rng.random(len(row)) < chance)
    found = frame.metrics.accuracy("y", "p", by="set", **options)
    held, falsely_held = covered(f"{share} {correlation}", found, share, share + 0.3)
    assert held >= 0.93
    assert falsely_held <= 0.12
