"""The intervals of proportions and of AUC, against statsmodels and against their definitions."""

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats
from statsmodels.stats.proportion import proportion_confint

import frame_metrics as fm
from tests.support.hosts import HOSTS, call
from tests.support.resampling import predictions

FRAME = predictions()
# The cells that count for a proportion, and those that count against it.
PROPORTIONS = {
    "accuracy": ("tp tn", "fp fn"),
    "precision": ("tp", "fp"),
    "sensitivity": ("tp", "fn"),
    "specificity": ("tn", "fp"),
    "npv": ("tn", "fn"),
    "fdr": ("fp", "tp"),
    "fpr": ("fp", "tn"),
    "fnr": ("fn", "tp"),
    "jaccard": ("tp", "fp fn"),
    "selection_rate": ("tp fp", "fn tn"),
    "fn": ("fn", "tp fp tn"),
}


def groups_then_total(frame):
    return [frame.filter(g="a"), frame.filter(g="b"), frame]


def placements(frame, score):
    positives, negatives = (frame.filter(label=side)[score].to_numpy() for side in (1, 0))
    wins = (np.sign(positives[:, None] - negatives) + 1) / 2
    return wins.mean(axis=1), wins.mean(axis=0)


def delong_error(sides):
    return np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))


def welch_freedom(sides):
    parts = [(side.var(ddof=1) / len(side), len(side) - 1) for side in sides]
    return delong_error(sides) ** 4 / sum(variance**2 / freedom for variance, freedom in parts)


def newcombe_variance(auc, m, n):
    others = (m + n) / 2 - 1
    bracket = 1 + others * (1 - auc) / (2 - auc) + others * auc / (1 + auc)
    return auc * (1 - auc) * bracket / (m * n)


def score_interval(sides):
    """The AUCs that lie at most 1.96 of their own standard errors from the observed one."""
    auc, m, n = sides[0].mean(), *map(len, sides)
    misplaced, scale = (min(m, n) - 1) * min(auc, 1 - auc), 1
    if misplaced:
        observed = delong_error(sides) ** 2 / newcombe_variance(auc, m, n)
        scale = max(observed, (misplaced * observed + 5) / (misplaced + 5))

    def excess(true):
        return (true - auc) ** 2 - stats.chi2.ppf(0.95, 1) * scale * newcombe_variance(true, m, n)

    low = optimize.brentq(excess, 0, auc - 1e-9) if auc > 0 else 0
    high = optimize.brentq(excess, auc + 1e-9, 1) if auc < 1 else 1
    return np.array([low, high])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(("pred", "threshold"), [("guess", None), ("s", 0.5)])
def test_proportions_get_wilson(host, pred, threshold):
    options = {"by": "g", "total": True, "ci": 0.9, "threshold": threshold}
    found = call(host, FRAME, "evaluate", "label", pred, list(PROPORTIONS), **options)
    for row, part in zip(found.to_dicts(), groups_then_total(FRAME.drop_nulls(pred)), strict=True):
        names = {(1, True): "tp", (0, True): "fp", (1, False): "fn", (0, False): "tn"}
        cells = [names[label, score >= 0.5] for label, score in part.select("label", pred).rows()]
        for name, sides in PROPORTIONS.items():
            hits, misses = (sum(map(cells.count, side.split())) for side in sides)
            expected = np.array(proportion_confint(hits, hits + misses, 0.1, "wilson"))
            expected *= len(cells) if name == "fn" else 1
            assert [row[f"{name}_low"], row[f"{name}_high"]] == pytest.approx(expected, rel=1e-9)


def test_wilson_has_width_at_both_ends_and_none_without_trials():
    frame = pl.DataFrame({"g": [0, 1, 1, 2, 3], "y": [1, 1, 1, 0, None], "p": [1, 0, 0, 0, 0]})
    found = frame.metrics.evaluate("y", "p", ["recall", "tp"], by="g", ci=0.95)
    assert found["recall_low"].to_list() == [pytest.approx(0.05), 0, None, None]
    assert found["recall_high"].to_list() == [1, pytest.approx(1 - 0.05**0.5), None, None]
    assert found["tp_high"].is_null().to_list() == [False, False, False, True]


def intervals_of_every_count(n):
    """Group k has k hits in n rows."""
    hits, place = np.divmod(np.arange((n + 1) * n), n)
    frame = pl.DataFrame({"hits": hits, "y": True, "p": place < hits})
    found = frame.metrics.accuracy("y", "p", by="hits", ci=0.95)
    return found["accuracy_low"].to_numpy(), found["accuracy_high"].to_numpy()


@pytest.mark.parametrize("few", [1, 2, 3])
def test_a_few_hits_or_misses_get_the_exact_one_sided_bound(few):
    low, high = intervals_of_every_count(100)
    exact = stats.binomtest(few, 100, alternative="greater").proportion_ci(0.95).low
    assert [low[few], 1 - high[100 - few]] == pytest.approx([exact, exact], rel=1e-6)


@pytest.mark.parametrize("n", [20, 30, 50, 300])
def test_a_proportion_is_covered_however_rare(n):
    low, high = intervals_of_every_count(n)
    true = np.linspace(0, 1, 4001)[1:-1, None]
    chances = stats.binom.pmf(np.arange(n + 1), n, true)
    assert (chances * ((low <= true) & (true <= high))).sum(axis=1).min() >= 0.92


@pytest.mark.parametrize("host", HOSTS)
def test_auc_gets_the_score_interval(host):
    options = {"by": "g", "total": True, "ci": 0.95}
    found = call(host, FRAME, "evaluate", "label", "s", ["roc_auc", "gini"], **options)
    for row, part in zip(found.to_dicts(), groups_then_total(FRAME.drop_nulls("s")), strict=True):
        expected = score_interval(placements(part, "s"))
        assert [row["roc_auc_low"], row["roc_auc_high"]] == pytest.approx(expected, rel=1e-9)
        assert [row["gini_low"], row["gini_high"]] == pytest.approx(2 * expected - 1, rel=1e-9)


@pytest.mark.parametrize("host", HOSTS)
def test_aucs_are_compared_by_delong_on_the_rows_that_both_have(host):
    found = call(host, FRAME, "compare", "label", ["s", "r"], metric="roc_auc", by="g")
    for row in found.to_dicts():
        part = FRAME.filter(g=row["g"]).drop_nulls(["s", "r"])
        base, rival = placements(part, "s"), placements(part, "r")
        moved = [mine - theirs for mine, theirs in zip(rival, base, strict=True)]
        difference, error = moved[0].mean(), delong_error(moved)
        expected = [rival[0].mean(), base[0].mean(), difference]
        student = stats.t(welch_freedom(moved), difference, error)
        expected += [*student.interval(0.95), 2 * min(student.cdf(0), student.sf(0))]
        assert list(row.values())[1:4] == ["r", "s", part.height]
        assert list(row.values())[4:] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("label", "score"),
    [
        pytest.param([0] * 12 + [1] + [0] * 7, range(20), id="one positive"),
        pytest.param([1] * 4 + [0] * 16, range(20), id="reversed"),
        pytest.param([0] * 9 + [1, 0] + [1] * 9, range(20), id="one pair swapped"),
        pytest.param([0] * 10 + [1] * 10, range(20), id="perfect"),
        pytest.param([0, 1] * 10, [3] * 20, id="tied"),
    ],
)
def test_auc_has_an_interval_with_few_rows_or_no_spread(label, score):
    frame = pl.DataFrame({"label": label, "s": score})
    found = frame.metrics.roc_auc("label", "s", ci=0.95).row(0)[-2:]
    assert found == pytest.approx(score_interval(placements(frame, "s")), rel=1e-9)


@pytest.mark.parametrize("spread_of_positives", [0.3, 1, 3])
def test_a_large_sample_gets_delongs_width(spread_of_positives):
    rng = np.random.default_rng(0)
    label = (np.arange(5000) < 1500).astype(int)
    score = label + rng.normal(size=5000) * np.where(label, spread_of_positives, 1)
    frame = pl.DataFrame({"label": label, "s": score})
    low, high = frame.metrics.roc_auc("label", "s", ci=0.95).row(0)[-2:]
    assert high - low == pytest.approx(2 * 1.96 * delong_error(placements(frame, "s")), rel=0.01)


@pytest.mark.parametrize("options", [{"ci": fm.Bootstrap()}, {"ci": 0.95, "weight": pl.lit(1)}])
def test_a_bootstrap_or_a_weight_replaces_the_formulas(options):
    call_ = "label", "r", ["accuracy", "tp", "roc_auc"]
    formulas = FRAME.metrics.evaluate(*call_, threshold=0.5, ci=0.95)
    resampled = FRAME.metrics.evaluate(*call_, threshold=0.5, **options)
    for name in call_[2]:
        ends, expected = (np.ravel(t[f"{name}_low", f"{name}_high"]) for t in (resampled, formulas))
        assert (ends != expected).all()
        assert ends == pytest.approx(expected, abs=0.1 * np.ptp(expected))
