"""A model that lacks rows gains nothing by it, and costs the other models nothing."""

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import call

ID = pl.col("id")
FEW_RESAMPLES = fm.Bootstrap(resamples=40)
_NOISE = np.random.default_rng(0).normal(size=(4, 400))
# "a" is the better on the whole, and "b" on the first 40 rows.
FULL = pl.DataFrame({"id": range(400), "y": 0.0, **dict(zip("abcd", _NOISE, strict=True))})
FULL = FULL.with_columns(
    a=pl.when(ID < 40).then(pl.col("a") * 3).otherwise("a"),
    b=pl.when(ID < 40).then("b").otherwise(pl.col("b") * 3),
    unit=ID // 4,
    half=ID % 2,
)
# Each host, whether the frame is in long form, and the call's options.
FORMS = [
    *((host, False, {}) for host in ("polars", "pandas", "lazy")),
    ("polars", False, {"by": "half"}),
    ("polars", False, {"by": fm.window("id", "200i", "300i")}),
    *((host, False, {"per": "unit"}) for host in ("polars", "duckdb")),
    *((host, True, {"pair_on": "id"}) for host in ("polars", "lazy")),
    ("polars", True, {"pair_on": "id", "per": "unit", "by": "half"}),
    *((host, True, {"per": "unit"}) for host in ("polars", "lazy", "duckdb")),
]
in_every_form = pytest.mark.parametrize("form", FORMS, ids=str)


def having(frame=FULL, **conditions):
    return frame.with_columns(pl.when(rows).then(name) for name, rows in conditions.items())


def scored(form, frame, method, models, metric="mae", **more):
    host, is_long, options = form
    options, pred = options | more, [*models]
    if is_long:
        index = ["id", "y", "unit", "half"]
        frame = frame.unpivot(pred, index=index, value_name="p").drop_nulls("p")
        options, pred = options | {"model": "variable"}, "p"
    return called(host, frame, method, "y", pred, metric, **options)


def called(host, frame, method, *args, **options):
    if host == "duckdb":
        relation = duckdb.connect().from_arrow(frame.to_arrow())
        return getattr(fm.on(relation), method)(*args, **options)
    return call(host, frame, method, *args, **options)


@in_every_form
def test_a_third_model_changes_no_comparison(form):
    frame = having(a=ID >= 4, c=(ID % 200 < 80), d=ID < 392)
    with pytest.warns(fm.MetricsWarning, match='leaves out as many as 6.% .* by "c"( in|\\.)'):
        found = scored(form, frame, "compare", "abcd", ci=FEW_RESAMPLES)
    for model in "bcd":
        shared = frame.drop_nulls(["a", model])
        # A window starts where the rows do, which the first of them keeps as it is.
        shared = pl.concat([having(frame.head(1), y=pl.lit(False)), shared])
        alone = scored(form, shared, "compare", ["a", model], ci=FEW_RESAMPLES)
        assert_frame_equal(
            found.filter(pl.col("n") > 0, model=model), alone.filter(pl.col("n") > 0)
        )


@in_every_form
def test_a_leaderboard_names_the_model_that_would_reverse_it(form):
    message = '^"c" would remove 9.% of the (rows|units) that "a" and "b" share'
    with pytest.raises(fm.MetricsError, match=message):
        scored(form, having(c=ID < 40, d=ID >= 4), "leaderboard", "abcd", ci=None)


def test_a_tenth_may_be_lost():
    found = having(c=ID >= 40).metrics.leaderboard("y", [*"abc"], "mae", ci=None)
    assert_columns(found, n=[360] * 3)
    with pytest.raises(fm.MetricsError, match='"c" would remove'):
        having(c=ID >= 41).metrics.leaderboard("y", [*"abc"], "mae", ci=None)


def test_models_that_lack_too_much_only_together_are_all_named():
    with pytest.raises(fm.MetricsError, match='"d", "c" would remove 14% of the rows'):
        having(c=ID >= 24, d=ID < 368).metrics.leaderboard("y", [*"abcd"], "mae", ci=None)


def test_the_two_that_share_most_need_not_include_the_fullest():
    frame = having(a=ID < 300, b=ID >= 200, c=ID >= 200)
    with pytest.raises(fm.MetricsError, match='"a" would remove 50% of the rows that "b" and "c"'):
        frame.metrics.leaderboard("y", [*"abc"], "mae", ci=None)


def test_rows_that_one_model_alone_has_are_taken_from_no_pair():
    frame = having(a=ID < 300, b=ID >= 100, c=ID.is_between(100, 299))
    with pytest.warns(fm.MetricsWarning, match='50% of the rows .* by "c", "a", "b"'):
        assert_columns(frame.metrics.leaderboard("y", [*"abc"], "mae", ci=None), n=[200] * 3)


def test_rows_without_a_truth_or_a_weight_are_not_skipped():
    frame = having(y=ID >= 100, c=ID >= 200).with_columns(w=(ID >= 200) * 1)
    for method in ("compare", "leaderboard"):
        found = call("polars", frame, method, "y", [*"abc"], "mae", weight="w", ci=FEW_RESAMPLES)
        assert found["n"][-1] == 200


@pytest.mark.parametrize("form", [form for form in FORMS if "per" in form[2]], ids=str)
def test_small_units_count_as_much_as_large_ones(form):
    """Half of the units have one row each, and "c" lacks only those."""
    frame = having(c=ID >= 20).with_columns(unit=pl.when(ID < 20).then(-1 - ID).otherwise(ID // 20))
    with pytest.raises(fm.MetricsError, match=r'"c" would remove ..% of the units'):
        scored(form, frame, "leaderboard", "abc", ci=None)
    with pytest.warns(fm.MetricsWarning, match='% of the units whose truth is known.* by "c"'):
        scored(form, frame, "compare", "abc", ci=FEW_RESAMPLES)


def test_a_third_model_without_an_answer_in_many_units():
    frame = FULL.with_columns(y=1, a=ID % 2, b=1, c=(ID < 200) * 1)
    with pytest.raises(fm.MetricsError, match='"c" would remove 50% of the units'):
        frame.metrics.leaderboard("y", [*"abc"], "precision", ci=None, per="unit")


@pytest.mark.parametrize("host", ["polars", "lazy"])
@pytest.mark.parametrize("per", [None, "id"])
def test_only_the_group_that_a_model_thins_goes_unranked(host, per):
    frame = having(c=(ID < 5) | (ID >= 20)).with_columns(is_late=ID >= 20)
    with pytest.warns(fm.MetricsWarning, match='no ranks in 1 of 2 groups.* "c" would remove 75%'):
        found = call(host, frame, "leaderboard", "y", [*"abc"], "mae", by="is_late", per=per)
    early, late = found.partition_by("is_late")
    assert_columns(early, n=[5] * 3, value=[frame[name][:5].abs().mean() for name in "abc"])
    assert_columns(
        early, **{c: [None] * 3 for c in ("rank", "skill", "win_rate", "tied_with_best")}
    )
    assert_columns(late, model=[*"cab"], rank=[1, 2, 3])


@pytest.mark.parametrize("method", ["compare", "leaderboard"])
def test_skipping_the_hard_rows_of_every_unit_wins_nothing(method):
    frame = FULL.with_columns(a=1.0 + ID % 4, b=pl.when(ID % 4 < 2).then(1.5 + ID % 4 + ID / 1e4))
    for host in ("polars", "duckdb"):
        with pytest.raises(fm.MetricsError, match=r'100 of 100 units, and "b" .* pair_on='):
            scored((host, True, {"per": "unit"}), frame, method, "ab")
    for is_long, options in ((False, {}), (True, {"pair_on": "id"})):
        with pytest.warns(fm.MetricsWarning) as caught:
            found = scored(("polars", is_long, options), frame, method, "ab", per="unit")
        assert "50% of the rows whose truth is known" in str(caught[0].message)
        assert found["baseline_value" if method == "compare" else "value"][0] == 1.5


def test_rows_that_were_dealt_out_to_the_models_are_paired_by_unit():
    def dealt(share):
        is_new = np.random.default_rng(1).random(400) < share
        return FULL.with_columns(unit=ID // 20, m=pl.Series(np.where(is_new, "new", "old")))

    def by_hand(frame):
        means = frame.group_by("unit", "m").agg(pl.col("c").abs().mean())
        return means.pivot("m", index="unit").select((pl.col("old") - pl.col("new")).mean()).item()

    with pytest.warns(fm.MetricsWarning, match="not scored on the same rows"):
        found = dealt(0.5).metrics.compare("y", "c", "mae", model="m", per="unit")
    assert_columns(found, difference=[by_hand(dealt(0.5))])
    with pytest.raises(fm.MetricsError, match=r'"new" mostly has fewer.*"mean_pred"'):
        dealt(0.25).metrics.compare("y", "c", "mae", model="m", per="unit")
    scores = dealt(0.25).metrics.mae("y", "c", by="unit", model="m")
    found = scores.metrics.compare(pl.lit(0), "mae", "mean_pred", model="model", pair_on="unit")
    assert_columns(found, difference=[by_hand(dealt(0.25))])


both_calls = pytest.mark.parametrize("method", ["compare", "leaderboard"])
UNIT = pl.col("unit")
# "a" raises a false alarm in every third unit, and "b" flags only in the first 15.
FLAGS = FULL.with_columns(y=ID % 4 < 2).with_columns(
    a=pl.col("y") | ((ID % 4 == 2) & (UNIT % 3 == 0)), b=pl.col("y") & (UNIT < 15)
)


@both_calls
@pytest.mark.parametrize("form", [form for form in FORMS if "per" in form[2]], ids=str)
def test_a_model_without_a_score_in_many_units_is_named(form, method):
    message = r'leaves out \d+ of \d+ units \(85%\).* for want of a score for "b"'
    with pytest.warns(fm.MetricsWarning, match=message):
        scored(form, FLAGS, method, "ab", "precision", ci=FEW_RESAMPLES)


@both_calls
def test_units_in_which_no_model_has_a_score_count_against_none(method):
    frame = FULL.with_columns(y=(ID % 4 < 2) & (UNIT < 30))
    found = call("polars", frame, method, "y", [*"ab"], "roc_auc", per="unit", ci=FEW_RESAMPLES)
    assert found["n"][0] == 120


@both_calls
@pytest.mark.parametrize("form", [form for form in FORMS if "by" not in form[2]], ids=str)
def test_a_model_that_skips_much_of_one_group_is_named_with_it(form, method):
    frame = having(b=ID >= 24).with_columns(half=pl.when(ID < 40).then(pl.lit("early")))
    message = r'(24 of 40 rows|6 of 10 units) \(60%\) in the group "early", for want of .* "b"'
    with pytest.warns(fm.MetricsWarning, match=message):
        scored(form, frame, method, "ab", by="half", ci=FEW_RESAMPLES)


@both_calls
def test_a_few_gaps_or_those_of_all_the_models_are_not_held_against_a_group(method):
    frame = having(a=ID >= 15, b=(ID >= 15) & ~ID.is_between(20, 23)).with_columns(g=ID // 20)
    found = call("polars", frame, method, "y", [*"ab"], "mae", by="g", ci=FEW_RESAMPLES)
    assert found.unique("g", maintain_order=True)["n"][:3].to_list() == [5, 16, 20]


@both_calls
@pytest.mark.parametrize(
    ("host", "options"),
    [
        *((host, {"pair_on": "id"}) for host in ("polars", "pandas", "lazy")),
        *((host, {"per": "unit"}) for host in ("polars", "pandas", "lazy", "duckdb")),
    ],
    ids=str,
)
def test_rows_without_a_model_are_refused(host, options, method):
    long = FULL.unpivot([*"abc"], index=["id", "y", "unit"], variable_name="m")
    long = long.with_columns(pl.col("m").replace("c", None))
    with pytest.raises(fm.MetricsError, match='column "m" is null in some rows'):
        called(host, long, method, "y", "value", "mae", model="m", **options)


@pytest.mark.parametrize(("per", "key"), [(None, "id"), ("unit", "unit")])
def test_the_sample_that_duckdb_is_told_to_take_keeps_the_pairs(per, key):
    frame = pl.DataFrame({"id": range(4000), "y": 0, "a": 1, "b": 2}).with_columns(unit=ID // 4)
    long = duckdb.connect().from_arrow(frame.unpivot([*"ab"], index=["id", "y", "unit"]).to_arrow())
    options = {"model": "variable", "pair_on": "id", "per": per, "ci": None}
    with pytest.raises(fm.MetricsError, match=rf"hash\({key}\)") as caught:
        fm.on(long).leaderboard("y", "value", "mae", **options)
    sample = long.filter(str(caught.value).split('"')[-2]).pl()
    found = sample.metrics.leaderboard("y", "value", "mae", **options)
    assert_columns(found, n=[len(sample) // 2] * 2, value=[1, 2])
