"""A forked process answers, or raises an error that names spawn. It never hangs."""

import pickle
import sys
from textwrap import dedent

import duckdb
import polars as pl
import pytest
from sklearn.dummy import DummyRegressor

import frame_metrics as fm
from tests.support import processes
from tests.support.calls import CALLS, ROWS
from tests.support.forking import in_fork, outcome

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists its threads")

# In each group the errors are 0 and 2.
START = """
from tests.support.forking import in_fork
df = pd.DataFrame({"y": [1, 1, 3, 3], "p": 1, "g": [0, 1, 0, 1]})
def by_group():
    # An expression makes polars run a query, and so start its threads.
    return df.metrics.mae("y", pl.col("p") + 0, by="g")["mae"].tolist()
"""


def run(code):
    return processes.run(START + dedent(code))


@pytest.fixture
def frames():
    """Frames of this process, whose polars has started its threads."""
    frame = pl.DataFrame(ROWS)
    frame.metrics.mae("y", "p", by="g")
    return {"polars": frame, "pandas": frame.to_pandas(), "lazy": frame.lazy()}


@pytest.mark.process
def test_a_fork_works_until_polars_has_started_its_threads():
    printed = run("""
        print(in_fork(by_group), "frame_metrics._catalog" in sys.modules)
        df.metrics.mae("y", "p"), fm.mae("y", "p")
        print(in_fork(by_group), in_fork(lambda: in_fork(by_group)))
        print(in_fork(lambda: by_group() and in_fork(by_group)))
        by_group()
        print(in_fork(by_group), in_fork(lambda: in_fork(by_group)), by_group())
    """)
    assert printed == [
        "[1.0, 1.0] False",
        "[1.0, 1.0] [1.0, 1.0]",
        "refused",
        "refused refused [1.0, 1.0]",
    ]


@pytest.mark.process
def test_threads_that_the_caller_started_count_too():
    printed = run("""
        pl.DataFrame({"g": [0, 1]}).group_by("g").len()
        print(in_fork(by_group), in_fork(lambda: df.metrics.mae("y", "p")))
    """)
    assert printed == ["refused refused"]


@pytest.mark.process
def test_where_threads_cannot_be_listed_any_call_counts():
    printed = run("""
        from unittest.mock import patch

        fm.mae
        with patch("frame_metrics._core.forks._THREADS", "no such directory"):
            print(in_fork(by_group), by_group(), in_fork(by_group))
    """)
    assert printed == ["[1.0, 1.0] [1.0, 1.0] refused"]


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
def test_every_table_is_refused(frames, host):
    metrics = frames[host].metrics
    calls = [*CALLS.values(), lambda m: m.plot.roc_curve("y", "s"), lambda m: m.plot.folds()]
    found = in_fork(lambda: {outcome(lambda call=call: call(metrics)) for call in calls})
    assert found == {"refused"}


def test_expressions_and_relations_are_refused(frames):
    ways = [
        lambda: frames["polars"].select(fm.mae("y", "p")),
        lambda: frames["polars"].select(pl.col("y").metrics.roc_auc("s")),
        lambda: fm.on(frames["lazy"]).mae("y", "p").collect(),
        lambda: fm.on(duckdb.connect().sql("select 1 as y")).mae("y", "y", by="y"),
    ]
    assert in_fork(lambda: list(map(outcome, ways))) == ["refused"] * len(ways)
    assert in_fork(lambda: fm.list_metrics().height) == fm.list_metrics().height


def test_stored_results_are_neither_drawn_nor_styled(frames):
    table = frames["polars"].metrics.mae("y", "p", by="g")
    ways = [lambda: fm.plot(table), lambda: fm.style(table)]
    assert in_fork(lambda: list(map(outcome, ways))) == ["refused"] * len(ways)


def test_single_scores_are_refused(frames):
    ways = [
        lambda: frames["polars"].metrics.mae("y", "p"),
        lambda: frames["pandas"].metrics.mae("y", "p"),
        lambda: fm.mae([1, 2], [1, 3]),
        lambda: fm.scorer("mae")(DummyRegressor().fit([[0]], [1]), [[0]], [1]),
    ]
    assert in_fork(lambda: list(map(outcome, ways))) == ["refused"] * len(ways)


@pytest.mark.process
def test_a_worker_that_is_refused_can_still_unpickle_its_task():
    """A pool waits for ever for a task that its worker could not unpickle."""
    task = pickle.dumps(fm.metric("fbeta", beta=2))
    printed = run(f"""
        import pickle

        by_group()
        print(in_fork(lambda: pickle.loads({task!r}).name))
    """)
    assert printed == ["fbeta"]


@pytest.mark.process
def test_a_fork_while_another_thread_holds_a_lock():
    printed = run("""
        import threading

        fm.mae
        from frame_metrics._core.terms import Term

        inside, forked = threading.Event(), threading.Event()

        class SlowToHash:
            def __hash__(self):
                inside.set()
                forked.wait()
                return 0

        thread = threading.Thread(target=Term, args=("constant", SlowToHash()))
        thread.start()
        inside.wait()
        print(in_fork(by_group), in_fork(lambda: df.metrics.mae("y", "p")))
        forked.set()
        thread.join()
        print(in_fork(by_group))
    """)
    assert printed == ["refused refused", "[1.0, 1.0]"]


@pytest.mark.process
def test_a_fork_while_another_thread_loads_the_library():
    printed = run("""
        import os, threading

        half_loaded, forking = threading.Event(), threading.Event()

        def pause_in_the_catalog(event, args):
            if event == "exec" and args[0].co_filename.endswith("regression/family.py"):
                half_loaded.set()
                forking.wait()

        sys.addaudithook(pause_in_the_catalog)
        os.register_at_fork(before=forking.set)
        threading.Thread(target=lambda: df.metrics.mae).start()
        assert half_loaded.wait(60)
        print(in_fork(by_group))
    """)
    assert printed in (["refused"], ["[1.0, 1.0]"])
