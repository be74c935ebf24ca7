"""What the import must know of the hosts' grouped frames, to give them `.metrics` too."""

from __future__ import annotations

from collections.abc import Iterator
from functools import wraps
from typing import Any

import polars as pl

# Classes of `pandas.api.typing`. The windows get `.metrics` only to point to `fm.window`.
PANDAS_GROUPS = ("DataFrameGroupBy", "SeriesGroupBy")
PANDAS_WINDOWS = ("Resampler", "Rolling", "Window", "Expanding", "ExponentialMovingWindow")
# The attribute in which a LazyGroupBy keeps its frame, its keys, its named keys and its plan.
RECORD = "_frame_metrics_record"


def record_lazy_groups() -> None:
    """Have `LazyFrame.group_by` note its arguments on its result.

    That result holds only a plan inside Rust. It gives back neither the frame nor the keys, short
    of serializing all the rows.
    """
    group_by = pl.LazyFrame.group_by
    if hasattr(group_by, RECORD):
        return

    @wraps(group_by)
    def recording(frame: pl.LazyFrame, /, *by: Any, **keywords: Any) -> Any:
        # polars would use an iterator up.
        by = tuple(list(key) if isinstance(key, Iterator) else key for key in by)
        grouped = group_by(frame, *by, **keywords)
        keywords.pop("maintain_order", None)
        # Copied, since the caller may change the list before asking for a metric.
        keys = [list(key) if isinstance(key, list) else key for key in by]
        # A later polars without `lgb` must not lose its group_by.
        setattr(grouped, RECORD, (frame, keys, keywords, getattr(grouped, "lgb", None)))
        return grouped

    # The mark by which a second import leaves it alone.
    setattr(recording, RECORD, True)
    pl.LazyFrame.group_by = recording  # type: ignore[method-assign, assignment]
