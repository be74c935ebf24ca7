"""How the library behaves in a process: imports, threads, Ctrl-C and the progress bar."""

import gc
import io
import os
import pickle
import pty
import select
import signal
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics import _progress
from tests.frames.calls import CALLS, KEYED, ROWS
from tests.frames.clean import assert_same
from tests.frames.processes import ROOT, SECONDS, command, run
from tests.hosts import forced_kernels


def test_the_import_is_light_and_small_calls_compile_nothing():
    loaded = run("""
        def show(*names):
            print([name for name in names if name in sys.modules])

        show("numba", "altair", "scipy", "sklearn", "narwhals", "duckdb", "pyspark", "tqdm")
        import warnings
        from tests.frames.calls import CALLS, ROWS
        # scikit-learn 1.8 reads the names of a polars frame's columns in this way.
        warnings.filterwarnings("ignore", "Support for the dataframe interchange protocol")
        for call in CALLS.values():
            call(pl.DataFrame(ROWS).metrics), call(pd.DataFrame(ROWS).metrics)
        pl.DataFrame(ROWS).group_by("g").agg(fm.roc_auc("y", "s"), fm.f1("y", "p"))
        show("numba", "altair")
    """)
    assert loaded == ["[]", "[]"]


def test_the_library_loads_on_first_use():
    printed = run("""
        print("frame_metrics._catalog" in sys.modules, hasattr(fm, "_repr_html_"))
        from frame_metrics import *
        print(on is fm.on, set(fm.__all__) <= set(dir(fm)), hasattr(fm, "mea"))
    """)
    assert printed == ["False False", "True True False"]


@pytest.mark.parametrize("first", range(5))
def test_threads_that_arrive_while_the_library_loads_find_it_whole(first):
    printed = run(f"""
        import pickle, threading, time
        from concurrent.futures import ThreadPoolExecutor

        half_loaded = threading.Event()

        def pause_in_the_catalog(event, args):
            if event == "exec" and args[0].co_filename.endswith("deviance.py"):
                half_loaded.set()
                time.sleep(1)

        sys.addaudithook(pause_in_the_catalog)
        data = dict(y=[0, 1, 1], p=[0.2, 0.1, 0.9])
        uses = [
            lambda: pl.DataFrame(data).metrics.roc_auc("y", "p"),
            lambda: pd.DataFrame(data).metrics.roc_auc("y", "p"),
            lambda: pl.DataFrame(data).select(fm.roc_auc("y", "p")).item(),
            lambda: pl.DataFrame(data).select(pl.col("y").metrics.roc_auc("p")).item(),
            lambda: pickle.loads({pickle.dumps(fm.Bootstrap(level=0.5))}).level,
        ]
        pool = ThreadPoolExecutor(len(uses))
        started = [pool.submit(uses.pop({first}))]
        assert half_loaded.wait(60)
        started += map(pool.submit, uses)
        print(*(use.result() for use in started))
    """)
    assert printed == ["0.5 0.5 0.5 0.5 0.5"]


def test_a_reload_and_a_second_import_are_harmless():
    scores = run("""
        import importlib

        def score():
            data = {"y": [1, 2], "p": [1, 5]}
            frames = pd.DataFrame(data), pl.DataFrame(data)
            bare = frames[1].select(fm.mae("y", "p"), b=pl.col("y").metrics.mae("p")).row(0)
            print(*(frame.metrics.mae("y", "p") for frame in frames), *bare, len(fm.__all__))

        score()
        importlib.reload(fm)
        score()
        for name in [name for name in sys.modules if name.startswith("frame_metrics")]:
            del sys.modules[name]
        import frame_metrics as fm
        score()
    """)
    assert scores == [f"1.5 1.5 1.5 1.5 {len(fm.__all__)}"] * 3


@pytest.mark.parametrize("count", [1, 3])
def test_kernels_use_polars_count_of_threads_and_leave_none_behind(count):
    code = """
        import threading
        alive, start = [0], threading.Thread.start

        def counting_start(thread):
            start(thread)
            alive.append(threading.active_count() - 1)

        threading.Thread.start = counting_start
        random = np.random.default_rng(0)
        df = pl.DataFrame({"x": random.random(20_000), "k": np.arange(20_000) % 2})
        df.metrics.silhouette(["x"], "k")
        print(max(alive), threading.active_count(), "numba" in sys.modules)
    """
    (line,) = run(code, POLARS_MAX_THREADS=str(count))
    assert line in (["0 1 True"] if count == 1 else ["2 1 True", "3 1 True"])


def test_calls_from_several_threads_do_not_mix():
    random = np.random.default_rng(0)
    frames = [pl.DataFrame(ROWS).with_columns(s=random.random(48)) for _ in range(4)]
    frames = [*frames, frames[0].to_pandas(), frames[1].lazy()]
    jobs = [(call, frame) for call in KEYED.values() for frame in frames]

    def work(job):
        result = job[0](job[1].metrics)
        return result.collect() if isinstance(result, pl.LazyFrame) else result

    expected = list(map(work, jobs))
    with forced_kernels(), ThreadPoolExecutor(6) as pool:
        for found, alone in zip(pool.map(work, jobs), expected, strict=True):
            assert_same(found, alone)


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame])
def test_no_call_keeps_the_frame_alive(kind):
    gc.disable()
    try:
        for name, call in CALLS.items():
            frame = kind(ROWS)
            call(frame.metrics)
            watched = weakref.ref(frame)
            del frame
            assert watched() is None, name
    finally:
        gc.enable()


@pytest.mark.parametrize(
    "call", ['df.metrics.silhouette(xs, "k")', 'df.lazy().metrics.silhouette(xs, "k").collect()']
)
def test_long_work_shows_a_bar_in_a_terminal_and_stops_on_ctrl_c(call):
    """Left alone, the call would take far longer than the process is given."""
    code = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        df = pl.DataFrame(np.random.default_rng(0).random((500_000, 32)))
        xs, df = df.columns, df.with_columns(k=pl.int_range(pl.len()) % 3)
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped", df.head(2).metrics.mae("k", pl.lit(0)))
    """
    screen, terminal = pty.openpty()
    settings = {"POLARS_MAX_THREADS": "2", "TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    process = subprocess.Popen(
        command(code), cwd=ROOT, env=os.environ | settings, stdout=subprocess.PIPE, stderr=terminal
    )
    try:
        shown = b""
        while b"%|" not in shown and b"Error" not in shown:
            assert select.select([screen], [], [], SECONDS)[0], shown
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[0] == b"stopped 0.5\n", shown
    finally:
        process.kill()
        process.communicate()
        os.close(screen)
        os.close(terminal)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "progress", "patience", "is_shown"),
    [
        (Terminal, True, -1, True),
        (Terminal, False, -1, False),
        (Terminal, True, 1e9, False),
        (io.StringIO, True, -1, False),
    ],
    ids=["long", "turned off", "short", "a log file"],
)
def test_when_the_bar_shows(monkeypatch, stream, progress, patience, is_shown):
    expected = CALLS["cross_validate"](pl.DataFrame(ROWS).metrics)
    monkeypatch.setattr(_progress, "PATIENCE_SECONDS", patience)
    monkeypatch.setattr("sys.stderr", screen := stream())
    with fm.config(progress=progress):
        assert CALLS["cross_validate"](pl.DataFrame(ROWS).metrics).equals(expected)
    assert ("cross-validation" in screen.getvalue()) == is_shown
    assert is_shown or not screen.getvalue()


@pytest.mark.parametrize("shell", [None, SimpleNamespace()], ids=["no shell", "no kernel"])
def test_an_imported_ipykernel_is_no_notebook(monkeypatch, shell):
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setattr(_progress, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr("sys.stderr", screen := io.StringIO())
    assert list(_progress.track(range(3), 3, "work")) == [0, 1, 2]
    assert not screen.getvalue()


@pytest.mark.parametrize("stream", [None, SimpleNamespace(write=len)], ids=["none", "a logger"])
def test_long_work_needs_no_real_stderr(monkeypatch, stream):
    monkeypatch.setattr(_progress, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr("sys.stderr", stream)
    assert list(_progress.track(range(3), 3, "work")) == [0, 1, 2]
