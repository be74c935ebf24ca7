"""split and folds."""

import contextlib

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.model_selection import KFold, StratifiedKFold

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

rng = np.random.default_rng(0)
ROWS = pl.DataFrame(
    {
        "id": np.arange(1003),
        "y": rng.choice(["c", "a", "b"], 1003, p=[0.1, 0.3, 0.6]),
        "customer": rng.integers(0, 90, 1003),
        "day": rng.integers(0, 50, 1003),
        "x": rng.random(1003),
    }
)
DESIGNS = [
    {},
    {"shuffle": False},
    {"stratify": "y"},
    {"group": "customer"},
    {"group": ["customer", "day"]},
    {"group": "customer", "shuffle": False},
    {"group": "customer", "stratify": "y"},
    {"order_by": "day"},
]


@pytest.fixture(autouse=True)
def _same_draws_in_any_order_of_tests():
    rng.bit_generator.state = np.random.default_rng(1).bit_generator.state


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_parts_are_even_and_the_same_on_every_host(design):
    if design.get("shuffle", "order_by" not in design):
        design = {**design, "seed": 3}
    folded = ROWS.metrics.folds(**design)
    assert_frame_equal(folded.drop("fold"), ROWS)
    assert np.bincount(folded["fold"]) == pytest.approx([200] * 5, abs=20)
    for host in HOSTS[1:4]:
        assert_frame_equal(call(host, ROWS, "folds", **design), folded)
    train, test = ROWS.metrics.split(**design)
    assert_frame_equal(pl.concat([train, test]).sort("id"), ROWS)
    assert len(test) == pytest.approx(251, abs=15)
    assert_frame_equal(ROWS.lazy().metrics.split(**design)[1].collect(), test)
    assert_frame_equal(ROWS.lazy().metrics.split(**design)[0].collect(), train)
    assert ROWS.to_pandas().metrics.split(**design)[1].index.to_list() == [*test["id"]]
    if whole := design.get("group", design.get("order_by")):
        assert folded.group_by(whole).agg(pl.col("fold").n_unique())["fold"].max() == 1
        assert train.join(test, on=whole).is_empty()


@pytest.mark.parametrize(("peer", "stratify"), [(KFold, None), (StratifiedKFold, "y")])
def test_unshuffled_folds_are_those_of_scikit_learn(peer, stratify):
    folded = ROWS.metrics.folds(shuffle=False, stratify=stratify)
    for fold, (_, test) in enumerate(peer(5).split(ROWS["x"], ROWS["y"])):
        assert folded.filter(fold=fold)["id"].to_list() == test.tolist()


@pytest.mark.parametrize(("group", "slack"), [(None, 1), ("customer", 10)])
def test_strata_are_shared_out(group, slack):
    folded = ROWS.metrics.folds(stratify="y", group=group)
    test = ROWS.metrics.split(0.2, stratify="y", group=group)[1]
    for label, count in ROWS["y"].value_counts().rows():
        sizes = [*np.bincount(folded.filter(y=label)["fold"]), len(test.filter(y=label))]
        assert sizes == pytest.approx([count / 5] * 6, abs=slack)


def test_blocks_follow_time():
    assert ROWS.metrics.folds(order_by="day").sort("day")["fold"].is_sorted()


@pytest.mark.parametrize("argument", ["group", "order_by"])
@pytest.mark.parametrize("sizes", [[97, 1, 1], [1, 97, 1], [1, 1, 97]])
def test_a_giant_group_leaves_no_part_empty(argument, sizes):
    df = pl.DataFrame({"g": np.repeat([0, 1, 2], sizes)})
    assert set(df.metrics.folds(3, **{argument: "g"})["fold"]) == {0, 1, 2}
    assert all(len(part) for part in df.metrics.split(0.01, **{argument: "g"}))


@pytest.mark.parametrize("host", HOSTS[:4])
@pytest.mark.parametrize("group", [None, "customer"])
def test_repeats_differ(host, group):
    first, second = call(host, ROWS, "folds", group=group, repeats=2).partition_by("repeat")
    assert first["id"].equals(second["id"])
    assert pl.DataFrame({"a": first["fold"], "b": second["fold"]}).n_unique() > 15


def test_test_sizes():
    assert [len(ROWS.head(100).metrics.split(size)[1]) for size in (0.07, 0.255, 9)] == [7, 26, 9]


def test_a_pandas_index_is_kept():
    df = pd.DataFrame({0: [1, 2, 3, 4]}, index=[*"aabc"])
    assert df.metrics.split(shuffle=False)[1].equals(df.tail(1))
    assert df.metrics.folds(2, repeats=2).index.to_list() == [*"aabc"] * 2


def test_a_lazy_split_of_rows_in_changing_order_is_refused():
    shuffled = ROWS.lazy().map_batches(lambda rows: rows[rng.permutation(len(rows))])
    train, test = shuffled.metrics.split()
    train.collect()
    with pytest.raises(fm.MetricsError, match="another order"):
        test.collect()


def changing(rows, change):
    """A query that gives other rows, or the same in another order, each time that it is read."""
    return rows.lazy().map_batches(change, projection_pushdown=False)


def shuffled(rows):
    return rows[rng.permutation(len(rows))]


def with_other_last_bits(rows):
    return rows.with_columns(pl.col("x") * (1 + rng.integers(-4, 5, len(rows)) * 2.0**-52))


@pytest.mark.parametrize("columns", [["id", "x"], ["x"]], ids=str)
def test_another_order_is_refused_although_floats_differ_in_their_last_bits(columns):
    query = changing(ROWS[columns], lambda rows: shuffled(with_other_last_bits(rows)))
    train, test = query.metrics.split()
    train.collect()
    with pytest.raises(fm.MetricsError, match="another order"):
        test.collect()


@pytest.mark.parametrize("nested", [pl.col("x"), pl.struct("x", "y"), pl.concat_list("x")], ids=str)
def test_last_bits_alone_are_no_other_order(nested):
    query = changing(ROWS, with_other_last_bits).select("id", nested)
    halves = [half.collect() for half in query.metrics.split()]
    assert pl.concat(halves)["id"].sort().equals(ROWS["id"])


@pytest.mark.parametrize("collect", [pl.collect_all, lambda halves: [h.collect() for h in halves]])
def test_the_halves_of_a_lazy_group_by_never_overlap(collect):
    events = pl.LazyFrame({"user": rng.integers(0, 2000, 200_000), "amount": rng.random(200_000)})
    users = events.group_by("user").agg(pl.col("amount").mean())
    assert sorted(pl.concat(collect(users.sort("user").metrics.split()))["user"]) == [*range(2000)]
    with contextlib.suppress(fm.MetricsError):
        assert sorted(pl.concat(collect(users.metrics.split()))["user"]) == [*range(2000)]


def test_the_halves_of_an_unseeded_sample_are_refused():
    train, test = changing(ROWS, lambda rows: shuffled(rows)[:500]).metrics.split()
    train.collect()
    for _ in range(2):
        with pytest.raises(fm.MetricsError, match="other rows this time"):
            test.collect()


def test_both_halves_can_be_collected_again_after_their_file_has_changed(tmp_path):
    ROWS.write_csv(path := tmp_path / "rows.csv")
    train, test = pl.scan_csv(path).metrics.split()
    pl.collect_all([train, test])
    ROWS.head(100).write_csv(path)
    with pytest.warns(fm.MetricsWarning, match="Collect the other half again"):
        trained_on = train.collect()
    assert sorted([*trained_on["id"], *test.collect()["id"]]) == [*range(100)]


def test_lazy_folds_that_change_between_two_readings_give_a_warning():
    folded = changing(ROWS, shuffled).metrics.folds()
    folded.filter(pl.col("fold") != 0).collect()
    with pytest.warns(fm.MetricsWarning, match="another order.*not those that it gave before"):
        folded.filter(pl.col("fold") == 0).collect()


def test_repeats_of_a_frame_that_forbids_duplicate_labels():
    strict = pd.DataFrame({"y": range(4)}).set_flags(allows_duplicate_labels=False)
    assert sorted(strict.metrics.folds(2)["fold"]) == [0, 0, 1, 1]
    with pytest.raises(fm.MetricsError, match="allows_duplicate_labels=True"):
        strict.metrics.folds(2, repeats=2)


def test_a_relation_is_refused():
    relation = pytest.importorskip("duckdb").from_arrow(ROWS.to_arrow())
    with pytest.raises(fm.MetricsError, match="hash of a key"):
        fm.on(relation).folds()


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("folds", {"k": 1}, "at least 2"),
        ("folds", {"group": "y"}, 'at least 5 distinct values in column "y"'),
        ("folds", {"stratify": "x"}, "Bin it"),
        ("folds", {"order_by": "day", "group": "y"}, "blocks in time"),
        ("folds", {"order_by": pl.col("day").replace(1, None)}, "missing"),
        ("folds", {"shuffle": False, "repeats": 2}, "the same"),
        ("folds", {"repeats": 10**9}, "each repeat is a copy"),
        ("split", {"test_size": 1.0}, "below 1"),
        ("split", {"test_size": 1003}, "to train on"),
    ],
)
def test_refusals(method, options, message):
    with pytest.raises(fm.MetricsError, match=message):
        getattr(ROWS.metrics, method)(**options)


def test_a_lazy_split_carries_python_objects_along():
    frame = pl.DataFrame({"id": range(8), "note": [object() for _ in range(8)]})
    for lazy, eager in zip(frame.lazy().metrics.split(), frame.metrics.split(), strict=True):
        assert lazy.collect().rows() == eager.rows()
