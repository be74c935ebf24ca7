"""What must hold of every metric, whatever its formula."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from frame_metrics._catalog.resolve import resolve
from tests.catalog.cases import BATCHES, FAMILIES, OF_ROWS, PLAIN, Batch, despite_warnings, repeated
from tests.catalog.data import GROUPS, ROWS
from tests.support.agreement import assert_columns, assert_values
from tests.support.hosts import HOSTS

pytestmark = despite_warnings
each_batch = pytest.mark.parametrize("batch", BATCHES, ids=str)
each_metric = pytest.mark.parametrize("case", PLAIN, ids=str)
each_metric_of_rows = pytest.mark.parametrize("case", OF_ROWS, ids=str)
COUNTING = {name for family in FAMILIES.values() for name in family.counting}


def scores(case, frame, host="polars", **shared):
    return Batch([case]).scores(frame, host, **shared)


def values(case, frame, host="polars", **shared):
    return scores(case, frame, host, **shared)[case.name].to_list()


@cache
def by_group(batch, weight):
    return batch.scores(ROWS, by="g", weight=weight)


def some_weight(batch):
    is_whole = any(case.name == "adjusted_mutual_info" for case in batch)
    return batch[0].weight("times" if is_whole else "share")


def assert_same_scores(cases, found, expected, note=""):
    for case in cases:
        assert_values(found[case.name], expected[case.name], f"{case} {note}")


@each_batch
def test_a_group_scores_as_it_does_alone(batch):
    weight = some_weight(batch)
    alone = pl.concat(batch.scores(rows, weight=weight) for rows in GROUPS.values())
    assert_same_scores(batch, by_group(batch, weight), alone)


@each_metric_of_rows
def test_the_total_pools_the_rows(case):
    frame = ROWS.filter(pl.col("g").is_in(["a second", "gaps", "all missing"]))
    n, expected = len(case.complete(frame, "times")), case.expected(frame, "times")
    for host in HOSTS:
        table = scores(case, frame, host, by="g", total=True, weight="times")
        assert_columns(table, is_total=[False, False, False, True])
        assert table["n"][-1] == n, host
        if "order_by" not in case.options:  # Its groups stay series of their own.
            assert_values(table[case.name].tail(1), [expected], host)


@each_batch
def test_the_order_of_rows_does_not_matter(batch):
    shared = {"by": "g", "total": True, "weight": some_weight(batch)}
    assert_same_scores(batch, *(batch.scores(rows, **shared) for rows in (ROWS.reverse(), ROWS)))


@each_metric_of_rows
def test_whole_weights_equal_repeats_and_zero_weights_absent_rows(case):
    frame = ROWS.filter(pl.col("times").sum().over("g") > 0).drop_nulls("times")
    written_out = repeated(frame, "times")
    if "order_by" in case.options:
        # A row without weight keeps its place in time, as a missing one does.
        places = frame.filter(times=0).with_columns(y=pl.lit(None, pl.Float64))
        written_out = pl.concat([written_out, places])
    assert_values(
        values(case, frame, by="g", total=True, weight="times"),
        values(case, written_out, by="g", total=True),
    )


WITHOUT_UNIT = [
    Batch(case for case in batch if not COUNTING & {case.name, str(case)} and not case.scores_lists)
    for batch in BATCHES
]


@pytest.mark.parametrize("batch", [batch for batch in WITHOUT_UNIT if batch], ids=str)
def test_the_unit_of_the_weights_does_not_matter(batch):
    for unit in (0.1, 1e-9, 1e9 / 7):
        found = batch.scores(ROWS, by="g", weight=pl.col("times") * unit)
        assert_same_scores(batch, found, by_group(batch, "times"), unit)


@each_batch
def test_values_lie_in_the_declared_range(batch):
    for case, weight in product(batch, (None, some_weight(batch))):
        found = by_group(batch, weight)[case.name].drop_nulls()
        (chosen,) = resolve(fm.metric(case.name, **case.options), case.pair[1])
        assert found.is_between(*chosen.range).all(), case


@each_metric
def test_a_metric_without_an_answer_says_when(case):
    table = by_group(Batch([case]), None).filter(pl.col("n") > 0)
    assert not table[case.name].has_nulls() or case.definition.no_answer


@pytest.mark.parametrize("case", [c for c in PLAIN if c.definition.direction != "none"], ids=str)
def test_the_declared_direction_prefers_the_better_model(case):
    rows = GROUPS["a first"].with_columns(x1=pl.col("cluster") * 9 + pl.col("x2") / 9)
    rows = FAMILIES[case.family].telling_rows(case, rows)
    truth = "cluster" if case.family == "geometry" else case.first
    if case.name == "top_k_accuracy":
        good = rows.with_columns(**{c: pl.col(truth) == k for k, c in case.second.items()})
    elif case.name == "interval_width":
        # Shuffling moves no mean of widths, so the better model is the narrower one.
        wide = rows.with_columns(pl.col("highest") + 1)
        assert case.definition.direction == "minimize"
        assert values(case, rows) < values(case, wide)
        return
    elif case.family == "marks":
        # With no truth to be near to, the better model is the one with the higher marks.
        lower = rows.with_columns(pl.col(case.second) - 1)
        better, worse = (case.definition.as_loss(values(case, f)[0]) for f in (rows, lower))
        assert better < worse
        return
    elif case.name == "calibration_slope":
        # Certain answers that are wrong leave it no answer, so the worse model is reversed.
        sound = rows.with_columns(rows["score"].clip(0.1, 0.9))
        flipped = sound.with_columns(score=1 - pl.col("score"))
        better, worse = (case.definition.as_loss(values(case, f)[0]) for f in (sound, flipped))
        assert better < worse
        return
    elif case.name == "calibration_intercept":
        # Shuffling does not move it either, so the worse model is the one that understates risk.
        too_low = rows.with_columns(rows["score"] / 9)
        assert case.definition.direction == "zero"
        assert abs(values(case, rows)[0]) < abs(values(case, too_low)[0])
        return
    elif isinstance(case.second, dict):
        good = rows
    else:
        # All but three rows are right, since some ratios have no answer for a perfect model.
        is_wrong = pl.int_range(pl.len()).is_in([(rows["is_true"] == 0).arg_max(), 1, 2])
        wrong = pl.col(truth).reverse() if truth != "is_true" else 1 - pl.col(truth)
        good = rows.with_columns(pl.when(is_wrong).then(wrong).otherwise(truth).alias("good"))
        case = replace(case, second="good")
        good = (
            good.with_columns(good=truth)
            if case.family in ("regression", "forecasts", "geometry")
            else good
        )
    columns = case.second.values() if isinstance(case.second, dict) else [case.second]
    bad = good.with_columns(pl.col(*columns).gather(np.random.default_rng(0).permutation(30)))
    # Shuffling moves no sum of predictions.
    bad = bad.with_columns(pl.col("good") + 1) if case.name == "me" else bad
    bad = bad.with_columns(pl.col("good") / 4) if case.name == "observed_expected" else bad
    better, worse = (case.definition.as_loss(values(case, f)[0]) for f in (good, bad))
    assert better < worse


@pytest.mark.parametrize("case", [c for c in PLAIN if not c.reads_gaps], ids=str)
def test_missing_rows_can_be_refused(case):
    whole = GROUPS["a first"]
    assert_frame_equal(scores(case, whole, missing="raise"), scores(case, whole))
    for column in (*case.columns, "times"):
        holed = whole.with_columns(whole[column].clone().scatter(3, None))
        options = {"missing": "raise", "weight": "times"}
        for host in ("polars", "lazy"):
            with pytest.raises(fm.MetricsError, match=f'"{column}" has missing values'):
                scores(case, holed, host, **options)


@each_metric
def test_each_model_keeps_all_its_rows(case):
    if isinstance(case.second, dict):
        models = {"one": case.pair[1], "other": case.pair[1]}
        frames = ROWS, ROWS
    else:
        holed = pl.when(pl.col("time") % 3 > 0).then(case.second)
        models = {"one": case.second, "other": holed}
        frames = ROWS, ROWS.with_columns(holed.alias(case.second))
    options = case.options | case.per("g")
    table = getattr(ROWS.metrics, case.name)(*case.arguments_with(models), by="g", **options)
    assert_columns(table, model=["one", "other"] * len(GROUPS))
    for model, frame in zip(models, frames, strict=True):
        alone = scores(case, frame, by="g").select("n", "n_missing", case.name)
        assert_columns(table.filter(model=model), **alone.to_dict())


@each_metric
def test_a_frame_without_rows(case):
    for host in HOSTS:
        assert_columns(
            scores(case, ROWS.clear(), host), n=[0], **{case.name: [case.expected(ROWS.clear())]}
        )
        assert scores(case, ROWS.clear(), host, by="g").is_empty()
