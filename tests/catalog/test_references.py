"""Every metric agrees with its reference, group by group, on every way in."""

from functools import cache
from itertools import product

import polars as pl
import pytest

import frame_metrics as fm
from tests.catalog.cases import BATCHES, CASES, METRICS, PLAIN, despite_warnings
from tests.catalog.data import GROUPS, ROWS
from tests.support.agreement import assert_columns, assert_values
from tests.support.hosts import HOSTS, call

pytestmark = despite_warnings
WEIGHTS = (None, "times")
each_case = pytest.mark.parametrize("case", CASES, ids=str)
each_metric = pytest.mark.parametrize("case", PLAIN, ids=str)


@cache
def by_group(case, weight):
    return [case.expected(rows, case.weight(weight)) for rows in GROUPS.values()]


def expression(case, weight=None):
    return getattr(fm, case.name)(*case.arguments, weight=case.weight(weight), **case.options)


def test_every_option_is_varied():
    tested_apart = {"train", "series", "cutoff", "sample", "seed"}
    for definition in METRICS:
        varied = {name for case in CASES if case.definition is definition for name in case.options}
        # These take tags, or leave rows out by either column, and their families' tests have them.
        tested_elsewhere = {"noise"} if definition.family.name == "clusters" else set()
        tested_elsewhere |= {"labels"} if definition.name == "hamming_loss" else set()
        assert varied == set(definition.options) - tested_apart - tested_elsewhere, definition.name


@cache
def counts(case, weight):
    n = [len(case.complete(rows, weight)) for rows in GROUPS.values()]
    n_missing = [rows.height - count for rows, count in zip(GROUPS.values(), n, strict=True)]
    if "noise" in case.options:
        scored = (rows.filter(pl.col("cluster") != -1) for rows in GROUPS.values())
        n = [len(case.complete(rows, weight)) for rows in scored]
    return {"n": n, "n_missing": n_missing}


def assert_is_right(table, cases, host, weight):
    units = ["n_units", "n_unscored"] if cases[0].scores_lists else []
    assert table.columns == ["g", "n", "n_missing", *units, *(case.name for case in cases)]
    assert table.dtypes[1:3] == [pl.Int64, pl.Int64]
    assert_columns(table, g=GROUPS, **counts(cases[0], weight))
    for case in cases:
        is_count = case.name in ("tp", "fp", "fn", "tn") and not weight
        assert table[case.name].dtype == (pl.Int64 if is_count else pl.Float64)
        assert_values(table[case.name], by_group(case, weight), f"{case} on {host}, {weight=}")


@pytest.mark.parametrize("batch", BATCHES, ids=str)
def test_hosts(batch):
    """Each case through its own method, and a batch of several as one call on the other hosts."""
    for host, weight in product(HOSTS, dict.fromkeys(map(batch[0].weight, WEIGHTS))):
        shared = {"by": "g", "weight": weight, **batch[0].per("g")}
        if host != "polars" and len(batch) > 1:
            assert_is_right(batch.scores(ROWS, host, **shared), batch, host, weight)
            continue
        for case in batch:
            table = call(host, ROWS, case.name, *case.arguments, **shared, **case.options)
            assert_is_right(table, [case], host, weight)


@each_case
def test_expressions_in_agg(case):
    scores = [expression(case, weight).alias(str(weight)) for weight in WEIGHTS]
    query = ROWS.lazy().group_by("g").agg(scores).sort("g", nulls_last=True)
    for engine in ("in-memory", "streaming"):
        table = query.collect(engine=engine)
        assert table.schema == query.collect_schema()
        assert_columns(table, **{str(weight): by_group(case, weight) for weight in WEIGHTS})


@each_metric
def test_expressions_in_select_and_over(case):
    expected = dict(zip(GROUPS, by_group(case, "times"), strict=True))
    score = expression(case, "times")
    assert_values(ROWS.select(score.over("g"))[case.name], map(expected.get, ROWS["g"]))
    assert_values([rows.select(score).item() for rows in GROUPS.values()], expected.values())
    assert_values(ROWS.clear().select(score)[case.name], [case.expected(ROWS.clear())])


@each_metric
def test_the_namespace_of_expressions_and_fm_on(case):
    first, *others = case.arguments
    rows, expected = GROUPS["a first"], by_group(case, None)[0]
    score = getattr(pl.col(first).metrics, case.name)(*others, **case.options)
    assert_values(rows.select(score)[case.name], [expected])
    for frame in (rows, rows.to_pandas()):
        value = getattr(fm.on(frame), case.name)(first, *others, **case.options, **case.per())
        assert isinstance(value, float)
        assert_values([value], [expected])


@pytest.mark.parametrize("definition", [d for d in METRICS if d.aliases], ids=lambda d: d.name)
def test_an_alias_names_the_column(definition):
    (case,) = (case for case in PLAIN if case.definition is definition)
    table = ROWS.metrics.evaluate(*case.arguments, definition.aliases, by="g")
    assert_columns(table, **dict.fromkeys(definition.aliases, by_group(case, None)))
