"""Every call that reads a second frame matches its keys by the same rules."""

import datetime as dt
from decimal import Decimal

import polars as pl
import pytest

import frame_metrics as fm

DAY, MIDNIGHT = dt.date(2024, 1, 2), dt.datetime(2024, 1, 2)
NOON = dt.datetime(2024, 1, 2, 12)
NANOSECONDS = pl.Datetime("ns")
UTC = pl.Series([MIDNIGHT, NOON]).dt.replace_time_zone("UTC")

# The first key of either side is the same value. The second is not, though a cast may make it so.
KEYS = {
    "wider integers": (pl.Series([1, 258]), pl.Series([1, 2], dtype=pl.UInt8)),
    "fractions": (pl.Series([1.0, 2.5]), pl.Series([1, 2])),
    "large integers": (pl.Series([1, 2**53 + 1]), pl.Series([1.0, 2.0**53])),
    "large floats": (pl.Series([1.0, 2.0**53]), pl.Series([1, 2**53 + 1])),
    "decimals": (pl.Series([1, 2**60]), pl.Series([Decimal(1), Decimal(2**60 + 1)])),
    "flags": (pl.Series([1, 2]), pl.Series([True, False])),
    "categories": (pl.Series(["a", "b"]), pl.Series(["a", "c"], dtype=pl.Enum(["c", "a"]))),
    "midnight": (pl.Series([MIDNIGHT, NOON]), pl.Series([DAY, dt.date(2024, 1, 3)])),
    "far dates": (pl.Series([DAY, dt.date.max]), pl.Series([MIDNIGHT, None], dtype=NANOSECONDS)),
    "zones": (UTC, UTC.dt.convert_time_zone("Asia/Tokyo").scatter(1, None)),
    "null": (pl.Series([None, 300]), pl.Series([None, 3], dtype=pl.Int8)),
}


def frame(keys, times):
    rows = pl.DataFrame({"t": times, "y": [1.0, 3.0], "p": 2.0})
    return keys.to_frame("id").join(rows, how="cross")


def has_match(call, ours, theirs, host):
    scored, past = frame(ours, [3, 4]), frame(theirs, [1, 2])
    past = past.to_pandas(use_pyarrow_extension_array=True) if host == "pandas" else past
    if call == "within":
        table = scored.metrics.drift("y", past, within="id").filter(pl.col("n") > 0)
        found = dict(zip(table["id"], table["n_reference"] > 0, strict=True))
    else:
        series = {"series": "id"} if call == "series" else {}
        table = scored.metrics.mase("y", "p", order_by="t", by="id", train=past, **series)
        found = dict(zip(table["id"], table["mase"].is_not_null(), strict=True))
    return [found[key] for key in ours.cast(table["id"].dtype)]


@pytest.mark.parametrize("host", ["polars", "pandas"])
@pytest.mark.parametrize("call", ["by", "series", "within"])
@pytest.mark.parametrize("case", KEYS)
def test_keys_match_by_their_exact_values(case, call, host):
    assert has_match(call, *KEYS[case], host) == [True, False]


@pytest.mark.parametrize("call", ["by", "series", "within"])
@pytest.mark.parametrize("theirs", [pl.Series(["a", "b"]), pl.Series([1, 2]), UTC])
def test_keys_of_another_kind_are_refused(call, theirs):
    with pytest.raises(fm.MetricsError, match="Convert one of them"):
        has_match(call, pl.Series([MIDNIGHT, NOON]), theirs, "polars")
