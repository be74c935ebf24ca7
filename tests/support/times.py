"""Series at even and at uneven times, of every kind that a column of times can be."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl


def weeks():
    """Each day is 2 above the same weekday before, and each forecast is off by 3: MASE 1.5."""
    y = np.tile([10.0, 20, 30, 40, 50, 90, 100], 4) + np.arange(28) // 7 * 2
    days = [dt.date(2024, 1, 1) + dt.timedelta(day) for day in range(28)]
    return pl.DataFrame({"t": days, "y": y, "p": y + 3, "w": 1})


def series_at(times):
    """Two series that rise by 1 a step, with forecasts off by 3, in falling order."""
    one = pl.DataFrame({"t": times}).with_columns(y=pl.int_range(pl.len()))
    both = pl.concat(one.with_columns(id=pl.lit(name), p=pl.col("y") + 3) for name in "ab")
    return both.reverse()


def every(step, start="2024-01-03", count=14, **options):
    return pl.Series(pd.date_range(start, periods=count, freq=step, unit="us", **options))


def without(times, *places):
    return pl.Series(times).to_frame().filter(~pl.int_range(pl.len()).is_in(places)).to_series()


DAYS = every("D").dt.date()
EVEN = {
    "whole numbers": [-7, 0, 7, 14],
    "tenths": np.arange(9, dtype=np.float32) / 10,
    "days": DAYS,
    "business days": every("B").dt.date(),
    "business days at noon": every("B", "2024-01-03 12:00"),
    "weeks": every("W"),
    "month starts": every("MS"),
    "month ends": every("ME"),
    "business month ends": every("BME", count=40),
    "quarters": every("QE"),
    "years": every("YS"),
    "milliseconds": every("ms"),
    "hours as the clocks change": every("h", "2024-03-31", tz="Europe/Berlin"),
    "days as the clocks change": every("D", "2024-03-25", tz="Europe/Berlin"),
    "ISO days": DAYS.cast(pl.String),
    "ISO business days": every("B").dt.strftime("%Y%m%d"),
    "ISO months": every("MS").dt.strftime("%Y-%m"),
    "ISO weeks": every("W", "2023-12-01").dt.strftime("%G-W%V"),
    "ISO years": ["2021", "2022", "2023"],
    "ISO moments": every("h", tz="UTC").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
    "ISO times of day": ["08:00", "08:30", "09:00"],
}
UNEVEN = {
    "whole numbers": [1, 2, 4, 5],
    "fractions": [0.1, 0.2, 0.4],
    "a day": without(DAYS, 6),
    "one of two weekends": without(DAYS, 3, 4),
    "a holiday": without(every("B"), 5),
    "Wednesday and Thursday": without(DAYS[5:10], 2, 3),
    "a month": without(every("MS"), 1),
    "an hour": without(every("h"), 5),
    "an ISO day": without(DAYS.cast(pl.String), 6),
    "an ISO month": ["2023-11", "2023-12", "2024-02"],
}
NOT_IN_TIME_ORDER = [
    ["11/15/2023", "12/15/2023", "01/15/2024"],
    ["Jan", "Feb", "Mar"],
    ["9", "10", "11"],
    ["2024-1-9", "2024-1-10", "2024-1-11"],
    ["2024-10-27T02:30+02:00", "2024-10-27T02:00+01:00", "2024-10-27T02:30+01:00"],
]
