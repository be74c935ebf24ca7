"""Valid rows, a way to spoil one of them, and the check that every way in refuses it."""

import polars as pl
import pytest

import frame_metrics as fm
from tests.catalog.data import GROUPS
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

ROWS = GROUPS["a first"].with_columns(g=0, times=pl.col("times") + 1.0)
WAYS = [*HOSTS, "expression"]


def run(way, frame, case, **shared):
    if way == "expression":
        score = getattr(fm, case.name)(*case.arguments, **case.options, **shared)
        return frame.group_by("g").agg(score)
    shared |= case.per("g")
    return call(way, frame, case.name, *case.arguments, by="g", **case.options, **shared)


def with_value(column, value):
    return ROWS.with_columns(ROWS[column].clone().scatter(5, value))


def assert_refused(frame, case, words, ways=WAYS, **shared):
    for way in ways:
        with pytest.raises(fm.MetricsError, match=words):
            run(way, frame, case, **shared)


def assert_is_outside_the_domain(case, column, value, domain):
    frame = with_value(column, value)
    assert_refused(frame, case, f'"{column}" holds {value}, .*{domain}')
    # A row that does not count cannot be at fault.
    frame = frame.with_columns(frame["times"].clone().scatter(5, 0))
    expected = {case.name: [case.expected(frame, "times")]}
    for way in WAYS:
        assert_columns(run(way, frame, case, weight="times"), **expected)
