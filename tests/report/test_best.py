"""Which model a report recommends, alone or against the model in use."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import brier_score_loss, roc_auc_score, root_mean_squared_error

import frame_metrics as fm
from tests.report.test_calls import assert_calls_give_their_tables

pytestmark = pytest.mark.usefixtures("without_charts")

N, RANDOM = 2000, np.random.default_rng(0)
SHOP, SIGNAL, NOISE = RANDOM.integers(1, 6, N), RANDOM.normal(size=N), RANDOM.normal(size=(5, N))
# The model "new" is better than "old" in every shop but the first. "twin" is as good as "old".
AMOUNTS = pl.DataFrame(
    {
        "id": range(N),
        "shop": SHOP,
        "y": SIGNAL + 0.3 * NOISE[0],
        "old": SIGNAL + 0.6 * (SHOP != 1) * NOISE[1],
        "twin": SIGNAL + 0.6 * (SHOP != 1) * NOISE[2],
        "new": SIGNAL + 0.5 * (SHOP == 1) * NOISE[3],
        "poor": SIGNAL + 0.8 * NOISE[4],
    }
)
RISKS = pl.DataFrame(
    {
        "y": RANDOM.random(N) < expit(1.5 * SIGNAL - 2),
        "inflated": expit(1.5 * SIGNAL),
        "calibrated": expit(1.5 * SIGNAL - 2 + 0.03 * NOISE[0]),
        "blurred": expit(0.7 * (SIGNAL + NOISE[1]) - 1.7),
    }
)


def found(report, **columns):
    return report.tables["findings"].filter(**columns)


def verdict(report):
    return found(report, kind="best").select("model", "sentence").row(by_predicate=pl.lit(True))


def rmse(model, frame=AMOUNTS):
    return root_mean_squared_error(frame["y"], frame[model])


def test_the_better_model_is_named_with_its_lead():
    model, sentence = verdict(AMOUNTS.metrics.report("y", ["old", "new"]))
    assert model == "new"
    assert sentence.startswith(
        f"new is the best model: its rmse is {rmse('new'):.3f} against {rmse('old'):.3f} for old, "
        f"a lead of {rmse('old') - rmse('new'):.3f} ("
    )


def test_a_slight_lead_is_called_so():
    df = AMOUNTS.with_columns(close=pl.col("y") + 1.002 * (pl.col("new") - pl.col("y")))
    assert verdict(df.metrics.report("y", ["close", "new"]))[1].endswith("real but slight.")


def test_a_tie_is_said_and_a_worse_model_is_set_apart():
    model, sentence = verdict(AMOUNTS.metrics.report("y", ["poor", "old", "twin"]))
    first, second = sorted(["old", "twin"], key=rmse)
    assert model == first
    assert sentence.startswith(f"The data do not tell {first} from {second}: ")
    assert sentence.endswith(f"{first} is better than poor ({rmse('poor'):.3f}).")


def test_the_true_mean_of_sparse_counts_beats_zero_unless_the_caller_ranks_by_mae():
    rate = np.exp(0.5 * SIGNAL - 1.5)
    df = pl.DataFrame({"y": np.random.default_rng(1).poisson(rate), "rate": rate, "zero": 0.0})
    report = partial(df.metrics.report, "y", ["zero", "rate"], task="regression")
    model, sentence = verdict(report())
    assert (model, sentence.rpartition(". ")[2]) == ("rate", "But zero comes first by mae.")
    assert verdict(report(metrics=["me", "mae"]))[0] == "zero"


@pytest.mark.parametrize("ci", [0.95, None])
def test_calibration_decides_among_models_that_rank_alike(ci):
    report = RISKS.metrics.report("y", ["inflated", "blurred", "calibrated"], ci=ci)
    model, sentence = verdict(report)
    ours, theirs = (brier_score_loss(RISKS["y"], RISKS[name]) for name in (model, "inflated"))
    assert model == "calibrated"
    assert f"its brier is {ours:.3f} against {theirs:.3f} for inflated" in sentence
    assert sentence.endswith("By roc_auc they are about level, and blurred does worse.")
    if ci:
        assert_calls_give_their_tables(report, RISKS)


def test_a_model_that_ranks_better_is_recommended_for_recalibration():
    model, sentence = verdict(RISKS.metrics.report("y", ["blurred", "inflated"]))
    ours, theirs = (roc_auc_score(RISKS["y"], RISKS[name]) for name in (model, "blurred"))
    assert model == "inflated"
    assert f"its roc_auc is {ours:.3f} against {theirs:.3f}" in sentence
    assert sentence.endswith("Recalibrate it before you use its probabilities.")


def test_the_probabilities_of_classes_are_ranked_by_more_than_their_top_class():
    logits = NOISE[:3].T
    truth = np.argmax(logits + np.random.default_rng(1).gumbel(size=logits.shape), axis=1)
    models = {
        name: fm.class_scores(softmax(factor * logits, axis=1), labels=[0, 1, 2])
        for name, factor in [("bold", 4), ("true", 1)]
    }
    model, sentence = verdict(pl.DataFrame({"y": truth}).metrics.report("y", models))
    assert model == "true"
    assert sentence.startswith("true is the best model: its brier is")


class TestTheModelInUse:
    @pytest.mark.parametrize(("in_use", "candidate"), [("old", "twin"), ("twin", "old")])
    def test_a_tie_keeps_it(self, in_use, candidate):
        report = AMOUNTS.metrics.report("y", candidate, baseline=in_use)
        model, sentence = verdict(report)
        assert model == in_use
        assert sentence.startswith(f"Keep {in_use}, the model in use")
        errors = AMOUNTS.select((pl.col(candidate, in_use) - pl.col("y")).pow(2).sum()).row(0)
        verb = "scores worse than" if errors[0] > errors[1] else "is not shown to beat"
        assert f"{candidate} {verb} {in_use}, the" in " ".join(report.findings)
        assert found(report, level="fault", kind="baseline").is_empty()

    @pytest.mark.parametrize("form", ["wide", "pandas", "long"])
    def test_a_candidate_wins_overall_and_loses_in_one_segment(self, form):
        df, pred, shared = AMOUNTS, ["new", "poor"], {}
        if form == "long":
            df = df.unpivot(["old", *pred], index=["id", "shop", "y"])
            pred, shared = "value", {"model": "variable", "pair_on": "id"}
        df = df.to_pandas() if form == "pandas" else df
        report = df.metrics.report("y", pred, baseline="old", by="shop", **shared)
        table = report.tables["findings"]
        table = pl.from_pandas(table) if form == "pandas" else table
        assert table.filter(kind="best")["sentence"].item().startswith("new should replace old")
        (lost,) = table.filter(model="new", kind="beaten").iter_rows(named=True)
        first = AMOUNTS.filter(shop=1)
        assert (lost["level"], lost["where"]) == ("fault", "shop = 1")
        assert lost["sentence"].startswith(
            f"new loses to old, the model in use, where shop = 1 ({len(first)} rows): its rmse "
            f"there is {rmse('new', first):.3f} against {rmse('old', first):.3f}."
        )
        loser = table.filter(model="poor", kind="baseline", level="fault")["sentence"].item()
        assert loser.startswith("poor loses to old, the model in use: ")
        if form == "long":
            assert_calls_give_their_tables(report, df)

    def test_a_verdict_on_few_of_the_rows_says_so(self):
        df = AMOUNTS.with_columns(old=pl.when(pl.col("id") < 300).then("old"))
        sentence = verdict(df.metrics.report("y", ["new", "poor"], baseline="old"))[1]
        assert sentence.endswith("the model in use, judged only on the rows that old predicts.")

    def test_it_is_not_kept_if_it_has_no_score(self):
        df = RISKS.select("y", never=False, flag=pl.col("calibrated") > 0.5)
        report = df.metrics.report("y", "flag", baseline="never", metrics="precision", ci=None)
        assert verdict(report)[0] == "flag"

    def test_calibration_decides_where_ranking_does_not(self):
        report = RISKS.metrics.report("y", "inflated", baseline="calibrated")
        assert verdict(report)[0] == "calibrated"
        sentence = found(report, level="fault", kind="baseline")["sentence"].item()
        assert sentence.startswith("inflated loses to calibrated, the model in use: its brier")

    @pytest.mark.parametrize(
        ("baseline", "shared", "message"),
        [
            ("odl", {}, r'none of the models \("new"\).*Did you mean "old"'),
            (pl.col("old"), {}, "takes the name of a model"),
            ("old", {"model": "shop", "pair_on": "id"}, 'no model "old"'),
        ],
    )
    def test_refusals(self, baseline, shared, message):
        with pytest.raises(fm.MetricsError, match=message):
            AMOUNTS.metrics.report("y", "new", baseline=baseline, **shared)
