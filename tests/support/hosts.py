"""Run one call on any host, and get the result back as polars."""

from contextlib import contextmanager
from unittest.mock import patch

import pandas as pd
import polars as pl

import frame_metrics as fm
from frame_metrics._kernels import threads

# "kernels" is a polars DataFrame with every compiled kernel forced, however small the input.
HOSTS = ["polars", "pandas", "lazy", "lazy-in-memory", "kernels"]


@contextmanager
def forced_kernels():
    with fm.config(kernels="always"), patch.object(threads, "BLOCK_ROWS", 37):
        yield


def call(host, frame, method, /, *args, **kwargs):
    """`frame.metrics.<method>(...)` on a host, as a float or a polars DataFrame."""
    if host == "kernels":
        with forced_kernels():
            return call("polars", frame, method, *args, **kwargs)
    if host.startswith("lazy"):
        result = getattr(frame.lazy().metrics, method)(*args, **kwargs)
        assert isinstance(result, pl.LazyFrame)
        collected = result.collect(engine="streaming" if host == "lazy" else "in-memory")
        assert collected.schema == result.collect_schema()
        return collected
    given = frame.to_pandas() if host == "pandas" else frame
    result = getattr(given.metrics, method)(*args, **kwargs)
    assert isinstance(result, float | type(given))
    return pl.from_pandas(result) if isinstance(result, pd.DataFrame) else result
