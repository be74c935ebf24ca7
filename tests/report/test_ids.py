"""A report names ids as they are written: whole, and one at a time."""

import re

import numpy as np
import polars as pl
import pytest

from tests.report.data import sentences
from tests.report.test_calls import assert_calls_give_their_tables

pytestmark = pytest.mark.usefixtures("without_charts")

N, RANDOM = 2400, np.random.default_rng(0)
SMALL_IDS = [101, 102, 205, 4400, 4401, 4402, 202601011200]
# As floats, the last two would be one.
IDS = [*SMALL_IDS, 2**53, 2**53 + 1]


def stores(ids, biased):
    store, truth = pl.Series(ids).gather(np.arange(N) % len(ids)), RANDOM.normal(50, 10, N)
    df = pl.DataFrame({"store": store, "y": truth, "p": truth + RANDOM.normal(size=N)})
    return df.with_columns(pl.col("p") + 3 * pl.col("store").is_in(biased).fill_null(False))


# Two of the biased stores are neighbours, so that a range would hold both.
STORES = stores(IDS, [205, 4400, 2**53 + 1])
IN_PANDAS = STORES.to_pandas()


def biased_places(report):
    found = pl.DataFrame(report.tables["findings"]).filter(kind="bias")
    return set(found["where"].drop_nulls())


@pytest.mark.parametrize(
    ("df", "given"),
    [
        (STORES, {"by": "store", "features": "store"}),
        (STORES, {"by": pl.col("store")}),
        (STORES, {"by": STORES["store"]}),
        (IN_PANDAS, {"by": IN_PANDAS["store"][::-1]}),
    ],
    ids=["also a feature", "expression", "polars Series", "pandas Series in another order"],
)
def test_a_key_of_ids_is_not_cut_into_ranges(df, given):
    places = biased_places(df.metrics.report("y", "p", **given))
    assert places == {"store = 205", "store = 4400", "store = 9007199254740993"}


def test_a_large_id_among_the_features_keeps_its_digits():
    df = stores([2**53 + number for number in range(40)], [2**53 + 11])
    report = df.metrics.report("y", "p", features="store")
    assert biased_places(report) == {"store = 9007199254741003"}


def test_ids_that_a_gap_has_made_floats_stay_whole():
    df = stores([*SMALL_IDS, None], [205]).to_pandas()
    df.loc[:2, "store"] = 7000
    report = df.metrics.report("y", "p", by="store")
    assert biased_places(report) == {"store = 205"}
    assert sentences(report, kind="data")[0].endswith("groups: 7000.")
    assert "The findings name store = 205." in report._page
    assert not re.search(r">(205|7000)\.0<", report._page)
    assert_calls_give_their_tables(report, df)


def test_classes_that_a_gap_has_made_floats_stay_whole():
    df = stores([205, 4400, 4400, 4401, None], []).select("store", day=pl.int_range(N) // 40)
    guess = pl.when(pl.col("day") >= 40).then(pl.col("store").replace(205, 4401)).otherwise("store")
    df = df.with_columns(guess=guess).to_pandas()
    text = " ".join(df.metrics.report("store", "guess", task="multiclass", time="day").findings)
    assert "never predicts the class 205 from day 40 on" in text
    assert "(always 4400)" in text
