"""The names that examples in docstrings take for granted, and CI's rule against skips."""

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm


@pytest.fixture(autouse=True)
def _example_names(doctest_namespace):
    doctest_namespace.update(fm=fm, pd=pd, pl=pl)


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="fail a test that is skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--forbid-skips"):
        report.outcome = "failed"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if report.skipped and collector.config.getoption("--forbid-skips"):
        report.outcome = "failed"
    return report
