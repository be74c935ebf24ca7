"""A forked process answers, or raises an error that names spawn. It never hangs."""

import cProfile
import sys
from textwrap import dedent

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics as sk

import frame_metrics as fm
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._declaration.definition import REQUIRED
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
    assert printed == ["refused 1.0"]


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


@pytest.mark.parametrize("host", ["polars", "pandas"])
def test_single_scores_of_plain_numbers_need_no_threads(frames, host):
    references = {
        "mae": sk.mean_absolute_error,
        "r2": sk.r2_score,
        "roc_auc": sk.roc_auc_score,
        "brier": sk.brier_score_loss,
    }

    def scores():
        return [getattr(fm.on(frames[host]), name)("y", "s", weight="w") for name in references]

    expected = [own(ROWS["y"], ROWS["s"], sample_weight=ROWS["w"]) for own in references.values()]
    assert in_fork(scores) == pytest.approx(expected)


def test_every_single_score_is_right_or_refused(frames):
    frame, table = frames["polars"], frames["pandas"]
    kinds = [
        frame,
        frame.cast({"y": pl.String}),
        frame.with_columns(pl.when(pl.col("row") > 3).then(pl.col("y", "p"))),
        pl.concat([frame] * 3, rechunk=False).cast({"p": pl.Float32}),
        table.astype({"y": "category"}),
        pd.concat([table.convert_dtypes(dtype_backend="pyarrow")] * 2),
    ]
    names = [
        name
        for name, own in DEFINITIONS.items()
        if own.family.name != "geometry" and REQUIRED not in own.defaults.values()
    ]

    def scores():
        return [
            str(outcome(lambda kind=kind, name=name: getattr(kind.metrics, name)("y", "p")))
            for kind in kinds
            for name in names
        ]

    found = in_fork(scores)
    assert found != "hung"
    assert all(own in (right, "refused") for own, right in zip(found, scores(), strict=True))


def test_a_profiler_keeps_running_after_a_call(frames):
    def profiled():
        with cProfile.Profile() as profile:
            frames["polars"].metrics.mae("y", "p")
            np.lexsort([[0]])
        return any("lexsort" in str(entry.code) for entry in profile.getstats())

    assert in_fork(profiled) is True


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
            if event == "exec" and args[0].co_filename.endswith("deviance.py"):
                half_loaded.set()
                forking.wait()

        sys.addaudithook(pause_in_the_catalog)
        os.register_at_fork(before=forking.set)
        threading.Thread(target=lambda: df.metrics).start()
        half_loaded.wait()
        print(in_fork(by_group))
    """)
    assert printed in (["refused"], ["[1.0, 1.0]"])
