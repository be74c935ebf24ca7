import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from sklearn import metrics as sk

import frame_metrics as fm
from tests.support.hosts import call

row = pl.int_range(pl.len())
MAE = {"baseline": "old", "margin": {"mae": 0.01}}
ONE_PERCENT = MAE | {"relative": True}


def release():
    """The new model is better in shop a, a tenth worse in b, and unknown in a third."""
    rng, shop = np.random.default_rng(0), np.repeat(["a", "b", "tiny"], [5000, 5000, 3])
    old = rng.normal(size=len(shop))
    new = old * np.where(shop == "b", 1.1, 0.8) + 0.05 * rng.normal(size=len(shop))
    return pl.DataFrame({"shop": shop, "y": 0.0, "old": old, "new": new, "same": old})


def classifiers(n=3000):
    rng = np.random.default_rng(1)
    y = rng.random(n) < 0.3
    old, new = (stats.norm.cdf(rng.normal(size=n) + gap * (y - 0.5)) for gap in (2, 1.4))
    return pl.DataFrame({"y": y, "old": old, "new": new})


RELEASE, CLASSIFIERS = release(), classifiers()
LONG = RELEASE.with_columns(id=row, user=row // 20).unpivot(
    ["new", "old"], index=["id", "user", "shop", "y"], variable_name="name", value_name="p"
)


def verdicts(frame, *args, **options):
    return frame.metrics.check(*args, **options)["verdict"].to_list()


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
def test_a_gate_finds_the_segment_that_the_total_hides(host):
    found = call(host, RELEASE, "check", "y", "new", by="shop", **ONE_PERCENT)
    assert found.columns == [
        *("shop", "is_total", "model", "metric", "n", "n_skipped", "value", "reference"),
        *("worse_by", "low", "high", "verdict", "rows_needed"),
    ]
    assert found.select("shop", "is_total", "verdict").rows() == [
        ("a", False, "pass"),
        ("b", False, "fail"),
        ("tiny", False, "undecided"),
        (None, True, "pass"),
    ]
    parts = [*RELEASE.partition_by("shop"), RELEASE]
    expected = [part["new"].abs().mean() / part["old"].abs().mean() - 1 for part in parts]
    assert found["worse_by"].to_list() == pytest.approx(expected)


def test_the_interval_is_that_of_a_paired_t_test_on_many_rows():
    found = RELEASE.metrics.check("y", "new", **MAE)
    ends = stats.ttest_rel(RELEASE["new"].abs(), RELEASE["old"].abs()).confidence_interval()
    assert found.select("low", "high").row(0) == pytest.approx(
        ends, abs=0.02 * (ends.high - ends.low)
    )


def test_worse_is_above_zero_whatever_the_direction():
    y, old, new = CLASSIFIERS
    found = CLASSIFIERS.metrics.check(
        "y", "new", baseline="old", margin={"roc_auc": 0.01, "brier": 0.01}
    )
    expected = [
        sk.roc_auc_score(y, old) - sk.roc_auc_score(y, new),
        sk.brier_score_loss(y, new) - sk.brier_score_loss(y, old),
    ]
    assert found["worse_by"].to_list() == pytest.approx(expected)
    assert (found["low"] < found["worse_by"]).all()
    assert (found["worse_by"] < found["high"]).all()
    assert found["verdict"].to_list() == ["fail", "fail"]


def test_a_bias_is_worse_on_either_side():
    frame = RELEASE.with_columns(
        base=pl.col("old") + 0.2, flipped=pl.col("new") - 0.6, centred=pl.col("new")
    )
    found = frame.metrics.check("y", ["flipped", "centred"], baseline="base", margin={"me": 0.05})
    sizes = {name: abs(frame[name].mean()) for name in ("base", "flipped", "centred")}
    expected = [sizes[name] - sizes["base"] for name in ("flipped", "centred")]
    assert found["worse_by"].to_list() == pytest.approx(expected)
    assert found["verdict"].to_list() == ["fail", "pass"]


def test_a_ratio_is_worse_by_its_log():
    rng = np.random.default_rng(2)
    risk = rng.random(20_000) / 2
    frame = pl.DataFrame({"y": rng.random(len(risk)) < risk, "old": risk, "new": risk / 2})
    found = frame.metrics.check("y", "new", baseline="old", margin={"observed_expected": 0.1})
    ratio = frame["y"].sum() / risk.sum()
    assert found["worse_by"].item() == pytest.approx(np.log(2 * ratio) - abs(np.log(ratio)))
    assert found["verdict"].item() == "fail"


def test_an_unchanged_model_passes_even_with_no_margin_and_in_tiny_groups():
    options = {"baseline": "old", "margin": {"mae": 0, "median_ae": 0}, "by": "shop"}
    for model in ("same", "old"):
        found = RELEASE.metrics.check("y", model, **options)
        assert found.select("worse_by", "high", "verdict").unique().rows() == [(0, 0, "pass")]


def test_a_few_rows_that_agree_by_chance_do_not_pass():
    mended = pl.when(pl.col("shop") == "a").then("new").otherwise("old")
    found = verdicts(RELEASE, "y", mended, by="shop", **MAE)
    assert found == ["pass", "pass", "undecided", "pass"]
    assert verdicts(RELEASE.head(29), "y", "same", **MAE) == ["undecided"]


def test_unchanged_labels_of_text_pass_and_another_threshold_is_a_change():
    words = CLASSIFIERS.head(40).select(
        pl.when(pl.col(name) > 0.5).then(pl.lit("yes")).otherwise(pl.lit("no")).alias(name)
        for name in ("y", "old")
    )
    words = words.with_columns(same=pl.col("old").cast(pl.Categorical))
    assert verdicts(words, "y", "same", baseline="old", margin={"accuracy": 0}) == ["pass"]
    options = {"baseline": "old", "margin": {"recall": 0.01}, "threshold": {"a": 0.9, "old": 0.5}}
    assert verdicts(CLASSIFIERS, "y", {"a": "old"}, **options) == ["fail"]


def test_a_model_that_differs_alike_in_every_row_is_decided():
    recalibrated = pl.col("old") ** 2
    assert verdicts(CLASSIFIERS, "y", recalibrated, baseline="old", margin={"roc_auc": 0}) == [
        "pass"
    ]
    frame = pl.DataFrame({"y": 5, "old": np.arange(50) + 6}).with_columns(new=pl.col("old") + 1)
    assert verdicts(frame, "y", "new", baseline="old", margin={"mae": 0.5}) == ["fail"]
    assert verdicts(frame, "y", "new", baseline="old", margin={"mae": 1.5}) == ["pass"]


def test_an_infinite_loss_fails_and_no_answer_never_passes():
    frame = RELEASE.with_columns(wild=pl.when(row == 7).then(np.inf).otherwise("old"))
    assert verdicts(frame, "y", "wild", **MAE) == ["fail"]
    negatives = CLASSIFIERS.filter(~pl.col("y"))
    options = {"baseline": "old", "margin": {"recall": 0.1}, "at_least": {"recall": 0}}
    assert verdicts(negatives, "y", "old", threshold=0.5, **options) == ["undecided"] * 2
    assert verdicts(RELEASE.clear(), "y", "new", **MAE) == ["undecided"]


def test_a_model_that_skips_the_hard_rows_fails():
    frame = RELEASE.with_columns(skips=pl.when(pl.col("old").abs() < 1).then("old"))
    found = frame.metrics.check("y", ["same", "skips"], **MAE)
    assert found["verdict"].to_list() == ["pass", "fail"]
    assert found["n_skipped"].to_list() == [0, frame["skips"].null_count()]
    assert verdicts(frame, "y", "skips", at_most={"mae": 9}) == ["fail"]
    assert verdicts(frame, "y", "skips", max_skipped=0.5, **MAE) == ["pass"]


def test_a_segment_without_predictions_fails_though_it_is_little_of_the_total():
    skips = pl.when(pl.col("shop") != "tiny").then("old")
    assert verdicts(RELEASE, "y", skips, by="shop", **MAE) == ["pass", "pass", "fail", "pass"]


def test_only_rows_with_a_truth_and_a_baseline_can_be_skipped():
    frame = RELEASE.with_columns(
        y=pl.when(row % 50 > 0).then("y"),
        old=pl.when(row % 50 != 1).then("old"),
        new=pl.when(row % 50 > 1).then("new"),
    )
    found = frame.metrics.check("y", "new", at_most={"mae": 9}, **MAE)
    assert found.select("n_skipped", "verdict").rows() == [(0, "pass")] * 2


def test_a_bar_holds_where_only_the_new_model_predicts():
    is_new = row % 20 == 0
    frame = RELEASE.with_columns(
        old=pl.when(~is_new).then("old"), new=pl.when(is_new).then(100).otherwise("new")
    )
    assert verdicts(frame, "y", "new", at_most={"mae": 2}, **MAE) == ["pass", "fail"]


def test_a_baseline_with_many_gaps_is_named():
    with pytest.warns(fm.MetricsWarning, match='for want of predictions by "old"'):
        RELEASE.with_columns(old=pl.when(row % 2 == 0).then("old")).metrics.check("y", "new", **MAE)


def test_fixed_bars():
    frame = pl.DataFrame({"g": np.repeat([10, 1000], [10, 1000]), "y": True})
    frame = frame.with_columns(p=row % 10 > 0)
    found = frame.metrics.check("y", "p", at_least={"recall": 0.8}, by="g")
    assert found["verdict"].to_list() == ["undecided", "pass", "pass"]
    wilson = stats.binomtest(900, 1000).proportion_ci(method="wilson")
    expected = 0.8, -0.1, 0.8 - wilson.high, 0.8 - wilson.low
    assert found.select("reference", "worse_by", "low", "high").row(1) == pytest.approx(expected)
    band = {"at_least": {"selection_rate": 0.1}, "at_most": {"selection_rate": 0.5}}
    assert verdicts(frame, None, "p", **band) == ["pass", "fail"]


def test_a_failure_is_corrected_for_all_rows_and_a_pass_is_not():
    # 2.5 standard errors above the bar in group 0, and as far below it in the others.
    errors = np.tile([-1.0, 1.0], 200 * 40) + np.repeat([0.125] + [-0.125] * 39, 400)
    frame = pl.DataFrame({"g": np.repeat(np.arange(40), 400), "y": 10 + errors, "p": 0})
    assert verdicts(frame.filter(g=0), "y", "p", at_most={"mae": 10}) == ["fail"]
    assert verdicts(frame, "y", "p", at_most={"mae": 10}, by="g") == ["undecided"] + ["pass"] * 40


def test_clusters_count_as_one():
    few = RELEASE.filter(shop="b").head(100).with_columns(user=row)
    options = {"baseline": "old", "margin": {"mae": 0.07}}
    copies = pl.concat([few] * 200)
    assert verdicts(copies, "y", "new", **options) != ["undecided"]
    assert verdicts(copies, "y", "new", ci=fm.Bootstrap(cluster="user"), **options) == ["undecided"]


def test_units_are_averaged_for_a_margin_and_for_a_bar():
    frame = RELEASE.with_columns(user=(row**0.7).floor())
    means = frame.group_by("user").agg(pl.col("new", "old").abs().mean()).mean()
    found = frame.metrics.check("y", "new", per="user", at_most={"mae": 1}, **MAE)
    assert found["value"].to_list() == pytest.approx([means["new"].item()] * 2)
    assert found["reference"].to_list() == pytest.approx([means["old"].item(), 1])


def test_the_baseline_may_be_one_of_the_models():
    expected = RELEASE.metrics.check("y", ["new", "same"], **MAE)
    assert_frame_equal(RELEASE.metrics.check("y", ["new", "old", "same"], **MAE), expected)


@pytest.mark.parametrize("pairing", [{"pair_on": "id"}, {"per": "user"}], ids=str)
@pytest.mark.parametrize("by", [None, "shop"])
def test_long_form_gives_what_wide_form_gives(pairing, by):
    options = MAE | {"at_most": {"rmse": 1}, "by": by}
    wide = RELEASE.with_columns(user=row // 20)
    expected = wide.metrics.check("y", "new", per=pairing.get("per"), **options)
    assert_frame_equal(LONG.metrics.check("y", "p", model="name", **pairing, **options), expected)


def test_rows_that_a_model_lacks_in_long_form_are_skipped():
    short = LONG.filter((pl.col("name") == "old") | (pl.col("id") % 4 > 0))
    found = short.metrics.check("y", "p", model="name", pair_on="id", **MAE)
    assert found.select("n_skipped", "verdict").row(0) == (2501, "fail")


def test_bars_in_long_form_need_no_pairing():
    options = {"at_most": {"mae": 0.78}, "by": "shop"}
    expected = RELEASE.metrics.check("y", ["new", "old"], **options)
    assert_frame_equal(LONG.metrics.check("y", "p", model="name", **options), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to check"),
        ({"baseline": "old"}, "nothing to check"),
        ({"margin": {"mae": 1}}, "needs baseline="),
        ({"baseline": "old", "margin": 0.01}, "maps each metric to a number"),
        ({"baseline": "odl", "margin": {"mae": 1}}, 'Did you mean "old"'),
        ({"baseline": "old", "margin": {"mean_pred": 1}}, "no better side"),
        ({"at_least": {"recall": 80}}, "given as a fraction"),
        ({"at_most": {"mae": float("nan")}}, "at_most of mae must be a finite number"),
        ({"at_most": {"mae": 1}, "max_skipped": 5}, "max_skipped"),
        ({"at_most": {"max_error": 1}}, "no valid interval"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fm.MetricsError, match=message):
        RELEASE.metrics.check("y", "new", **options)


def test_a_bar_on_the_wrong_side_is_named():
    with pytest.warns(fm.MetricsWarning, match="passes the worst models. Use at_most="):
        RELEASE.metrics.check("y", "new", at_least={"mae": 0.1})
    with pytest.warns(fm.MetricsWarning, match="bounds only one side. Add at_least="):
        RELEASE.metrics.check("y", "new", at_most={"me": 0.1})


def test_a_share_of_a_bias_that_may_be_none_has_no_upper_end():
    found = RELEASE.metrics.check("y", "new", baseline="old", margin={"me": 0.1}, relative=True)
    assert found.select("high", "verdict").row(0) == (np.inf, "undecided")
