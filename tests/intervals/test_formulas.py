"""Wilson's and DeLong's intervals, against statsmodels and against DeLong's definition."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

import frame_metrics as fm
from tests.hosts import HOSTS, call
from tests.intervals.data import predictions

FRAME = predictions()
# The cells that count for a proportion, and those that count against it.
PROPORTIONS = {
    "accuracy": ("tp tn", "fp fn"),
    "precision": ("tp", "fp"),
    "sensitivity": ("tp", "fn"),
    "specificity": ("tn", "fp"),
    "npv": ("tn", "fn"),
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
    assert found["recall_low"].to_list() == [pytest.approx(0.206549314), 0, None, None]
    assert found["recall_high"].to_list() == [1, pytest.approx(0.657619773), None, None]
    assert found["tp_high"].is_null().to_list() == [False, False, False, True]


@pytest.mark.parametrize("host", HOSTS)
def test_auc_gets_delong(host):
    options = {"by": "g", "total": True, "ci": 0.95}
    found = call(host, FRAME, "evaluate", "label", "s", ["roc_auc", "gini"], **options)
    for row, part in zip(found.to_dicts(), groups_then_total(FRAME.drop_nulls("s")), strict=True):
        sides = placements(part, "s")
        expected = np.array(norm.interval(0.95, sides[0].mean(), delong_error(sides)))
        assert [row["roc_auc_low"], row["roc_auc_high"]] == pytest.approx(expected, rel=1e-9)
        assert [row["gini_low"], row["gini_high"]] == pytest.approx(2 * expected - 1, rel=1e-9)


@pytest.mark.parametrize("host", HOSTS)
def test_aucs_are_compared_by_delong_on_the_rows_that_both_have(host):
    found = call(host, FRAME, "compare", "label", ["s", "r"], metric="roc_auc", by="g")
    for row in found.to_dicts():
        part = FRAME.filter(g=row["g"]).drop_nulls(["s", "r"])
        base, own = placements(part, "s"), placements(part, "r")
        moved = [mine - theirs for mine, theirs in zip(own, base, strict=True)]
        difference, error = moved[0].mean(), delong_error(moved)
        expected = [own[0].mean(), base[0].mean(), difference]
        expected += [*norm.interval(0.95, difference, error), 2 * norm.sf(abs(difference) / error)]
        assert list(row.values())[1:4] == ["r", "s", part.height]
        assert list(row.values())[4:] == pytest.approx(expected, rel=1e-9)


def test_delong_is_null_for_few_rows_or_no_spread_and_stays_in_range():
    few = {"g": "few", "y": [1] * 4 + [0] * 16, "s": range(20)}
    near = {"g": "near", "y": [0] * 9 + [1, 0] + [1] * 9, "s": range(20)}
    perfect = {"g": "perfect", "y": [0] * 10 + [1] * 10, "s": range(20)}
    tied = {"g": "tied", "y": [0, 1] * 10, "s": [3] * 20}
    frame = pl.concat(map(pl.DataFrame, (few, near, perfect, tied)))
    found = frame.metrics.roc_auc("y", "s", by="g", ci=0.95)
    assert found["roc_auc_high"].to_list() == [None, 1, None, None]


@pytest.mark.parametrize("options", [{"ci": fm.Bootstrap()}, {"ci": 0.95, "weight": pl.lit(1)}])
def test_a_bootstrap_or_a_weight_replaces_the_formulas(options):
    call_ = "label", "r", ["accuracy", "tp", "roc_auc"]
    formulas = FRAME.metrics.evaluate(*call_, threshold=0.5, ci=0.95)
    resampled = FRAME.metrics.evaluate(*call_, threshold=0.5, **options)
    for name in call_[2]:
        own, expected = (np.ravel(t[f"{name}_low", f"{name}_high"]) for t in (resampled, formulas))
        assert (own != expected).all()
        assert own == pytest.approx(expected, abs=0.1 * np.ptp(expected))
