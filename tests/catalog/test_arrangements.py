"""Units, long form, windows and subtotals equal the plain loop or pivot, for every metric."""

import datetime as dt
import statistics
from unittest.mock import patch

import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._evaluation import regrouped
from tests.catalog.cases import PLAIN, despite_warnings
from tests.catalog.data import ROWS
from tests.support.agreement import assert_columns, assert_values
from tests.support.hosts import call

pytestmark = despite_warnings
each_metric = pytest.mark.parametrize("case", PLAIN, ids=str)
HOSTS = ["polars", "pandas", "lazy"]
START = dt.date(2026, 2, 25)
# Nothing happens on the fourth and the fifth day.
DAYS = [START + dt.timedelta(days) for days in (0, 1, 2, 5, 6)]
FRAME = ROWS.with_columns(
    half=pl.col("time").fill_null(0) % 2,
    day=pl.Series(DAYS).gather(ROWS["time"].fill_null(0) // 2 % len(DAYS)),
    sales=pl.col("time") % 7,
    # In each group one half follows the other, since scaled errors refuse interleaved ones.
    time=pl.col("time") + pl.col("time") % 2 * 40,
)


def scores(case, frame, host="polars", **shared):
    shared = case.per() | shared
    return call(host, frame, case.name, *case.arguments, **case.options, **shared)


def alone(case, frame):
    """The rows' number and their score, from the reference."""
    return len(case.complete(frame)), case.expected(frame)


def over_units(case, frame):
    """The score of each unit that has one, its rows, and the number of the other units."""
    units = [unit for unit in frame.partition_by("g") if case.complete(unit)]
    scored = [(value, unit) for unit in units if (value := case.expected(unit)) is not None]
    return scored, frame["g"].n_unique() - len(scored)


@each_metric
def test_per_averages_the_units_of_each_group_and_whole_ones_in_the_total(case):
    parts = [FRAME.filter(half=0), FRAME.filter(half=1), FRAME]
    found = [over_units(case, part) for part in parts]
    for host in HOSTS:
        assert_columns(
            scores(case, FRAME, host, per="g", by="half", total=True),
            n=[len(case.complete(part)) for part in parts],
            n_units=[len(scored) for scored, _ in found],
            n_unscored=[unscored for _, unscored in found],
            **{case.name: [statistics.fmean(value for value, _ in units) for units, _ in found]},
        )


@each_metric
def test_units_can_be_weighed_or_have_their_median_taken(case):
    scored, _ = over_units(case, FRAME)
    values = [value for value, _ in scored]
    weights = [sum(row["sales"] for row in case.complete(unit, "sales")) for _, unit in scored]
    assert_values(
        [
            scores(case, FRAME, per=fm.per("g", **o))
            for o in ({"weight": "sales"}, {"average": "median"})
        ],
        [statistics.fmean(values, weights), statistics.median(values)],
    )


@each_metric
def test_long_form_equals_wide_form(case):
    columns = list(case.second.values()) if isinstance(case.second, dict) else [case.second]
    other = FRAME.with_columns(pl.col(columns).reverse())
    wide = FRAME.hstack(other.select(pl.col(columns).name.suffix("_b")))
    second = f"{columns[0]}_b"
    if isinstance(case.second, dict):
        second = getattr(fm, case.maker)(
            {label: f"{name}_b" for label, name in case.second.items()}
        )
    long = pl.concat([other.with_columns(m=pl.lit("b")), FRAME.with_columns(m=pl.lit("a"))])
    for shared in ({"by": "g", "total": True}, {"by": "half", "per": "g"}):
        shared = case.per() | shared
        models = {"a": case.pair[1], "b": second}
        arguments = case.arguments_with(models)
        expected = call("polars", wide, case.name, *arguments, **case.options, **shared)
        for host in HOSTS:
            found = scores(case, long, host, model="m", **shared)
            assert found.columns == expected.columns
            assert_columns(found, **expected.to_dict())


@each_metric
@pytest.mark.parametrize("days", [1, 3])
def test_a_window_scores_as_its_rows_do_alone(case, days):
    frame = FRAME.with_columns(pl.col("time") + pl.col("half") * 100_000)
    starts = [START + dt.timedelta(day) for day in range(7)]
    expected = [
        alone(
            case, frame.filter(pl.col("day").is_between(s, s + dt.timedelta(days), "left"), half=h)
        )
        for h in (0, 1)
        for s in starts
    ]
    by = ["half", fm.window("day", "1d", f"{days}d")]
    tables = [scores(case, frame, host, by=by) for host in HOSTS]
    with patch.object(regrouped, "MOST_WRITTEN_ROWS", 1):
        tables.append(scores(case, frame, by=by))
    for table in tables:
        assert table["day"].cast(pl.Date).to_list() == starts * 2
        assert_columns(table, n=[n for n, _ in expected], **{case.name: [v for _, v in expected]})


@each_metric
def test_a_subtotal_is_the_total_of_its_groups(case):
    halves = [scores(case, FRAME.filter(half=half), by="g", total=True) for half in (0, 1)]
    everything = scores(case, FRAME, by=["half", "g"], total=True).tail(1).drop("half")
    expected = pl.concat([*halves, everything])
    for host in HOSTS:
        found = scores(case, FRAME, host, by=["half", "g"], total="rollup")
        assert_columns(found, **expected.to_dict())
        assert found.filter("is_total").select("half", "level").rows() == [
            (0, 1),
            (1, 1),
            (None, 0),
        ]
