"""Data as users hold it gives the clean diagnosis, or a message that names the cause."""

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from frame_metrics._catalog import DEFINITIONS
from tests.support.hosts import call

N = 800
col, row = pl.col, pl.int_range(pl.len())


def shops():
    """In shop c alone, `p` is 8 too high, `risk` far too low, and `score` in the wrong order."""
    rng = np.random.default_rng(0)
    shop, x = rng.choice([*"abcd"], N), rng.normal(size=N)
    mean, chance, is_c = 100 + 20 * x, 1 / (1 + np.exp(-2 * x)), shop == "c"
    event = rng.random(N) < chance
    return pl.DataFrame(
        {
            "id": np.arange(N),
            "shop": shop,
            "side": rng.choice(["north", "south"], N),
            "w": rng.integers(1, 4, N),
            "y": (mean + rng.normal(0, 5, N)).round(),
            "p": (mean + 8 * is_c).round(),
            "sound": mean,
            "event": event,
            "word": np.where(event, "yes", "no"),
            "risk": np.where(is_c, chance * 0.3, chance),
            "score": np.where(is_c, 1 - chance, chance),
            "chance": chance,
        }
    ).with_columns(low=col("p") - 8, high=col("p") + 8, flag=col("score") >= 0.5)


ROWS = shops()
IN_C = ROWS.filter(shop="c")
QUANTILES = fm.quantiles({0.05: "low", 0.5: "p", 0.95: "high"})
# For each thing that predictions can aim at: the truth, the prediction and the options.
FORMS = {
    "mean": ("y", "p", {}),
    "median": ("y", "p", {"metric": "mae"}),
    "probability": ("event", "risk", {"metric": "log_loss"}),
    "order": ("event", "score", {"metric": "roc_auc"}),
    "label": ("event", "score", {"threshold": 0.5}),
}
every_form = pytest.mark.parametrize(("truth", "pred", "options"), FORMS.values(), ids=FORMS)


def diagnosed(rows=ROWS, truth="y", pred="p", **options):
    return rows.metrics.diagnose(truth, pred, ["shop"], **options)


def assert_blames_shop_c(found):
    assert set(found["slice"]) == {"shop = c"}
    assert 0 < found["gain"].max() <= 1


def assert_is_the_bias_of(rows, found):
    rows = rows.filter(shop="c")
    means = (pytest.approx(rows[name].mean()) for name in ("y", "p"))
    shown = found.select("kind", "slice", "n", "observed", "expected")
    assert shown.rows() == [("bias", "shop = c", rows.height, *means)]


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
def test_every_host(host):
    assert_is_the_bias_of(ROWS, call(host, ROWS, "diagnose", "y", "p", ["shop"]))


@pytest.mark.parametrize(
    "convert",
    [
        lambda df: df.to_pandas().convert_dtypes(),
        lambda df: df.to_pandas(use_pyarrow_extension_array=True),
        lambda df: df.to_pandas().astype({"shop": "category", "word": "category"}),
        lambda df: df.to_pandas().set_index("shop"),
    ],
    ids=["nullable", "arrow", "categorical", "index"],
)
def test_the_dtypes_of_pandas(convert):
    rows = ROWS.with_columns(pl.when(row % 9 > 0).then(col("p", "risk")))
    for truth, pred, options in [("y", "p", {}), ("word", "risk", {"pos_label": "yes"})]:
        found = pl.from_pandas(diagnosed(convert(rows), truth, pred, **options))
        expected = diagnosed(rows.drop_nulls(), truth, pred, **options)
        assert_blames_shop_c(found)
        assert_frame_equal(found, expected, check_dtypes=False)


@pytest.mark.parametrize("dtype", [pl.UInt8, pl.Int64, pl.Float32, pl.Decimal(10, 2)], ids=str)
def test_any_numbers(dtype):
    assert_frame_equal(diagnosed(ROWS.with_columns(col("y", "p").cast(dtype))), diagnosed())


@every_form
def test_no_rows_give_the_same_columns(truth, pred, options):
    found = diagnosed(ROWS.clear().lazy(), truth, pred, **options).collect()
    assert_frame_equal(found, diagnosed(ROWS, truth, pred, **options).clear())


@every_form
@pytest.mark.parametrize(
    "spoil",
    [
        lambda pred: ROWS.head(9),
        lambda pred: ROWS.with_columns(pl.lit(None).alias(pred)),
        lambda pred: ROWS.with_columns(w=0),
        lambda pred: ROWS.with_columns(w=pl.when(id=3).then(1e200).otherwise(1e-200)),
    ],
    ids=["few rows", "no predictions", "no weight", "one row has the weight"],
)
def test_rows_that_cannot_be_examined_do_not_pass_for_sound(spoil, truth, pred, options):
    with pytest.warns(fm.MetricsWarning, match="diagnose examined nothing: it needs"):
        assert diagnosed(spoil(pred), truth, pred, weight="w", **options).is_empty()


@pytest.mark.parametrize("dtype", [pl.Null, pl.Float64], ids=str)
def test_a_model_without_predictions_is_named(dtype):
    with pytest.warns(fm.MetricsWarning, match='examined nothing for "absent"'):
        found = diagnosed(ROWS.with_columns(absent=pl.lit(None, dtype)), pred=["absent", "p"])
    assert_is_the_bias_of(ROWS, found)


@pytest.mark.parametrize("has_rival", [row % 3 > 0, row % 5 == 0], ids=["overlap", "apart"])
def test_each_model_keeps_its_own_rows(has_rival):
    rows = ROWS.with_columns(pl.when(row % 5 > 0).then("p"), pl.when(has_rival).then("sound"))
    assert_is_the_bias_of(rows.drop_nulls("p"), diagnosed(rows, pred=["p", "sound"]))


@every_form
@pytest.mark.parametrize("constant", [[0], [1], [0, 1]], ids=["truth", "pred", "both"])
def test_constant_columns(constant, truth, pred, options):
    names = [(truth, pred)[place] for place in constant]
    found = diagnosed(ROWS.with_columns(col(names).first()), truth, pred, **options)
    assert set(found["slice"]) <= {"all rows"}
    assert found["gain"].is_between(0, 1 + 1e-9).all()
    assert found.height or truth == "event"


@every_form
def test_exact_predictions_have_no_fault(truth, pred, options):
    rows = ROWS.with_columns(col(truth).cast(float).alias(pred))
    assert diagnosed(rows, truth, pred, **options).is_empty()


@every_form
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_unit_of_the_weights_does_not_count(scale, truth, pred, options):
    found, expected = (
        diagnosed(ROWS, truth, pred, weight=col("w") * factor, **options) for factor in (scale, 1)
    )
    assert_blames_shop_c(found)
    assert_frame_equal(found, expected)


def test_rows_without_weight_are_left_out():
    rows = ROWS.with_columns(w=row % 2, p=col("p") + 1e6 * (row % 2 == 0))
    assert_is_the_bias_of(rows.filter(w=1), diagnosed(rows, weight="w"))


@pytest.mark.parametrize(("scale", "word"), [(2.0**-664, "small"), (2.0**664, "large")])
def test_extreme_amounts(scale, word):
    rows = ROWS.with_columns(col("y", "p") * scale)
    assert_frame_equal(diagnosed(rows, metric="mae"), diagnosed(metric="mae"))
    with pytest.raises(fm.MetricsError, match=f'errors of column "p" .* too {word} to square'):
        diagnosed(rows)
    assert_blames_shop_c(diagnosed(ROWS.with_columns(col("y", "p") * scale**0.5)))


@pytest.mark.parametrize(
    ("name", "message"), [("y", "a truth cannot be infinite"), ("p", '"p" is infinite in 1 of')]
)
def test_an_infinite_amount_is_named(name, message):
    with pytest.raises(fm.MetricsError, match=message):
        diagnosed(ROWS.with_columns(pl.when(id=3).then(np.inf).otherwise(name).alias(name)))


def test_an_infinite_score_is_only_the_highest():
    rows = ROWS.with_columns(score=col("score").replace(ROWS["score"].max(), np.inf))
    found, expected = (diagnosed(df, "event", "score", metric="roc_auc") for df in (rows, ROWS))
    assert_frame_equal(found, expected)


def test_a_null_key_is_a_group():
    rows = ROWS.with_columns(pl.when(side="north").then("side"))
    found = diagnosed(rows, by="side")
    assert found["side"].to_list() == ["north", None]
    for side, of_side in rows.partition_by("side", as_dict=True).items():
        assert_is_the_bias_of(of_side, found.filter(col("side").eq_missing(side[0])))


def test_windows_that_overlap():
    found = diagnosed(by=fm.window("id", "400i", "600i"))
    assert {0, 400} <= set(found["id"])
    for start in found["id"]:
        inside = ROWS.filter(col("id").is_between(start, start + 599))
        assert_is_the_bias_of(inside, found.filter(id=start))


def test_long_form_sets_models_against_each_other_only_if_paired():
    rng = np.random.default_rng(1)
    noise, is_c = pl.Series(rng.normal(size=N)), col("shop") == "c"
    wide = ROWS.with_columns(a=col("sound") + 8 * noise * is_c, b=col("sound") + 3 * noise * ~is_c)
    long = pl.concat(wide.with_columns(p=name, method=pl.lit(name)) for name in "ab")
    paired = diagnosed(long.sample(fraction=1, shuffle=True, seed=0), model="method", pair_on="id")
    assert_frame_equal(paired, diagnosed(wide, pred=["a", "b"]))
    assert paired.select("model", "kind", "other").row(0) == ("a", "beaten", "b")
    alone = diagnosed(long, model="method")
    assert ("a", "noise", "shop = c") in alone.select("model", "kind", "slice").rows()
    assert "beaten" not in alone["kind"]
    with pytest.raises(fm.MetricsError, match='pair_on="shop" repeats'):
        diagnosed(long, model="method", pair_on="shop")


def test_pos_label_names_the_event():
    expected = diagnosed(truth="event", pred="risk")
    assert expected["observed"].item() == pytest.approx(IN_C["event"].mean())
    assert_frame_equal(diagnosed(truth="word", pred="risk", pos_label="yes"), expected)
    opposite = diagnosed(truth="word", pred=1 - col("risk"), pos_label="no")
    assert opposite["observed"].item() == pytest.approx(1 - IN_C["event"].mean())


def test_each_model_may_have_its_threshold():
    models = {"raw": "score", "percent": col("score") * 100}
    found = diagnosed(truth="event", pred=models, threshold={"raw": 0.5, "percent": 50})
    assert_blames_shop_c(found)
    assert_frame_equal(*(found.filter(model=name).drop("model") for name in models))


@pytest.mark.parametrize("n_classes", [2, 30])
def test_class_scores(n_classes):
    """The last class is far commoner in shop c than the model says."""
    rng, last = np.random.default_rng(2), n_classes - 1
    chances = rng.dirichlet(np.ones(n_classes), N)
    drawn = (rng.random((N, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    drawn[(ROWS["shop"] == "c").to_numpy() & (rng.random(N) < 0.6)] = last
    rows = ROWS.with_columns(k=drawn, **{f"of{k}": chances[:, k] for k in range(n_classes)})
    found = diagnosed(rows, "k", fm.class_scores({k: f"of{k}" for k in range(n_classes)}))
    assert_blames_shop_c(found)
    assert n_classes == 2 or found["other"][0] == str(last)


def test_an_interval_is_two_quantiles():
    found = diagnosed(pred=fm.interval("low", "high", 0.9))
    assert_blames_shop_c(found)
    assert_frame_equal(found, diagnosed(pred=fm.quantiles({0.05: "low", 0.95: "high"})))


@pytest.mark.parametrize(
    ("truth", "models", "metric"),
    [
        ("y", {"a": QUANTILES, "b": "p"}, "mse"),
        ("event", {"a": "flag", "b": "risk"}, "mse"),
        ("event", {"a": "risk", "b": fm.class_scores({False: "rest", True: "risk"})}, "brier"),
        ("word", {"a": fm.class_scores({"no": "rest", "yes": "risk"}), "b": "guess"}, "accuracy"),
    ],
    ids=["quantiles", "flags", "class scores", "labels"],
)
def test_the_default_loss_suits_models_of_mixed_forms_in_any_order(truth, models, metric):
    guess = col("flag").replace_strict({True: "yes", False: "no"})
    rows = ROWS.with_columns(rest=1 - col("risk"), guess=guess)
    expected = diagnosed(rows, truth, models, metric=metric)
    assert_blames_shop_c(expected)
    for pred in (models, dict(reversed(models.items()))):
        assert_frame_equal(diagnosed(rows, truth, pred), expected, check_row_order=False)


@pytest.mark.parametrize("name", [name for name, facts in DEFINITIONS.items() if facts.aim])
def test_every_metric_that_has_an_aim(name):
    columns = {
        "regression": ("y", "p"),
        "forecasts": ("y", QUANTILES),
        "scores": ("event", "score"),
        "labels": ("event", "flag"),
    }
    assert_blames_shop_c(diagnosed(ROWS, *columns[DEFINITIONS[name].family.name], metric=name))


@pytest.mark.parametrize(
    "ci", [fm.Bootstrap(cluster=col("id") // 8), fm.Bootstrap(order_by="id", block=8)]
)
def test_rows_that_are_alike(ci):
    assert_is_the_bias_of(ROWS, diagnosed(ci=ci))


@pytest.mark.parametrize(
    "ci", [fm.Bootstrap(cluster="side"), fm.Bootstrap(order_by="id", block=400)]
)
def test_too_few_clusters_or_blocks_are_mentioned(ci):
    with pytest.warns(fm.MetricsWarning, match="at most 2 independent clusters or blocks"):
        diagnosed(ci=ci)


BY_CLASS = fm.class_scores({False: 1 - col("risk"), True: "risk"})
EVENTS = {"truth": "event", "pred": "risk"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "r2"}, "diagnose cannot use r2"),
        ({"ci": None}, "ci cannot be None"),
        ({"ci": 95}, "below 1, not 95"),
        ({"ci": fm.Bootstrap(order_by=pl.when(row > 0).then("id"))}, "no place in time"),
        ({"top": 0}, "top must be"),
        ({"truth": "word", "pred": "risk"}, "Pass pos_label="),
        ({"pred": {"a": QUANTILES, "b": fm.interval("low", "high", 0.9)}}, "the same quantiles"),
        (EVENTS | {"metric": fm.metric("roc_auc", max_fpr=0.1)}, "^no slice .* with max_fpr"),
        (EVENTS | {"metric": fm.metric("accuracy", at={"fpr": 0.1})}, "^no slice .* with at="),
        (EVENTS | {"pred": BY_CLASS, "metric": "roc_auc"}, "^no slice .* averaged over classes"),
    ],
)
def test_a_refusal_names_its_cause(options, message):
    with pytest.raises(fm.MetricsError, match=message):
        diagnosed(**options)


@pytest.mark.parametrize(
    "features", ["y", ["shop", col("y")], pl.all()], ids=["name", "expr", "all"]
)
def test_the_truth_is_no_feature(features):
    """A perfect model would be blamed."""
    with pytest.raises(fm.MetricsError, match='features holds the truth, column "y"'):
        ROWS.metrics.diagnose("y", "sound", features)


def test_duckdb_is_told_how_to_go_on():
    with pytest.raises(fm.MetricsError, match=r"search for faults.* fit in memory"):
        fm.on(duckdb.from_arrow(ROWS.to_arrow())).diagnose("y", "p", ["shop"])


@pytest.mark.parametrize("name", ["^.*$", "*", "kind", "<stand-in>", "<group>"])
def test_odd_names(name):
    found = ROWS.rename({"shop": name}).metrics.diagnose("y", {name: "p"}, [name])
    assert found.select("model", "slice").rows() == [(name, f"{name} = c")]
