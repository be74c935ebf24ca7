"""Find the host for a caller's frame."""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec

import polars as pl

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.forks import refuse_unsafe_fork
from frame_metrics._core.libraries import is_instance
from frame_metrics._hosts.polars_frames import DataFrameSelection, LazySelection
from frame_metrics._hosts.selection import Selection

# Before pyspark 4, Spark Connect has another class of frame. Its users are told to upgrade too.
_SPARK_MODULES = ("pyspark.sql", "pyspark.sql.connect.dataframe")


def select(frame: object, by: object = None) -> Selection:
    """Start a call on a frame, with its keys."""
    refuse_unsafe_fork()
    selection: Selection
    if isinstance(frame, pl.DataFrame):
        selection = DataFrameSelection(frame)
    elif isinstance(frame, pl.LazyFrame):
        selection = LazySelection(frame)
    elif is_instance(frame, "pandas", "DataFrame"):
        from frame_metrics._hosts.pandas_frames import PandasSelection

        selection = PandasSelection(frame)  # type: ignore[arg-type]
    elif is_instance(frame, "duckdb", "DuckDBPyRelation"):
        selection = _remote_selection(frame, "duckdb", "DuckDBBackend")
    elif any(is_instance(frame, module, "DataFrame") for module in _SPARK_MODULES):
        selection = _remote_selection(frame, "spark", "SparkBackend")
    else:
        raise MetricsError(
            f"a {type(frame).__name__} is no frame. Give a pandas or polars DataFrame, a "
            "LazyFrame, a PySpark DataFrame or a DuckDB relation."
        )
    selection.group_by(by)
    return selection


def _remote_selection(frame: object, engine: str, backend: str) -> Selection:
    if not (find_spec("narwhals") and find_spec("narwhals.stable.v2")):
        raise ImportError("Spark and DuckDB frames need narwhals: pip install --upgrade narwhals")
    from frame_metrics._hosts.remote_frames import RemoteSelection

    module = import_module(f"frame_metrics._engines.remote.{engine}_backend")
    return RemoteSelection(getattr(module, backend)(frame))
