"""A Series or an array that stands for one column of a frame."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.libraries import is_instance


def holds_values(spec: object) -> bool:
    return (
        isinstance(spec, pl.Series | np.ndarray)
        or is_instance(spec, "pandas", "Series")
        or is_instance(spec, "pandas.api.extensions", "ExtensionArray")
        or is_arrow(spec)
    )


def is_arrow(values: object) -> bool:
    return is_instance(values, "pyarrow", "Array") or is_instance(values, "pyarrow", "ChunkedArray")


def with_gaps_kept(values: Any) -> Any:
    """An Arrow or a masked array as a pandas Series, and anything else as it is.

    By way of NumPy, their gaps would become values, or their whole numbers floats.
    """
    if not (is_arrow(values) or (np.ma.isMaskedArray(values) and values.ndim == 1)):
        return values
    from frame_metrics._hosts.pandas_values import from_arrow, from_masked

    return from_arrow(values) if is_arrow(values) else from_masked(values)


def as_series(values: Any, name: Hashable) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    values = with_gaps_kept(values)
    if values.ndim == 2 and values.shape[1] == 1:
        return as_series(values[:, 0], name)
    if values.ndim == 2 and values.dtype.kind in "biuf":
        # An embedding.
        is_masked = np.ma.isMaskedArray(values)
        return pl.Series(values.astype(np.float64).filled(np.nan) if is_masked else values)
    if values.ndim != 1:
        raise MetricsError(
            f"an array of shape {values.shape} is no column. Give one value for each row."
        )
    if type(values) is np.ndarray and values.dtype.kind in "biufU" and values.dtype.isnative:
        return pl.Series(values)
    import pandas as pd

    from frame_metrics._hosts.pandas_values import to_polars

    return to_polars(pd.Series(values), name)


def of_length(values: pl.Series, name: Hashable, length: int) -> pl.Series:
    if len(values) != length:
        raise MetricsError(
            f"{quote(name)} has {len(values):,} values for {length:,} rows. A Series or an array "
            "needs one for each row of the frame."
        )
    return values
