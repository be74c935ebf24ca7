"""What a scale is never taken from: rounding, a part of a series, or the scored times."""

import datetime as dt

import duckdb
import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import call

each_host = pytest.mark.parametrize("host", ["polars", "pandas", "lazy", "duckdb"])
each_naming = pytest.mark.parametrize("naming", [{}, {"series": "id"}], ids=["groups", "rows"])


def mase(host, frame, **options):
    if host != "duckdb":
        return call(host, frame, "mase", "y", ["p"], order_by="t", **options)
    if "train" in options:
        options["train"] = duckdb.from_arrow(options["train"].to_arrow())
    return fm.on(duckdb.from_arrow(frame.to_arrow())).mase("y", ["p"], order_by="t", **options)


def panel(**truths):
    return pl.concat(
        pl.DataFrame({"id": name, "t": range(len(y)), "y": y}) for name, y in truths.items()
    )


@each_host
@pytest.mark.parametrize("naming", [{}, {"series": "id"}, {"cutoff": "t"}], ids=str)
@pytest.mark.parametrize("floats", [np.float64, np.float32])
def test_rounding_is_no_scale(host, naming, floats):
    flat = np.array([-0.3, np.nextafter(floats(-0.3), floats(0))] * 500, floats)
    # Its mean step is below the rounding of a Float32, but its one step is real.
    one_step = np.array([128] * 999 + [128 + 1 / 64], floats)
    frame = pl.DataFrame({"id": ["flat", "one step"], "t": 1000, "y": 0, "p": 1})
    table = mase(
        host, frame, by="id", train=panel(**{"flat": flat, "one step": one_step}), **naming
    )
    assert_columns(table, mase=[None, 999 * 64])


@each_host
@pytest.mark.parametrize(("offset", "unit"), [(1e9, 2.0**-13), (0, 2.0**-30), (10**15, 1)])
def test_small_real_steps_are_a_scale(host, offset, unit):
    frame = panel(a=offset + unit * np.arange(5)).with_columns(p=pl.col("y") + 3 * unit)
    assert_columns(mase(host, frame), mase=[3])


WALKS = panel(a=np.arange(28.0), b=np.arange(28.0) * -2).with_columns(
    p=pl.col("y") + 2,
    weekday=pl.col("t") % 7,
    is_weekend=pl.col("t") % 7 > 4,
    week=pl.col("t") // 7,
)
ONE = WALKS.filter(id="a")
PAST = WALKS.with_columns(pl.col("t") - 28)


@each_host
@pytest.mark.parametrize(
    ("frame", "options", "series"),
    [
        (ONE, {"by": "weekday"}, ""),
        (ONE, {"per": "weekday"}, ""),
        (ONE, {"by": "is_weekend"}, ""),
        (ONE, {"by": ["weekday", "is_weekend"]}, ""),
        (ONE, {"by": ["weekday", fm.window("t", "7i", "21i")]}, ""),
        (WALKS, {"by": "weekday", "per": "id"}, '"id"'),
        (WALKS, {"by": ["id", "weekday"], "train": PAST}, '"id"'),
        (WALKS, {"by": ["id", "weekday"], "cutoff": "t"}, '"id"'),
    ],
)
def test_interleaved_groups_are_refused(host, frame, options, series):
    with pytest.raises(fm.MetricsError, match=rf"interleaved .* with series=\[{series}\], or"):
        mase(host, frame, **options)


def test_both_ways_out_of_the_refusal():
    assert_columns(mase("polars", ONE, by="weekday", series=[]), mase=[2] * 7)
    assert_columns(mase("polars", ONE, by="weekday", series=["weekday"]), mase=[2 / 7] * 7)


def test_an_expression_refuses_the_interleaved_groups_that_it_sees():
    with pytest.raises(fm.MetricsError, match="groups of this expression are interleaved"):
        ONE.group_by("weekday").agg(fm.mase("y", "p", order_by="t"))
    table = ONE.group_by("weekday").agg(fm.mase("y", "p", order_by="t", series=[]))
    assert_columns(table, mase=[2 / 7] * 7)


@each_host
def test_horizons_are_series_only_if_they_skip_no_time(host):
    def backtest(every):
        rows = [(h, origin + h) for origin in range(0, 20, every) for h in (1, 2, 3, 4)]
        frame = pl.DataFrame(rows, ["h", "t"], orient="row")
        return frame.with_columns(y=pl.col("t"), p=pl.col("t") + pl.col("h"))

    assert_columns(mase(host, backtest(every=1), by="h"), mase=[1, 2, 3, 4])
    for every in (2, 7):
        with pytest.raises(fm.MetricsError, match='"h" are interleaved'):
            mase(host, backtest(every), by="h")


def test_a_model_in_long_form_gains_no_larger_scale_by_skipping_times():
    long = pl.concat([ONE.with_columns(m=pl.lit("all")), ONE[::2].with_columns(m=pl.lit("half"))])
    with pytest.raises(fm.MetricsError, match='"m" are interleaved'):
        long.metrics.mase("y", "p", order_by="t", model="m")
    assert_columns(long.metrics.mase("y", "p", order_by="t", model="m", series=[]), mase=[2, 2])


@each_host
def test_separate_series_are_not_refused(host):
    is_a, t = pl.col("id") == "a", pl.col("t")
    for frame, right in (
        (WALKS.filter(is_a | (t % 7 == 0)), [2, 2 / 14]),
        (WALKS.filter(pl.when(is_a).then(t != 5).otherwise(t != 9)), [2, 1]),
        (WALKS.filter(pl.when(is_a).then(t < 9).otherwise((t > 9) & (t % 2 == 0))), [2, 2 / 4]),
        (pl.concat([ONE, ONE.filter(t != 5).with_columns(id=pl.lit("copy"))]), [2, 2]),
    ):
        assert_columns(mase(host, frame, by="id"), mase=right)
    assert_columns(mase(host, ONE.filter(t != 5), by="week"), mase=[2] * 4)


# Each series is calm until it is first scored, and wild from then on.
WHOLE = panel(
    a=[0, 1, 2, 3, 90, 0, 90], b=[0, 2, 4, 90, 0, 90, 0], c=[0, 4, 8, 12, None, None, None]
)
SCORED = pl.DataFrame({"id": [*"aabbbc"], "t": [4, 5, 3, 4, 5, 5], "y": 0, "p": 4})


@each_host
@each_naming
def test_the_history_ends_before_the_first_scored_time_of_its_series(host, naming):
    assert_columns(mase(host, SCORED, by="id", train=WHOLE, **naming), mase=[4, 2, 1])
    # Every window has the scale of the first.
    late = mase(host, SCORED, by=["id", fm.window("t", "1i")], train=WHOLE, **naming)
    assert_columns(late.filter(t=5), mase=[4, 2, 1])


@each_naming
def test_a_row_without_a_prediction_is_still_history(naming):
    frame = WHOLE.join(SCORED.drop("y"), on=["id", "t"], how="left").filter(pl.col("id") == "a")
    assert_columns(mase("polars", frame, by="id", train=frame, **naming), mase=[(86 + 4) / 2])


@each_host
@each_naming
def test_a_history_with_nothing_before_the_scored_times_is_refused(host, naming):
    with pytest.raises(fm.MetricsError, match=r"too little history before .* leave train= out"):
        mase(host, WALKS, by="id", train=WALKS, **naming)


HOUR = pl.lit(dt.datetime(2024, 1, 7, tzinfo=dt.UTC)) + pl.duration(hours="t")
DAY = pl.lit(dt.date(2024, 1, 7)) + pl.duration(days="t")


def as_text(zone):
    return HOUR.dt.convert_time_zone(zone).dt.to_string("%Y-%m-%dT%H:%M%:z")


@pytest.mark.parametrize("host", ["polars", "duckdb"])
@pytest.mark.parametrize(
    ("of_train", "of_frame"),
    [
        (DAY.dt.to_string("%Y-%-m-%-d"), DAY),
        (DAY, DAY.dt.to_string("%Y-%-m-%-d")),
        (as_text("Asia/Tokyo"), as_text("America/Lima")),
        (as_text("Asia/Tokyo"), HOUR),
        (HOUR, as_text("Asia/Tokyo")),
    ],
)
def test_text_matches_the_times_of_the_other_frame(host, of_train, of_frame):
    train = WHOLE.with_columns(t=of_train)
    cutoffs = SCORED.select(t=pl.col("t").min().over("id") - 1).select(cutoff=of_frame)
    frame = SCORED.with_columns(t=of_frame).hstack(cutoffs)
    for options in ({}, {"cutoff": "cutoff"}):
        assert_columns(mase(host, frame, by="id", train=train, **options), mase=[4, 2, 1])


def test_times_that_cannot_be_compared_with_the_history_are_refused():
    with pytest.raises(fm.MetricsError, match=r'Date, and column "t" of train= .* Convert one'):
        mase("polars", SCORED.with_columns(t=DAY), by="id", train=WHOLE)


def as_float(host, frame, **options):
    if host == "duckdb":
        frame = duckdb.from_arrow(frame.to_arrow())
    frame = frame.to_pandas() if host == "pandas" else frame
    return fm.on(frame).mase("y", "p", order_by="t", **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("host", ["polars", "pandas", "duckdb"])
@pytest.mark.parametrize(
    ("naming", "lost"), [({"series": "id"}, "28 of 56 rows"), ({"per": "id"}, "1 of 2 units")]
)
def test_a_float_warns_of_the_series_that_have_no_scale(host, naming, lost):
    assert as_float(host, WALKS, train=PAST, **naming) == pytest.approx(1.5)
    for past in (PAST.filter(id="a"), PAST.with_columns(pl.col("y") * (pl.col("id") == "a"))):
        with pytest.warns(fm.MetricsWarning, match=f"leaves out {lost} .* want of a scale"):
            assert as_float(host, WALKS, train=past, **naming) == pytest.approx(2)


@each_host
def test_a_cutoff_that_would_let_the_scored_truth_into_the_scale_is_refused(host):
    scored = WALKS.filter(pl.col("t") >= 20).with_columns(origin=20)
    options = {"series": "id", "cutoff": "origin"}
    with pytest.raises(fm.MetricsError, match=r'"origin" holds 20 in a row whose time is 20'):
        mase(host, scored, train=WALKS, **options)
    assert_columns(mase(host, scored, train=WALKS.filter(pl.col("t") < 20), **options), mase=[1.5])
    earlier = scored.with_columns(origin=19)
    assert_columns(mase(host, earlier, train=WALKS, **options), mase=[1.5])


@each_host
def test_the_hours_of_a_date_come_after_it_as_a_cutoff(host):
    hours = ONE.with_columns(t=pl.datetime(2025, 1, 1) + pl.duration(hours="t"))
    scored = hours.with_columns(origin=dt.date(2025, 1, 2))
    assert_columns(mase(host, scored[25:], train=hours, cutoff="origin"), mase=[2])
    with pytest.raises(fm.MetricsError, match="would leak"):
        mase(host, scored[24:], train=hours, cutoff="origin")
