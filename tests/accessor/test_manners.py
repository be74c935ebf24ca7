"""How the library behaves in a process: what it loads, when, and what it keeps alive."""

import gc
import pickle
import subprocess
import sys
import weakref

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.calls import CALLS, ROWS
from tests.support.processes import run


@pytest.mark.process
def test_nothing_is_loaded_before_it_is_needed():
    printed = run("""
        def show(*names):
            print([name for name in names if name in sys.modules])

        show("numba", "altair", "scipy", "sklearn", "narwhals", "duckdb", "pyspark", "tqdm")
        print("frame_metrics._catalog" in sys.modules, hasattr(fm, "_repr_html_"))
        from frame_metrics import *
        print(on is fm.on, set(fm.__all__) <= set(dir(fm)), hasattr(fm, "mea"))

        pl.DataFrame({"y": [1]}).metrics.mae("y", "y")
        show("narwhals", "duckdb", "pyspark")

        import warnings
        from tests.support.calls import CALLS, ROWS
        # scikit-learn 1.8 reads the names of a polars frame's columns in this way.
        warnings.filterwarnings("ignore", "Support for the dataframe interchange protocol")
        for call in CALLS.values():
            call(pl.DataFrame(ROWS).metrics), call(pd.DataFrame(ROWS).metrics)
        pl.DataFrame(ROWS).group_by("g").agg(fm.roc_auc("y", "s"), fm.f1("y", "p"))
        show("numba", "altair")
    """)
    assert printed == ["[]", "False False", "True True False", "[]", "[]"]


@pytest.mark.process
def test_a_call_on_polars_loads_neither_pandas_nor_other_families():
    code = """
import sys, polars as pl, frame_metrics as fm
pl.DataFrame({"y": [1], "g": "a"}).metrics.mae("y", "y", by="g")
unneeded = "pandas", "scores.metrics", "labels.metrics", "geometry", "_display", "resampler"
print([name for name in sys.modules if name.endswith(unneeded)])

import pandas as pd
print(pd.DataFrame({"y": [1], "p": [3]}).metrics.mae("y", "p"), type(pd.__loader__).__name__)
"""
    printed = subprocess.check_output([sys.executable, "-W", "error", "-c", code], text=True)
    assert printed.splitlines() == ["[]", "2.0 SourceFileLoader"]


@pytest.mark.process
def test_a_metric_is_found_without_loading_the_families_before_it():
    printed = run("""
        def loaded():
            modules = [name.split(".") for name in sys.modules if "._families." in name]
            return sorted(parts[2] for parts in modules if parts[3:] == ["metrics"])

        df = pl.DataFrame({"x": [0, 1, 5], "c": [0, 0, 1]})
        df.metrics.silhouette(["x"], "c", distance="manhattan")
        print(loaded(), "frame_metrics._families.labels.family" in sys.modules)
        # An option of another family is still checked, and a slip still finds its metric.
        for metric, options in [("rand", {"average": "mean"}), ("recal", {})]:
            try:
                df.metrics.evaluate("c", "c", [metric], **options)
            except fm.MetricsError as error:
                print('"macro"' in str(error), '"recall"' in str(error))
    """)
    assert printed == ["['geometry'] False", "True False", "False True"]


@pytest.mark.process
def test_completion_and_help_show_metrics_that_were_never_called():
    printed = run("""
        import pydoc
        print("dunn(" in pydoc.plaintext.document(type(pl.DataFrame().metrics)))
        print("dunn" in dir(pd.DataFrame().metrics), "dunn" in dir(pl.col("y").metrics))
    """)
    assert printed == ["True", "True True"]


@pytest.mark.parametrize("first", range(4))
@pytest.mark.process
def test_threads_that_arrive_while_the_library_loads_find_it_whole(first):
    printed = run(f"""
        import pickle, threading, time
        from concurrent.futures import ThreadPoolExecutor

        half_loaded = threading.Event()

        def pause_in_the_catalog(event, args):
            if event == "exec" and args[0].co_filename.endswith("delong.py"):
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


@pytest.mark.process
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
