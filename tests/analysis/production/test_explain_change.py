from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from sklearn import metrics as sk

import frame_metrics as fm
from tests.support.hosts import call

row = pl.int_range(pl.len())
BEFORE = pl.DataFrame({"shop": [*"aaab"], "y": [1, 1, 1, 5], "p": 0})
NOW = pl.DataFrame({"shop": [*"abbb"], "y": [1, 7, 7, 7], "p": 0})


def month(seed, mix, n=1500, blur=1.0):
    """Shop b has larger errors and more positives, and its scores rank them worse."""
    rng = np.random.default_rng(seed)
    shop = rng.choice(list(mix), n, p=list(mix.values()))
    is_b = shop == "b"
    late = rng.random(n) < np.where(is_b, 0.5, 0.2)
    risk = stats.norm.cdf(late * np.where(is_b, 0.6, 2) / blur + rng.normal(size=n) - 1)
    y = rng.gamma(4, 1 + 2 * is_b)
    columns = {"shop": shop, "y": y, "p": y + rng.normal(size=n) * (1 + 2 * is_b) * blur}
    columns |= {"late": late, "risk": risk, "flag": risk > 0.5, "w": rng.integers(1, 4, n)}
    return pl.DataFrame(columns).with_columns(region=row % 2, user=row // 3)


MAY = month(0, {"a": 0.6, "b": 0.3, "closed": 0.1})
JUNE = month(1, {"a": 0.3, "b": 0.6, "new": 0.1}, blur=1.3)


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
@pytest.mark.parametrize("before", [BEFORE, BEFORE.to_pandas(), BEFORE.lazy()], ids=type)
def test_a_change_is_split_into_mix_and_within(host, before):
    found = call(host, NOW, "explain_change", "y", "p", "mae", before, "shop")
    assert found.columns == [
        *("shop", "is_total", "n", "n_reference", "share", "reference_share", "value"),
        *("reference_value", "mix", "within", "within_low", "within_high"),
    ]
    assert found.drop("within_low", "within_high").rows() == [
        ("a", False, 1, 3, 0.25, 0.75, 1, 1, 1.375, 0),
        ("b", False, 3, 1, 0.75, 0.25, 7, 5, 1.125, 1),
        (None, True, 4, 4, 1, 1, 5.5, 2, 2.5, 1),
    ]


def by_definition(numerator, denominator):
    """Each shop's mix and within, in exact arithmetic."""
    sides = []
    for frame in (JUNE, MAY):
        sums = frame.group_by("shop").agg(
            top=(numerator * pl.col("w")).sum(), bottom=(denominator * pl.col("w")).sum()
        )
        sums = {shop: (Fraction(top), Fraction(bottom)) for shop, top, bottom in sums.rows()}
        top, bottom = (sum(pair[place] for pair in sums.values()) for place in (0, 1))
        sides.append(({shop: (b / bottom, t / b) for shop, (t, b) in sums.items()}, top / bottom))
    (now, overall), (then, earlier) = sides
    found = []
    for shop in sorted({*now, *then}):
        (w, m), (v, k) = (side.get(shop, (0, (now | then)[shop][1])) for side in (now, then))
        found.append(((w - v) * ((m + k) / 2 - (overall + earlier) / 2), (w + v) / 2 * (m - k)))
    return np.array([*found, np.sum(found, axis=0)], float)


error, late, flag = pl.col("y") - pl.col("p"), pl.col("late"), pl.col("flag")
RATIOS = {
    "mae": ("y", "p", {}, error.abs(), 1),
    "wape": ("y", "p", {}, error.abs(), pl.col("y")),
    "brier": ("late", "risk", {}, (pl.col("risk") - late) ** 2, 1),
    "observed_expected": ("late", "risk", {}, late, pl.col("risk")),
    "recall": ("late", "flag", {}, late & flag, late),
    "precision": ("late", "risk", {"threshold": 0.5}, late & flag, flag),
    "f1": ("late", "flag", {}, 2 * (late & flag), late + flag),
    "accuracy": ("late", "risk", {"threshold": 0.5}, late == flag, 1),
    "mean_score": (None, "risk", {}, pl.col("risk"), 1),
}


@pytest.mark.parametrize("metric", RATIOS)
def test_ratios_of_sums_are_split_by_their_denominator(metric):
    truth, pred, options, *sums = RATIOS[metric]
    found = JUNE.metrics.explain_change(truth, pred, metric, MAY, "shop", weight="w", **options)
    assert found["shop"].to_list() == ["a", "b", "closed", "new", None]
    assert found.select("mix", "within").to_numpy() == pytest.approx(by_definition(*sums))
    total = found.row(-1, named=True)
    assert total["mix"] + total["within"] == pytest.approx(
        total["value"] - total["reference_value"]
    )
    assert found["within_low"].is_null().to_list() == [False, False, True, True, False]


def test_rmse_scales_the_parts_of_mse():
    found = JUNE.metrics.explain_change("y", "p", "rmse", MAY, "shop", weight="w")
    now, then = (
        sk.root_mean_squared_error(f["y"], f["p"], sample_weight=f["w"]) for f in (JUNE, MAY)
    )
    expected = by_definition(error**2, 1) / (now + then)
    assert found.select("mix", "within").to_numpy() == pytest.approx(expected)
    assert found.select("value", "reference_value").row(-1) == pytest.approx((now, then))


def test_the_parts_add_up_where_a_segment_has_errors_but_no_denominator():
    now = NOW.with_columns(y=pl.col("y") * (pl.col("shop") == "b"), p=2)
    found = now.metrics.explain_change("y", "p", "wape", BEFORE, "shop")
    assert (found["mix"] + found["within"])[:-1].sum() == pytest.approx(17 / 21 - 1)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("host", ["polars", "lazy"])
def test_auc_gets_the_total_alone_by_reweighting(host, weight):
    def auc(frame, mix_of=None):
        own = frame.with_columns(w=pl.col("w") if weight else 1)
        if mix_of is not None:
            other = mix_of.with_columns(w=pl.col("w") if weight else 1)
            own = own.join(other.group_by("shop").agg(share=pl.sum("w")), "shop")
            own = own.filter(pl.col("shop").is_in(["a", "b"]))
            own = own.with_columns(w=pl.col("w") / pl.sum("w").over("shop") * pl.col("share"))
        return sk.roc_auc_score(own["late"], own["risk"], sample_weight=own["w"])

    found = call(
        host, JUNE, "explain_change", "late", "risk", "roc_auc", MAY, "shop", weight=weight
    )
    within = np.mean([auc(JUNE, mix) - auc(MAY, mix) for mix in (JUNE, MAY)])
    expected = None, True, auc(JUNE) - auc(MAY) - within, within
    assert found.select("shop", "is_total", "mix", "within").rows() == [pytest.approx(expected)]
    assert found["within_low"].item() < within < found["within_high"].item()


def test_the_interval_is_close_to_welchs_on_many_rows():
    now, then = month(2, {"a": 0.5, "b": 0.5}, 20_000), month(3, {"a": 0.8, "b": 0.2}, 20_000)
    found = now.metrics.explain_change("y", "p", "me", then, "shop")
    reaches = []
    for shop, share, reference_share, *ends in found[:-1, [0, 4, 5, 10, 11]].rows():
        errors = (frame.filter(shop=shop).select(error).to_series() for frame in (now, then))
        welch = stats.ttest_ind(*errors, equal_var=False).confidence_interval()
        expected = np.array(welch) * (share + reference_share) / 2
        reaches.append(np.ptp(expected) / 2)
        assert ends == pytest.approx(expected, abs=0.03 * reaches[-1])
    assert found["within_high"][-1] - found["within"][-1] == pytest.approx(
        np.hypot(*reaches), rel=0.03
    )


@pytest.mark.parametrize("metric", ["mae", "r2"])
@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
def test_each_group_and_model_is_explained_apart(host, metric):
    now, then = (frame.with_columns(q=pl.col("p") + 1) for frame in (JUNE, MAY))
    found = call(
        host, now, "explain_change", "y", ["p", "q"], metric, then, "shop", by="region", ci=None
    )
    assert found.columns[:4] == ["region", "shop", "is_total", "model"]
    for (region, model), rows in found.group_by("region", "model"):
        frame, reference = (side.filter(region=region) for side in (now, then))
        expected = frame.metrics.explain_change("y", model, metric, reference, "shop", ci=None)
        assert_frame_equal(rows.drop("region", "model"), expected, check_dtypes=False)
    now, then = (f.unpivot(["p", "q"], index=["region", "shop", "y"]) for f in (now, then))
    options = {"by": "region", "ci": None, "model": "variable"}
    long = call(host, now, "explain_change", "y", "value", metric, then, "shop", **options)
    assert_frame_equal(long, found)


def test_a_null_key_is_a_segment_and_the_total_stays_last():
    now, then = (f.with_columns(pl.col("shop").replace("a", None), n_key=1) for f in (NOW, BEFORE))
    found = now.metrics.explain_change("y", "p", "mae", then, ["shop", "n_key"])
    assert found.select("shop", "n_key", "is_total", "mix").rows() == [
        ("b", 1, False, 1.125),
        (None, 1, False, 1.375),
        (None, None, True, 2.5),
    ]


def test_units_are_averaged_if_each_lies_in_one_segment():
    found = JUNE.metrics.explain_change("y", "p", "mae", MAY, "shop", per=["shop", "user"])
    now, then = (f.group_by("shop", "user").agg(y=error.abs().mean(), p=0) for f in (JUNE, MAY))
    expected = now.metrics.explain_change("y", "p", "mae", then, "shop")
    assert_frame_equal(found[:, 4:10], expected[:, 4:10])
    with pytest.raises(fm.MetricsError, match="has rows in several segments"):
        JUNE.metrics.explain_change("y", "p", "mae", MAY, "shop", per="user")


def test_frames_without_a_shared_segment_are_named():
    with pytest.warns(fm.MetricsWarning, match='no segment occurs in both frames.*"a".*"A"'):
        found = NOW.metrics.explain_change(
            "y", "p", "mae", BEFORE.with_columns(pl.col("shop").str.to_uppercase()), "shop"
        )
    assert found.select("mix", "within").row(-1) == (3.5, 0)


def test_skipped_rows_are_named():
    skipping = MAY.with_columns(p=pl.when(error.abs() < 1).then("p"))
    with pytest.warns(fm.MetricsWarning, match="mae of the reference leaves out"):
        JUNE.metrics.explain_change("y", "p", "mae", skipping, "shop")


def test_an_empty_frame_explains_nothing():
    tables = [NOW.clear().metrics.explain_change("y", "p", "mae", BEFORE, "shop")]
    with pytest.warns(fm.MetricsWarning, match="the reference has no rows"):
        tables.append(NOW.metrics.explain_change("y", "p", "mae", BEFORE.clear(), "shop"))
    assert [found["mix"].count() + found["within"].count() for found in tables] == [0, 0]


def test_a_segment_without_a_scored_row_is_not_listed():
    now = pl.concat([NOW, pl.DataFrame({"shop": [None], "y": None, "p": 0}, NOW.schema)])
    found = now.metrics.explain_change("y", "p", "mae", BEFORE, "shop")
    assert found["is_total"].to_list() == [False, False, True]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metric": ["mae", "mse"]}, "takes one metric"),
        ({"metric": "fp"}, "is a count"),
        ({"across": None}, "across names the column"),
        ({"across": NOW["shop"]}, "none can be a Series"),
        ({"across": fm.window("y", "1i")}, "which an fm.window cannot"),
        ({"reference": BEFORE.drop("p")}, 'in the reference, there is no column "p"'),
        ({"reference": BEFORE.with_columns(shop=1)}, "can never equal those in the reference"),
        ({"reference": BEFORE.with_columns(y=np.inf)}, "in the reference, "),
    ],
)
def test_refusals(changes, message):
    arguments = {"metric": "mae", "reference": BEFORE, "across": "shop"} | changes
    with pytest.raises(fm.MetricsError, match=message):
        NOW.metrics.explain_change("y", "p", **arguments)
