"""Times that are held as text or as whole numbers, on an axis."""

import datetime as dt
from itertools import chain

import polars as pl
import pytest

import frame_metrics as fm

DAYS = [dt.date(2025, 12, 30), dt.date(2025, 12, 31), dt.date(2026, 1, 1), dt.date(2026, 1, 2)]
FRAME = pl.DataFrame({"t": DAYS, "y": 0, "p": [1, 2, 3, 4]})
SPELLED = [pl.col("t").cast(pl.String), pl.col("t").dt.strftime("%Y%m%d").cast(pl.Int64)]


def places(chart, field):
    rows = chain.from_iterable(chart.to_dict()["datasets"].values())
    return sorted({row[field] for row in rows if field in row})


@pytest.mark.parametrize("spelled", SPELLED, ids=["text", "numbers"])
@pytest.mark.parametrize("in_pandas", [False, True])
def test_they_lie_where_their_dates_would(spelled, in_pandas):
    frame = FRAME.with_columns(spelled)
    on = (frame.to_pandas() if in_pandas else frame).metrics
    expected = places(FRAME.metrics.plot.evaluate("y", "p", ["mae"], by="t"), "at")
    assert [place[:10] for place in expected] == [str(day) for day in DAYS]
    assert places(on.plot.evaluate("y", "p", ["mae"], by="t"), "at") == expected
    assert places(fm.plot(on.mae("y", "p", by="t")), "at") == expected
    assert places(on.plot.predictions("y", "p", "t"), "x") == expected
    assert places(on.plot.residuals("y", "p", "t"), "x") == expected


@pytest.mark.parametrize("codes", [["2001", "2002"], ["1234-05", "1234-06"], ["2026-03", "2026-a"]])
def test_codes_stay_segments(codes):
    frame = FRAME.head(2).with_columns(t=pl.Series(codes))
    assert "temporal" not in frame.metrics.plot.evaluate("y", "p", ["mae"], by="t").to_json()
