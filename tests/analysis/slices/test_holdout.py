"""worst_slices scores what it finds on the rows of another frame."""

from datetime import date, timedelta

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics as peer

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

ADDED = ["holdout_n", "holdout_value", "holdout_rest"]
FEATURES = ["carrier", "hour"]
PLANTED = "carrier = EV and hour >= 17"
IS_PLANTED = (pl.col("carrier") == "EV") & (pl.col("hour") >= 17)
AS_HOST = {
    "polars": lambda df: df,
    "pandas": pl.DataFrame.to_pandas,
    "lazy": pl.DataFrame.lazy,
    "duckdb": lambda df: duckdb.connect().from_arrow(df.to_arrow()),
}


def flights(seed, n=6000):
    rng = np.random.default_rng(seed)
    df = pl.DataFrame({"carrier": rng.choice(["AA", "EV"], n), "hour": rng.integers(14, 20, n)})
    days = pl.Series([date(2026, 3, 2), date(2026, 3, 9)]).gather(rng.integers(0, 2, n))
    df = df.with_columns(day=days, m=rng.choice(["new", "old"], n), w=rng.integers(0, 3, n))
    return df.with_columns(y=0, p=pl.Series(rng.normal(size=n).round(1)) + 5 * IS_PLANTED)


def expected(df, inside=IS_PLANTED, weight=None):
    df = df.filter(pl.col(weight) > 0) if weight else df
    sides = df.filter(inside), df.filter(~inside.fill_null(False))
    errors = [
        peer.mean_absolute_error(side["y"], side["p"], sample_weight=weight and side[weight])
        for side in sides
    ]
    return pytest.approx((len(sides[0]), *errors))


@pytest.mark.parametrize("host", HOSTS[:3])
@pytest.mark.parametrize("other", AS_HOST)
@pytest.mark.parametrize("by", ["day", fm.window("day", "1w")], ids=["key", "window"])
def test_each_group_and_model_meets_only_its_rows(host, other, by):
    # The holdout lacks the first group, so that the groups' numbers differ.
    later = flights(1).filter(day=date(2026, 3, 9))
    options = {"by": by, "model": "m", "weight": "w", "holdout": AS_HOST[other](later)}
    found = call(host, flights(0), "worst_slices", "y", "p", FEATURES, "mae", top=1, **options)
    assert found.columns[-4:] == ["q_value", *ADDED]
    assert found["slice"].to_list() == [PLANTED] * 4
    scores = [expected(later.filter(m=model), weight="w") for model in ("new", "old")]
    assert found.select(ADDED).rows() == [(0, None, None)] * 2 + scores


@pytest.mark.parametrize("other", AS_HOST)
def test_models_side_by_side_keep_their_slices_and_their_rows(other):
    df, later = (flights(seed).with_columns(good=0) for seed in (0, 1))
    later = later.with_columns(p=pl.when(pl.col("w") > 0).then("p"))
    arguments = "y", ["good", "p"], FEATURES, "mae"
    found = df.metrics.worst_slices(*arguments, holdout=AS_HOST[other](later))
    assert found.drop(ADDED).equals(df.metrics.worst_slices(*arguments))
    assert found.select(ADDED).row(0) == expected(later.drop_nulls())


PLACE, V = np.arange(1000), pl.col("v")
NUMBERS = [-5, 0.3, 0.6, 0.7, 1.5, 2, 4.5, 5, 7, 7.5, 199.5, 200, 5000, None, np.nan]
DAYS = [date(2024, 1, 1) + timedelta(int(day)) for day in PLACE // 100]


@pytest.mark.parametrize(
    ("values", "bad", "later", "inside"),
    [
        (PLACE, PLACE < 200, NUMBERS, V < 200),
        (PLACE / 1000 + 1e-7, PLACE // 300 == 1, NUMBERS, V == 0.3),
        ((PLACE / 1000).astype(np.float32), PLACE >= 700, NUMBERS, V.fill_nan(None) >= 0.7),
        (PLACE // 100, (PLACE >= 500) & (PLACE < 800), NUMBERS, V.is_between(5, 7)),
        (PLACE // 100, PLACE // 100 == 2, NUMBERS, V == 2),
        (PLACE // 100, PLACE < 300, NUMBERS, V <= 2),
        (np.where(PLACE < 99, np.nan, PLACE), PLACE < 99, NUMBERS, V.fill_nan(None).is_null()),
        (
            pl.Series(["a"] * 99 + ["b"] * 901, dtype=pl.Enum(["b", "a"])),
            PLACE < 99,
            [*"azb"],
            V == "a",
        ),
        (PLACE < 99, PLACE < 99, [1, 0, None], V == 1),
        (DAYS, PLACE >= 800, pl.Series(DAYS).cast(pl.Datetime("ns")), V.ge(DAYS[800])),
    ],
)
def test_a_slice_means_what_it_says_for_values_never_seen(values, bad, later, inside):
    df = pl.DataFrame({"v": values, "y": 0, "p": 1 + 2 * bad})
    holdout = pl.DataFrame({"v": later, "y": 0, "p": np.arange(len(later)) ** 2}, strict=False)
    found = df.metrics.worst_slices("y", "p", "v", "mae", holdout=holdout)
    assert found.select(ADDED).rows() == [expected(holdout, inside)]


def test_ordered_categories_of_pandas_go_by_their_labels():
    grades = pd.Categorical(np.repeat(["low", "mid", "high"], 100), ["low", "mid", "high"], True)
    df = pd.DataFrame({"grade": grades, "y": 0, "p": np.repeat([1, 1, 3], 100)})
    found = df.metrics.worst_slices("y", "p", "grade", "mae", holdout=df[150:])
    assert found[["slice", *ADDED]].to_numpy().tolist() == [["grade = high", 100, 3, 1]]


@pytest.mark.parametrize("other", HOSTS[:3])
def test_an_empty_holdout_has_no_scores(other):
    empty = AS_HOST[other](flights(1).clear())
    found = flights(0).metrics.worst_slices("y", "p", FEATURES, "mae", top=1, holdout=empty)
    assert found.select(ADDED).rows() == [(0, None, None)]


def test_a_lazy_call_does_not_read_the_holdout_yet():
    holdout = flights(1).lazy().map_batches(lambda _: pytest.fail("it was read"))
    flights(0).lazy().metrics.worst_slices("y", "p", FEATURES, "mae", holdout=holdout)


def test_keys_that_never_match_are_refused_or_warned_of():
    later = flights(1).with_columns(pl.col("day").cast(pl.String))
    with pytest.raises(fm.MetricsError, match="can never equal those in the holdout"):
        flights(0).metrics.worst_slices("y", "p", FEATURES, "mae", by="day", holdout=later)
    later = flights(1).with_columns(day=pl.lit(None, flights(1)["day"].dtype))
    with pytest.warns(fm.MetricsWarning, match="no group occurs in the holdout"):
        flights(0).metrics.worst_slices("y", "p", FEATURES, "mae", by="day", holdout=later)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"holdout": [1]}, "in the holdout, a list is no frame"),
        ({"holdout": flights(1).drop("hour")}, 'in the holdout, there is no column "hour"'),
        ({"holdout": flights(1).cast({"hour": pl.String})}, 'in the holdout, column "hour" is'),
        ({"holdout": flights(1).with_columns(w=-1), "weight": "w"}, "in the holdout, .* negative"),
        ({"holdout": flights(1).with_columns(p2=0), "pred": [pl.col("^p.*$")]}, "in the holdout"),
        ({"pred": {"given": np.zeros(6000)}}, "in the holdout too, so none can be a Series"),
    ],
)
def test_an_error_names_the_holdout(options, message):
    arguments = {"truth": "y", "pred": "p", "features": FEATURES, "holdout": flights(1)} | options
    with pytest.raises(fm.MetricsError, match=message):
        flights(0).metrics.worst_slices(metric="mae", **arguments)
