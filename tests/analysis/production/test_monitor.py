import datetime as dt
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from tests.support.hosts import call

# A Monday.
START = dt.date(2026, 1, 5)
DAILY, SINCE = fm.window("date", "1d"), START + dt.timedelta(63)
row, day = pl.int_range(pl.len()), pl.col("day")


def days(count=120, rows=200, seed=0):
    rng, number = np.random.default_rng(seed), np.repeat(np.arange(count), rows)
    errors = rng.normal(size=len(number)) * rng.lognormal(0, 0.05, count)[number]
    date = np.datetime64(START) + number
    return pl.DataFrame({"day": number, "date": date, "y": errors, "p": 0.0})


def scaled(frame, where, factor):
    return frame.with_columns(y=pl.col("y") * pl.when(where).then(factor).otherwise(1))


STEADY = days()
BROKEN = scaled(STEADY, day >= 110, 2).filter(day != 100)


def watch(frame, metrics=("mae",), window=DAILY, since=SINCE, **options):
    return fm.on(frame).monitor("y", "p", list(metrics), window, since=since, **options)


def alerted(table):
    """The alerts by the number of their day."""
    rows = table.drop_nulls("alert").select("date", "alert").rows()
    return {(date - START).days: alert for date, alert in rows}


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
def test_it_is_quiet_until_the_model_breaks(host):
    found = call(host, BROKEN, "monitor", "y", "p", ["mae"], DAILY, since=SINCE)
    assert found.columns == [
        *("date", "metric", "n", "n_missing", "value", "usual_low", "usual_high", "alert")
    ]
    assert found["alert"].to_list() == [None] * 37 + ["no data"] + [None] * 9 + ["worse"] * 10
    later = BROKEN.filter(day >= 63).group_by("day").agg(pl.col("y").abs().mean()).sort("day")
    assert found["value"].drop_nulls().to_list() == pytest.approx(later["y"].to_list())


def test_the_limits_are_close_to_students_for_independent_days():
    found = watch(STEADY, ["me"], false_alarms=0.1, horizon=20)
    past = STEADY.filter(day < 63).group_by("day").agg(pl.mean("y"))["y"]
    tail = (1 - 0.9 ** (1 / 20)) / 2
    reach = stats.t.isf(tail, 62) * past.std() * np.sqrt(1 + 1 / 63)
    low, high = found.select(pl.median("usual_low", "usual_high")).row(0)
    assert (low + high) / 2 == pytest.approx(past.mean(), abs=0.05 * reach)
    assert reach <= (high - low) / 2 < 1.25 * reach


@pytest.mark.parametrize("window", [DAILY, fm.window("date", "1d", "3d", label="right")], ids=str)
def test_later_rows_never_revise_a_window(window):
    frame = BROKEN.with_columns(shop=row % 2).sample(fraction=0.7, shuffle=True, seed=0)
    # A shop that opens later is no further test, and takes nothing from the others' limits.
    opened = frame.filter(day > 105).with_columns(shop=pl.lit(2, pl.Int64))
    metrics = ["mae", "median_ae"]
    early = watch(frame.filter(day < 90), metrics, window, by="shop")
    with pytest.warns(fm.MetricsWarning, match="does not watch 2 of 6 series, such as 2"):
        late = watch(pl.concat([opened, frame]), metrics, window, by="shop")
    assert_frame_equal(late.join(early, ["shop", "date", "metric"], "semi"), early)
    assert late.filter(shop=2).select("usual_high", "alert").unique().rows() == [(None, None)]


def test_alerts_follow_the_metrics_direction():
    frame = scaled(scaled(STEADY, day == 70, 2), day == 80, 0.4)
    frame = frame.with_columns(y=pl.col("y") + row % 7, p=row % 7)
    for metric in ("mae", "r2"):
        assert alerted(watch(frame, [metric])) == {70: "worse", 80: "better"}
    shift = pl.col("day").replace_strict({70: 2, 80: 0, 90: -2}, default=1)
    biased = STEADY.with_columns(p=shift)
    assert alerted(watch(biased, ["me"])) == {70: "worse", 80: "better", 90: "worse"}


def test_predictions_are_watched_before_their_labels_arrive():
    frame = STEADY.with_columns(
        p=5 + pl.col("y") + 2 * (day == 115) - 2 * (day == 117), y=pl.when(day < 112).then("y")
    )
    found = watch(frame, ["mae", "mean_pred"])
    assert alerted(found.filter(metric="mae")) == dict.fromkeys(range(112, 120), "no data")
    assert alerted(found.filter(metric="mean_pred")) == {115: "worse", 117: "worse"}
    marks = frame.metrics.monitor(None, "p", ["mean_score"], DAILY, since=SINCE)
    assert alerted(marks) == {115: "better", 117: "worse"}


@pytest.mark.parametrize("metric", ["mean_score", "selection_rate"])
def test_a_dead_model_is_seen_though_its_risks_swing_widely(metric):
    level = np.random.default_rng(3).lognormal(-2, 0.35, 120)[STEADY["day"]]
    frame = days(rows=200).with_columns(p=(pl.col("y").abs() * level * (day < 118)).clip(0, 1))
    options = {"threshold": 0.02} if metric == "selection_rate" else {}
    found = frame.metrics.monitor(None, "p", [metric], DAILY, since=SINCE, **options)
    assert alerted(found) == {118: "worse", 119: "worse"}
    assert 0 < found["usual_low"].min() < found["usual_high"].max() <= 1


def test_a_model_that_starts_to_skip_rows_is_named():
    frame = STEADY.with_columns(p=pl.when((day < 117) | (row % 4 == 0)).then("p"))
    with pytest.warns(fm.MetricsWarning, match='leaves out 150 of 200 rows.*"p".* 3 lack far more'):
        watch(frame)


def test_a_small_window_gets_a_wider_band():
    frame = STEADY.filter((day != 70) | (row % 200 < 8))
    found = watch(frame).with_columns(width=pl.col("usual_high") - pl.col("usual_low"))
    assert found["width"][7] > 3 * found["width"].median()


def test_each_weekday_has_its_level():
    weekends = scaled(STEADY, day % 7 >= 5, 2)
    assert alerted(watch(scaled(weekends, day == 72, 2))) == {72: "worse"}


def test_an_unfinished_week_is_not_held_to_whole_ones():
    hard_mondays = scaled(days(rows=2000), day % 7 == 0, 1.6)
    weekly = fm.window("date", "1w")
    assert alerted(watch(hard_mondays, window=weekly)) == {}
    assert alerted(watch(scaled(hard_mondays, day >= 112, 2), window=weekly))[112] == "worse"


def test_an_unfinished_day_is_not_held_to_whole_ones():
    hour = row % 2400 // 100
    frame = days(rows=2400).with_columns(
        date=pl.col("date").cast(pl.Datetime) + pl.duration(hours=hour)
    )
    frame = scaled(frame, hour < 3, 2).filter((day < 119) | (hour < 3))
    assert watch(frame)["alert"].count() == 0


def test_a_few_mistakes_after_a_perfect_history_are_no_alert():
    wrong = pl.col("day").replace_strict({70: 2, 80: 30}, default=0)
    frame = STEADY.with_columns(y=row % 2 == 0).with_columns(p=pl.col("y") ^ (row % 200 < wrong))
    assert alerted(watch(frame, ["accuracy"])) == {80: "worse"}


def test_one_wild_row_is_no_alert_and_does_not_blind_the_history():
    frame = scaled(scaled(STEADY, row.is_in([30 * 200, 70 * 200]), 1e4), day == 80, 2)
    assert alerted(watch(frame)) == {80: "worse"}


def test_an_infinite_score_is_worse_unless_the_history_had_one():
    frame = STEADY.with_columns(p=pl.when(row == 70 * 200).then(np.inf).otherwise(0))
    assert alerted(watch(frame)) == {70: "worse"}
    assert (
        alerted(
            watch(
                frame.with_columns(
                    y=pl.col("y"), p=pl.col("p") + pl.col("p").shift(-4000, fill_value=0)
                )
            )
        )
        == {}
    )


def test_usual_gaps_are_no_alert():
    weekdays = STEADY.filter(day % 7 < 5, day != 72)
    assert alerted(watch(weekdays)) == {72: "no data"}
    sparse = STEADY.filter(day % 10 != 3, ~day.is_between(96, 98))
    assert alerted(watch(sparse)) == {97: "no data", 98: "no data"}
    after_an_outage = STEADY.filter(~day.is_between(20, 25), day != 72)
    assert alerted(watch(after_an_outage)) == {72: "no data"}


def test_more_series_or_a_longer_horizon_widen_the_band():
    high = watch(STEADY)["usual_high"]
    twice = watch(STEADY, ["mae", "rmse"]).filter(metric="mae")["usual_high"]
    assert (twice > high).all()
    assert twice.to_list() == pytest.approx(watch(STEADY, horizon=200)["usual_high"].to_list())


def test_clusters_count_as_one():
    users = days(rows=20).with_columns(user=row)
    frame = pl.concat([users.filter((day != 70) | (row % 20 < 2))] * 30)
    plain, clustered = (watch(frame, ci=ci) for ci in (None, fm.Bootstrap(cluster="user")))
    assert clustered["usual_high"][7] > 2 * plain["usual_high"][7]


def test_units_models_and_weights():
    frame = BROKEN.with_columns(
        user=row % 200 // 4, w=row % 3 + 1, q=pl.col("y") * (day >= 110) / 2
    )
    options = {"since": SINCE, "per": "user", "weight": "w"}
    found = frame.metrics.monitor("y", ["p", "q"], ["rmse"], DAILY, **options)
    scores = frame.filter(day >= 63).metrics.rmse("y", ["p", "q"], by=DAILY, per="user", weight="w")
    assert found["value"].to_list() == pytest.approx(scores["rmse"].to_list())
    assert found.filter(alert="worse").select("model", pl.len()).unique().rows() == [("p", 10)]
    long = frame.unpivot(["p", "q"], index=["date", "y", "user", "w"], variable_name="name")
    assert_frame_equal(
        long.metrics.monitor("y", "value", ["rmse"], DAILY, model="name", **options), found
    )


@pytest.mark.parametrize(
    "since",
    [str(SINCE), dt.datetime(2026, 3, 9), pd.Timestamp(SINCE), np.datetime64(SINCE), 20260309],
    ids=repr,
)
@pytest.mark.parametrize(
    "time",
    [
        pl.col("date").cast(pl.String),
        pl.col("date").dt.strftime("%Y%m%d").cast(pl.Int64),
        pl.col("date").cast(pl.Datetime("ns")).dt.replace_time_zone("Asia/Tokyo"),
    ],
    ids=["text", "numbers", "zoned"],
)
def test_any_spelling_of_the_times(time, since):
    found = watch(BROKEN.with_columns(time), since=since)
    assert_frame_equal(found.drop("date"), watch(BROKEN).drop("date"))


def test_a_window_that_holds_since_is_judged_and_is_no_history():
    weekly, wednesday = fm.window("date", "1w"), SINCE + dt.timedelta(2)
    assert_frame_equal(watch(STEADY, window=weekly, since=wednesday), watch(STEADY, window=weekly))


def test_since_with_a_zone_is_a_moment():
    hours = dt.datetime(2026, 1, 5) + pl.duration(hours=day)
    frame = STEADY.with_columns(date=hours.dt.replace_time_zone("Europe/Paris"))
    for since in (dt.datetime(2026, 1, 8, 1), dt.datetime(2026, 1, 8, tzinfo=ZoneInfo("UTC"))):
        assert watch(frame, window=fm.window("date", "1h"), since=since).height == 120 - 73


def test_rows_without_a_time_are_left_out():
    untimed = STEADY.head(50).with_columns(date=pl.lit(None, pl.Date))
    assert_frame_equal(watch(pl.concat([STEADY, untimed])), watch(STEADY))


def test_a_feed_that_ends_before_since_is_named():
    with pytest.warns(fm.MetricsWarning, match="nothing to judge"):
        assert watch(STEADY.filter(day < 60)).is_empty()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": START + dt.timedelta(7)}, "at least 8 windows .* has 7 with a finite mae"),
        ({"since": START - dt.timedelta(7)}, "has 0 with"),
        ({"since": 63}, "holds times, so since must be one too"),
        ({"since": None}, "since is the time from which"),
        ({"since": "last week"}, "since is the time from which"),
        ({"window": fm.window("day", "1i")}, "holds whole numbers, so since must be one too"),
        ({"window": "date"}, "window must be an fm.window"),
        ({"by": DAILY}, "by= takes no fm.window"),
        ({"metrics": ["fp"]}, "is a count"),
        ({"false_alarms": 5}, "false_alarms"),
        ({"horizon": 0}, "horizon"),
        ({"ci": 0.9}, "set by false_alarms="),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fm.MetricsError, match=message):
        watch(STEADY, **options)
