"""The options that choose tests, CI's rule against skips, and a browser."""

import gc
import os
from unittest.mock import patch

import polars as pl
import pytest

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._core.settings import settings
from frame_metrics._kernels import choice
from scripts import chromium

# The marks of the tests that run only under --full.
FULL = {"browser", "notebook", "packaging", "process", "simulation", "spark"}

pytest.register_assert_rewrite("tests.catalog.refusals", "tests.support")


class _ByTheCallAlone:
    """Chooses kernels by the size of one call. The real ledger also counts earlier tests' calls."""

    def takes_kernels(self, job, seconds_saved):
        return settings.kernels == "always" or seconds_saved > 0.03


@pytest.fixture(autouse=True, scope="session")
def _kernels_for_large_calls():
    with patch.object(choice, "ledger", _ByTheCallAlone()):
        yield


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("selenium.webdriver", reason="needs the test-full extra")
    if not chromium.is_installed():
        pytest.skip("needs chromium and chromedriver on the PATH")
    with chromium.offline_chromium() as driver:
        yield driver


def pytest_addoption(parser):
    parser.addoption(
        "--full",
        action="store_true",
        help="also run Spark, the browser, notebooks, packaging, simulations and new processes",
    )
    parser.addoption("--metric", metavar="NAME", help="run only the tests of this metric")
    parser.addoption("--forbid-skips", action="store_true", help="fail a test that is skipped")


def pytest_configure(config):
    # For workers and subprocesses. The idle threads of scikit-learn and BLAS spin, and so take
    # the cores from other tests.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Workers share out the cores. On small frames, threads that must queue for one cost a third
    # of the time. CI sets the variable, so that every test also meets several threads.
    if workers := config.getoption("numprocesses", None):
        os.environ.setdefault("POLARS_MAX_THREADS", str(max(pl.thread_pool_size() // workers, 1)))
    # Imports and collection make millions of objects, and next to no garbage.
    gc.set_threshold(50_000)
    name = config.getoption("--metric")
    if name is not None and name not in DEFINITIONS:
        raise pytest.UsageError(f'there is no metric "{name}". fm.list_metrics() has the names.')


def pytest_itemcollected(item):
    if any(mark.name in FULL for mark in item.iter_markers()):
        item.add_marker("full")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        _keep(config, items, lambda item: not item.get_closest_marker("full"))
    if name := config.getoption("--metric"):
        from tests.support.selection import is_about

        _keep(config, items, lambda item: is_about(item, DEFINITIONS[name]))


def pytest_collection_finish():
    # Or every full collection of garbage would walk thousands of tests and all that they import.
    gc.freeze()


def _keep(config, items, is_wanted):
    sides = {True: [], False: []}
    for item in items:
        sides[is_wanted(item)].append(item)
    items[:] = sides[True]
    config.hook.pytest_deselected(items=sides[False])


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
