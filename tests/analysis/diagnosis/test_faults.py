"""What `diagnose` says of models whose faults are known, with its numbers worked out again."""

import numpy as np
import polars as pl
import pytest
from scipy.special import logit, softmax
from sklearn.linear_model import LogisticRegression

import frame_metrics as fm
from tests.analysis.diagnosis.designs import (
    FEATURES,
    bolder,
    changed,
    diagnosed,
    faults,
    sound,
    times_odds,
)

y, p, age = pl.col("y"), pl.col("p"), pl.col("age")
IN_SHOP, EVERYWHERE = pl.col("shop") == "c", pl.lit(True)


def named(found):
    return found.select("kind", "slice").rows()


def mean(df, value):
    return df.select(value.mean()).item()


@pytest.mark.parametrize(
    "design", ["amounts", "counts", "rare events", "labels", "quantiles of counts", "shared days"]
)
def test_large_or_risky_rows_are_no_fault(design):
    df, keywords = sound(design)
    assert faults(df, **keywords).is_empty()


def test_a_bias_has_the_slices_means_and_the_share_of_the_loss_that_it_costs():
    df = changed(sound("uneven noise")[0].filter(pl.col("floor") > 0), IN_SHOP, lambda p: p + 2)
    (found,), inside = faults(df).rows(named=True), df.filter(IN_SHOP)
    assert (found["kind"], found["slice"], found["n"]) == ("bias", "shop = c", len(inside))
    assert (found["observed"], found["expected"]) == pytest.approx(
        (mean(inside, y), mean(inside, p))
    )
    saved = len(inside) * mean(inside, y - p) ** 2
    assert found["gain"] == pytest.approx(saved / len(df) / mean(df, (y - p) ** 2))


def test_a_bias_among_small_amounts_is_named_though_large_ones_have_larger_errors():
    df = changed(sound("amounts")[0], age < 0.25, lambda p: p * 1.3)
    ((kind, text),) = named(diagnosed(df))
    assert kind == "bias"
    assert text.startswith("age < 0.")


def test_the_rows_that_make_up_for_a_bias_are_not_blamed():
    df = changed(sound("amounts", n=40_000)[0], IN_SHOP, lambda p: p * 1.4)
    assert named(faults(df.with_columns(p * y.mean() / p.mean()))) == [("bias", "shop = c")]


def test_one_of_many_numbered_stores_is_named():
    df = sound("amounts")[0].with_columns(floor=100 + pl.row_index() % 60)
    assert named(faults(changed(df, pl.col("floor") == 117, lambda p: p / 12))) == [
        ("bias", "floor = 117")
    ]


def test_a_broad_and_mild_fault_hides_no_small_and_grave_one():
    df = changed(sound("amounts", n=30_000)[0], age < 0.6, lambda p: p * 1.4)
    small = IN_SHOP & (pl.col("floor") == 5)
    slices = faults(changed(df, small, lambda p: p * 4))["slice"].to_list()
    assert "shop = c and floor = 5" in slices
    assert any(text.startswith("age < ") for text in slices)


def test_a_wrong_unit_is_said_of_its_whole_slice_though_the_largest_values_hold_the_loss():
    df = sound("uneven noise")[0].with_columns(p=age**6 * 100 - 5, y=age**6 * 100 - 5 + y - p)
    found = diagnosed(changed(df, IN_SHOP, lambda p: p * 60))
    assert found["slice"].to_list() == ["shop = c"]


def test_two_faults_are_two_rows_with_the_greater_first():
    df = changed(sound("amounts")[0], IN_SHOP, lambda p: p * 2)
    df = changed(df, pl.col("floor") == 5, lambda p: p * 0.7)
    assert named(faults(df)) == [("bias", "shop = c"), ("bias", "floor = 5")]
    assert named(faults(df, top=1)) == [("bias", "shop = c")]


@pytest.mark.parametrize(
    ("design", "change"),
    [
        ("amounts", lambda p: p * 1.5),
        ("amounts", lambda p: p + 100),
        ("counts", lambda p: p / 2),
        ("uneven noise", lambda p: p * 4),
        ("probabilities", times_odds(5)),
        ("probabilities", lambda p: p * 0),
        ("quantiles", lambda p: p + 1),
    ],
)
def test_a_bias_of_all_rows_is_said_once(design, change):
    df, keywords = sound(design, n=30_000)
    found = faults(changed(df, EVERYWHERE, change), **keywords)
    assert found.filter(slice="all rows")["kind"].to_list() == ["bias"]
    # A constant lacks what the features know, too.
    assert len(found) == 1 or found["expected"][0] == 0


def test_a_slice_does_not_gain_its_part_of_a_bias_of_all_rows():
    df = changed(sound("amounts")[0], IN_SHOP, lambda p: p + 40)
    found = faults(changed(df, EVERYWHERE, lambda p: p + 1000))
    assert named(found) == [("bias", "all rows"), ("bias", "shop = c")]
    assert found["gain"][0] > 0.9
    assert found["gain"][1] < 0.005


@pytest.mark.parametrize("power", [0.5, 3])
def test_the_slope_of_probabilities_is_that_of_a_logistic_regression(power):
    df = changed(sound("probabilities")[0], EVERYWHERE, bolder(power))
    found = faults(df).row(0, named=True)
    fitted = LogisticRegression(C=1e12, tol=1e-10).fit(logit(df.select("p").to_numpy()), df["y"])
    assert (found["kind"], found["slice"], found["expected"]) == ("slope", "all rows", 1)
    assert found["observed"] == pytest.approx(fitted.coef_.item(), rel=1e-4)


def test_the_slope_of_amounts_is_that_of_least_squares():
    df = sound("amounts")[0].with_columns(p=(p + p.mean()) / 2)
    (found,) = faults(df).rows(named=True)
    assert (found["kind"], found["slice"]) == ("slope", "all rows")
    assert found["observed"] == pytest.approx(np.polyfit(df["p"], df["y"], 1)[0])


def test_the_metric_says_what_the_predictions_aim_at():
    df = sound("medians")[0]
    assert faults(df, metric="mae").is_empty()
    assert named(faults(df)) == named(faults(df, metric="rmse")) == [("bias", "all rows")]


def test_a_quantile_is_held_to_its_level():
    df, keywords = sound("quantiles")
    df = df.with_columns(pl.col("p0.9") - 1.2 * IN_SHOP)
    (found,) = faults(df, **keywords).rows(named=True)
    assert (found["slice"], found["expected"]) == ("shop = c", 0.9)
    assert found["observed"] == pytest.approx(mean(df.filter(IN_SHOP), y <= pl.col("p0.9")))


def test_scores_are_judged_by_their_order_alone():
    df, keywords = sound("scores")
    assert faults(df.with_columns(p.exp() + 7), **keywords).is_empty()
    assert named(faults(changed(df, IN_SHOP, lambda p: p + 1), **keywords)) == [
        ("bias", "shop = c")
    ]


def test_the_class_whose_probability_is_off_is_named():
    random, df = np.random.default_rng(0), sound("amounts")[0]
    logits, names = random.normal(size=(3, len(df))), ["cat", "dog", "fox"]
    truth = np.array(names)[np.argmax(logits + random.gumbel(size=logits.shape), axis=0)]
    logits[2] -= (df["shop"] == "c").to_numpy()
    df = df.with_columns(y=truth, **dict(zip(names, softmax(logits, axis=0), strict=True)))
    (found,) = faults(df, pred=fm.class_scores({name: name for name in names})).rows(named=True)
    inside = df.filter(IN_SHOP)
    assert (found["kind"], found["slice"], found["other"]) == ("bias", "shop = c", "fox")
    shares = mean(inside, y == "fox"), mean(inside, pl.col("fox"))
    assert (found["observed"], found["expected"]) == pytest.approx(shares)


def test_a_label_that_is_better_swapped_is_named_with_the_mistakes_that_would_go():
    df = sound("labels")[0].with_columns(y=y | IN_SHOP)
    df = df.with_columns(pl.col("y", "p").replace_strict({True: "late", False: "early"}))
    found, answered = faults(df).row(0, named=True), df.filter(IN_SHOP, p="early")
    assert (found["slice"], found["other"]) == ("shop = c", "early -> late")
    saved = (answered["y"] == "late").sum() - (answered["y"] == "early").sum()
    assert found["gain"] == pytest.approx(saved / (df["y"] != df["p"]).sum())


def test_a_flag_for_a_rare_class_may_be_wrong_more_often_than_right():
    df = sound("rare events", n=50_000)[0]
    assert df.metrics.precision("y", "p", threshold=0.02) < 0.2
    assert faults(df, threshold=0.02).is_empty()


def with_noise(df, **spreads):
    noise = pl.Series(np.random.default_rng(1).normal(size=len(df)))
    return df.with_columns(**{name: p * (1 + spread * noise) for name, spread in spreads.items()})


def test_a_rival_that_is_better_in_one_shop_is_named_with_both_scores():
    df = with_noise(sound("amounts")[0], new=0.5 * IN_SHOP, old=0.5 * ~IN_SHOP)
    (found,) = faults(df, pred=["new", "old"], metric="rmse").filter(model="new").rows(named=True)
    assert (found["kind"], found["slice"], found["other"]) == ("beaten", "shop = c", "old")
    new, old = (mean(df.filter(IN_SHOP), (y - pl.col(name)) ** 2) for name in ("new", "old"))
    assert (found["observed"], found["expected"]) == pytest.approx((new**0.5, old**0.5))
    whole = len(df) * mean(df, (y - pl.col("new")) ** 2)
    assert found["gain"] == pytest.approx(found["n"] * (new - old) / whole)


def test_noise_in_all_predictions_is_not_said_again_for_each_slice():
    found = faults(with_noise(sound("amounts")[0], p=0.4))
    assert ("slope", "all rows") in named(found)
    assert len(found) <= 2


def test_a_patch_that_spoils_one_shop_and_leaves_the_rest_is_beaten_there():
    found = diagnosed(with_noise(sound("amounts")[0], new=0.5 * IN_SHOP), pred=["new", "p"])
    assert found.select("model", "kind", "slice").rows() == [("new", "beaten", "shop = c")]


def test_a_model_that_is_worse_everywhere_is_not_beaten_slice_by_slice():
    df = with_noise(sound("amounts")[0], worse=0.4)
    assert "beaten" not in faults(df, pred=["p", "worse"])["kind"]


def test_a_bias_is_not_said_again_as_being_beaten():
    df = sound("amounts")[0].with_columns(broken=p + 200 * IN_SHOP)
    found = faults(df, pred=["p", "broken"])
    assert found.select("model", "kind", "slice").rows() == [("broken", "bias", "shop = c")]


def test_noise_is_set_beside_rows_with_like_predictions_and_comes_last():
    df = sound("amounts", n=20_000)[0]
    df = df.with_columns(y=p + (y - p) * pl.when(shop="b").then(2).otherwise(1))
    found = diagnosed(changed(df, IN_SHOP, lambda p: p * 1.2), metric="rmse")
    assert named(found) == [("bias", "shop = c"), ("noise", "shop = b")]
    noise = found.row(1, named=True)
    assert noise["gain"] is None
    assert noise["observed"] == pytest.approx(mean(df.filter(shop="b"), (y - p) ** 2) ** 0.5)


def test_a_quiet_shop_does_not_make_the_others_noisy():
    df = sound("uneven noise", n=20_000)[0].filter(pl.col("floor") > 0)
    assert diagnosed(df.with_columns(y=p + (y - p) * (1 - 0.9 * IN_SHOP))).is_empty()


def test_what_a_day_shares_is_no_fault_and_hides_none():
    df, keywords = sound("days that stay alike", n=30_000)
    assert len(faults(df))
    assert faults(df, **keywords).is_empty()
    found = faults(changed(df, IN_SHOP, lambda p: p + 0.3), **keywords)
    assert named(found) == [("bias", "shop = c")]


def test_a_bias_that_grows_with_time_is_still_a_bias():
    df, keywords = sound("days that stay alike")
    found = df.with_columns(y + 3 + pl.col("day") / 20).metrics.diagnose("y", "p", **keywords)
    assert ("bias", "all rows") in named(found)


def test_a_p_value_counts_every_model_of_the_call():
    df = changed(sound("amounts")[0], IN_SHOP, lambda p: p * 1.12)
    alone = df.metrics.diagnose("y", "p", FEATURES)["p_value"][0]
    assert faults(df, pred={"a": "p", "b": "p"})["p_value"][0] >= 2 * alone > 0


def test_marks_against_a_constant_truth_are_not_swapped():
    df = pl.DataFrame({"correct": np.random.default_rng(0).random(600) < 0.7})
    assert df.metrics.diagnose(pl.lit(True), "correct").is_empty()
