"""What `changes` finds of faults that were planted, and that a filter gives its scores."""

from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit
from sklearn.metrics import f1_score, mean_absolute_error, roc_auc_score

import frame_metrics as fm
from tests.display.gallery import marks, shapes_of, texts
from tests.display.stored_results import Read
from tests.support.hosts import call

MONDAY, ROWS = date(2025, 1, 6), 6000
WEEK, NUMBER = pl.col("number") // 7, pl.col("number")


def monday(week):
    return MONDAY + timedelta(weeks=week)


def sunday(week):
    return monday(week) + timedelta(6)


def year(spread=1, days=364, seed=0):
    """`p` has errors of this spread, and `steady` has the same errors throughout."""
    rng = np.random.default_rng(seed)
    number, y, error = rng.integers(0, days, ROWS), *rng.normal(size=(2, ROWS))
    frame = pl.DataFrame(
        {
            "day": np.datetime64(MONDAY) + number,
            "number": number,
            "y": y,
            "steady": y + error,
            "shop": rng.choice([*"ab"], ROWS),
            "user": rng.zipf(1.5, ROWS) % 200,
            "w": rng.integers(0, 4, ROWS),
        }
    )
    return frame.with_columns(p=pl.col("y") + pl.lit(error) * spread)


def during(condition, factor):
    return pl.when(condition).then(factor).otherwise(1)


def spans(table):
    return table.sort("start", "kind").select("kind", "start", "end").rows()


def found_in(frame, metric="mae", time="day", **options):
    return frame.metrics.changes("y", "p", [metric], time, **options)


def mae(rows, **options):
    return mean_absolute_error(rows["y"], rows["p"], **options)


BROKEN = year(during(WEEK.is_between(20, 23), 9))
SHAPES = {
    "step": (lambda f: during(WEEK >= 30, f), ("step", monday(30), sunday(51))),
    "recovery": (lambda f: during(WEEK < 30, f), ("step", monday(30), sunday(51))),
    "month": (lambda f: during(WEEK.is_between(8, 11), f), ("stretch", monday(8), sunday(11))),
    "week": (lambda f: during(WEEK == 40, f), ("stretch", monday(40), sunday(40))),
    "first weeks": (lambda f: during(WEEK < 2, f), ("stretch", monday(0), sunday(1))),
    "last week": (lambda f: during(WEEK == 51, f), ("step", monday(51), sunday(51))),
    "line": (lambda f: 1 + (f - 1) * NUMBER / 364, ("trend", monday(0), sunday(51))),
    "growth": (lambda f: f ** (NUMBER / 364), ("trend", monday(0), sunday(51))),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_one_change_is_one_row_and_a_larger_one_is_surer(shape):
    spread, expected = SHAPES[shape]
    tables = [found_in(year(spread(factor))) for factor in (2.0, 100.0)]
    assert [spans(table) for table in tables] == [[expected]] * 2
    p_values = [table["p_value"].item() for table in tables]
    assert p_values == sorted(p_values, reverse=True)


def test_a_change_in_the_middle_of_a_week_is_one_row():
    ((kind, start, _),) = spans(found_in(year(during(NUMBER >= 7 * 30 + 4, 100))))
    assert kind == "step"
    assert start in (monday(30), monday(31))


def test_a_trend_may_start_late():
    ((kind, start, _),) = spans(found_in(year(1 + (NUMBER - 7 * 26).clip(0) / 20)))
    assert kind == "trend"
    assert monday(24) <= start <= monday(28)


def test_a_trend_hides_no_stretch():
    found = found_in(year((1 + NUMBER / 20) * during(WEEK.is_between(30, 33), 2)))
    assert spans(found) == [("trend", monday(0), sunday(51)), ("stretch", monday(30), sunday(33))]


def test_large_changes_do_not_hide_each_other():
    found = found_in(year(during(WEEK.is_in([5, 25, 45]), 50)))
    assert spans(found) == [("stretch", monday(week), sunday(week)) for week in (5, 25, 45)]


def test_one_wild_row_is_no_change_but_a_week_of_large_errors_is():
    wild = year(during(pl.int_range(pl.len()) == 0, 110))
    assert found_in(wild, "mse").is_empty()
    assert found_in(wild, "mse", ci=fm.Bootstrap(cluster=WEEK)).is_empty()
    assert found_in(year(during(WEEK == 9, 10)), "mse").height == 1


def test_a_hard_weekend_is_no_change_and_hides_none():
    weekends = during(NUMBER % 7 > 4, 3)
    assert found_in(year(weekends, days=28)).is_empty()
    found = found_in(year(weekends * during(NUMBER == 16, 2), days=28))
    assert spans(found) == [("stretch", *[MONDAY + timedelta(16)] * 2)]
    assert found_in(year(weekends).filter(NUMBER >= 5)).is_empty()


def test_with_two_weeks_the_broken_day_is_named_and_not_its_sound_twin():
    found = found_in(year(during(NUMBER == 9, 3), days=14))
    assert spans(found) == [("stretch", *[MONDAY + timedelta(9)] * 2)]


def test_a_harder_day_is_no_change_in_hourly_scores_but_a_broken_hour_is():
    hours = pl.datetime(2025, 1, 6) + pl.duration(hours=NUMBER)
    harder = during(NUMBER >= 24, 1.4)
    assert found_in(year(harder, days=48), time=hours).is_empty()
    found = found_in(year(harder * during(NUMBER == 30, 5), days=48), time=hours)
    assert found.select("kind", "start").rows() == [("stretch", datetime(2025, 1, 7, 6))]


def test_two_periods_show_only_a_gross_change():
    halves = (NUMBER >= 182).cast(pl.Int64)
    assert found_in(year(1 + 0.3 * halves), time=halves).is_empty()
    assert spans(found_in(year(1 + 30 * halves), time=halves)) == [("step", 1, 1)]
    assert found_in(pl.DataFrame({"day": [1, 2], "y": 0, "p": [1, 1000]})).is_empty()


@pytest.mark.parametrize("error", [0, 0.1])
def test_scores_that_differ_by_rounding_alone(error):
    frame = year().with_columns(y=pl.col("number") * 1.1).with_columns(p=pl.col("y") + error)
    assert frame.metrics.changes("y", "p", ["mae", "me", "rmse"], "day").is_empty()


def test_a_flawless_model_that_breaks():
    found = found_in(year((WEEK >= 40).cast(pl.Float64)))
    assert spans(found) == [("step", monday(40), sunday(51))]
    assert found["rest"].item() == 0


def test_a_collapse_shows_in_a_few_rows_that_are_mostly_right():
    row = pl.int_range(pl.len())
    frame = year().head(240).with_columns(day=row // 12, y=pl.col("y") > 0)
    frame = frame.with_columns(p=pl.col("y") ^ (row >= 144) ^ (row % 23 == 0))
    assert spans(found_in(frame, "precision")) == [("step", 12, 19)]


def test_a_bias_is_found_before_the_errors_grow():
    frame = year().with_columns(pl.col("p") + 0.3 * (WEEK >= 26))
    found = frame.metrics.changes("y", "p", ["mae", "me"], "day")
    assert found.select("metric", "kind").rows() == [("me", "step")]


def risks(shift=0, blur=0):
    rng, frame = np.random.default_rng(1), year()
    logit, late = rng.normal(-1, 2, ROWS), (frame["number"] >= 182).to_numpy()
    seen = np.where(late & blur, rng.permutation(logit), logit)
    return frame.with_columns(y=rng.random(ROWS) < expit(logit + shift * late), p=expit(seen))


@pytest.mark.parametrize(
    ("metric", "fault", "options", "reference"),
    [
        ("roc_auc", {"blur": True}, {}, roc_auc_score),
        ("f1", {"blur": True}, {"threshold": 0.4}, lambda y, p: f1_score(y, p >= 0.4)),
        ("observed_expected", {"shift": 2}, {}, lambda y, p: y.sum() / p.sum()),
    ],
)
def test_the_scores_of_a_classifier(metric, fault, options, reference):
    frame = risks(**fault)
    change = found_in(frame, metric, **options).row(
        by_predicate=pl.col("kind") == "step", named=True
    )
    assert abs(change["start"] - monday(26)) <= timedelta(7)
    inside = pl.col("day") >= change["start"]
    for name, rows in {"value": frame.filter(inside), "rest": frame.filter(~inside)}.items():
        assert change[name] == pytest.approx(reference(rows["y"], rows["p"]))


def mean_over_users(rows):
    return np.mean([mae(user) for user in rows.partition_by("user")])


@pytest.mark.parametrize(
    ("host", "options", "reference"),
    [
        ("polars", {"weight": "w"}, lambda rows: mae(rows, sample_weight=rows["w"])),
        ("pandas", {"per": "user"}, mean_over_users),
        ("lazy", {"ci": fm.Bootstrap(cluster="user")}, mae),
    ],
    ids=["weight", "per", "cluster"],
)
def test_a_filter_gives_the_scores_of_each_group(host, options, reference):
    spread = during(WEEK.is_between(20, 29) & (pl.col("shop") == "a"), 9) * during(WEEK >= 40, 30)
    row = pl.int_range(pl.len())
    frame = year(spread).with_columns(
        pl.when(row % 50 > 0).then("day"), pl.when(row % 37 > 0).then("p"), pl.col("user") % 20
    )
    found = call(host, frame, "changes", "y", "p", ["mae"], "day", by="shop", **options)
    assert sorted(found.select("shop", "kind").rows()) == [
        ("a", "step"),
        ("a", "stretch"),
        ("b", "step"),
    ]
    assert found["p_value"].is_sorted()
    for change in found.iter_rows(named=True):
        rows = frame.filter(shop=change["shop"]).drop_nulls()
        inside = pl.col("day").is_between(change["start"], change["end"])
        assert change["value"] == pytest.approx(reference(rows.filter(inside)))
        assert change["rest"] == pytest.approx(reference(rows.filter(~inside)))


def test_a_trend_has_the_scores_of_the_last_and_the_first_fifth():
    frame = year(1 + NUMBER / 100, days=350)
    expected = mae(frame.filter(WEEK >= 40)), mae(frame.filter(WEEK < 10))
    assert found_in(frame).select("value", "rest").row(0) == pytest.approx(expected)


def test_one_cluster_that_goes_wrong_is_no_change():
    frame = year(during((WEEK == 9) & (pl.col("user") == 1), 20))
    assert found_in(frame).height == 1
    assert found_in(frame, ci=fm.Bootstrap(cluster="user")).is_empty()


def test_the_p_value_allows_for_every_series_and_the_level_decides():
    frame = year(during(WEEK >= 26, 1.3))
    alone = found_in(frame)["p_value"].item()
    both = frame.metrics.changes("y", ["steady", "p"], ["mae"], "day")
    assert both.select("model", "p_value").rows() == [("p", pytest.approx(2 * alone))]
    assert found_in(frame, ci=1 - 1.01 * alone).height == 1
    assert found_in(frame, ci=1 - 0.99 * alone).is_empty()


FIRST, LAST = monday(20), sunday(23)
CLOCK = pl.col("day").cast(pl.Datetime("ms")) + pl.duration(hours=pl.col("w") * 7, time_unit="ms")
TIMES = {
    "datetime": (CLOCK, datetime(2025, 5, 26), datetime(2025, 6, 22, 23, 59, 59, 999_000)),
    "text": (pl.col("day").cast(pl.String), FIRST, LAST),
    "spelled": (pl.col("day").dt.strftime("%Y%m%d").cast(pl.Int32), 20250526, 20250622),
    "weeks": (WEEK, 20, 23),
    "fractions": (WEEK / 8, 2.5, 2.875),
    "names": (WEEK.cast(pl.String).cast(pl.Enum([*map(str, range(52))])), "20", "23"),
    "counts": (WEEK * 100 + pl.col("w"), 2000, 2399),
}


@pytest.mark.parametrize("host", ["pandas", "lazy"])
@pytest.mark.parametrize("kind", TIMES)
def test_start_and_end_have_the_type_of_the_time(kind, host):
    time, start, end = TIMES[kind]
    found = call(host, BROKEN.with_columns(t=time), "changes", "y", "p", ["mae"], "t")
    assert spans(found) == [("stretch", start, end)]


def test_periods_follow_the_local_clock():
    frame = BROKEN.with_columns(day=CLOCK.dt.replace_time_zone("America/New_York"))
    found = found_in(frame)
    assert found.schema["start"] == found.schema["end"] == frame.schema["day"]
    local = found.with_columns(pl.col("start", "end").dt.replace_time_zone(None))
    assert spans(local) == [("stretch", *TIMES["datetime"][1:])]


def test_every_sets_the_periods():
    frame = year(during(pl.col("day").dt.month() == 3, 9))
    march = [("stretch", date(2025, 3, 1), date(2025, 3, 31))]
    assert spans(found_in(frame, every="1mo")) == march
    months = pl.col("day").dt.strftime("%Y%m").cast(pl.Int64)
    assert spans(found_in(frame, time=months, every="1i")) == [("stretch", 202503, 202503)]


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
@pytest.mark.parametrize("rows", [NUMBER < 0, NUMBER == 3, NUMBER >= 0], ids=["none", "day", "all"])
def test_nothing_to_find_gives_an_empty_table(rows, host):
    found = call(host, year().filter(rows), "changes", "y", ["p"], ["mae"], "day", by="shop")
    assert found.is_empty()
    assert " ".join(found.columns) == "shop model metric kind start end value rest p_value"


def test_the_time_may_be_a_key_of_a_unit():
    found = found_in(BROKEN, per="day")
    assert spans(found) == [("stretch", FIRST, LAST)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "fp"}, "fp is a count"),
        ({"by": fm.window("day", "1w")}, "by= takes no fm.window"),
        ({"time": "shop"}, '"shop"'),
        ({"time": "y"}, "cannot be put into periods"),
        ({"every": "soon"}, "every must be"),
        ({"time": pl.int_range(pl.len()), "every": "2i"}, "can search 750 periods"),
        ({"ci": None}, "level"),
        ({"ci": fm.Bootstrap(order_by="dya")}, '"dya"'),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fm.MetricsError, match=message):
        found_in(BROKEN, **options)


@cache
def flights():
    return pl.read_parquet(Path(__file__).parents[3] / "notebooks/data/flights.parquet")


def test_the_flights_show_a_broken_month_and_nothing_else():
    models = {
        "sound": "delay_boosting",
        "broken": pl.col("delay_boosting") + 1200 * (pl.col("month") == 7),
    }
    found = flights().metrics.changes("arr_delay", models, ["mae", "rmse", "me"], "date")
    assert (
        found.select("model", "kind", "start").rows()
        == [("broken", "stretch", date(2013, 7, 1))] * 3
    )
    assert found["end"].is_between(date(2013, 7, 28), date(2013, 8, 4)).all()


def test_the_chart_marks_each_change_on_the_scores():
    frame = year((1 + NUMBER / 20) * during(WEEK.is_between(30, 33), 3))
    chart = frame.metrics.plot.changes("y", ["steady", "p"], ["mae"], "day")
    drawn = marks(chart)
    weekly = [mae(frame.filter(week == WEEK)) for week in range(52)]
    assert drawn.filter(model="p")["value"].to_list() == pytest.approx(weekly)
    changes = drawn.drop_nulls("kind").select("model", "kind", "start", value="change_value")
    expected = frame.metrics.changes("y", ["steady", "p"], ["mae"], "day").sort("start")
    assert_frame_equal(changes, expected.cast({"start": pl.String}).select(changes.columns))
    assert (len(shapes_of(chart, "rect")), len(shapes_of(chart, "rule"))) == (1, 2)


def test_a_stored_table_is_drawn_and_styled(tmp_path):
    table = found_in(BROKEN.with_columns(day=CLOCK))
    assert Read(table).column("end") == ["2025-06-22"]
    found_in(BROKEN).write_csv(tmp_path / "changes.csv")
    for stored in (table.to_pandas(), pl.read_csv(tmp_path / "changes.csv")):
        assert "stretch from 2025-05-26 to 2025-06-22" in texts(fm.plot(stored))
    assert "No change stands out from the usual swing" in texts(fm.plot(table.clear()))


def test_a_bias_near_zero_does_not_lengthen_the_other():
    df = year().with_columns(p=pl.col("y") + (pl.col("p") - pl.col("y")) / 100 - 3 * (WEEK >= 26))
    assert Read(df.metrics.changes("y", "p", ["me"], "day")).column("value") == ["3.00"]
