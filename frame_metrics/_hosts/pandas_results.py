"""Convert one column of a result back to pandas."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import polars as pl


def to_pandas(values: pl.Series) -> Any:
    """An array. pandas would match a Series to a frame's rows by its index."""
    if isinstance(values.dtype, pl.Int128 | pl.UInt128 | pl.Date):
        # NumPy has no such dtypes.
        return np.array(values.to_list(), object)
    if values.has_nulls() and (values.dtype.is_integer() or values.dtype == pl.Boolean):
        masked = pd.arrays.BooleanArray if values.dtype == pl.Boolean else pd.arrays.IntegerArray
        filled = values.fill_null(strategy="zero")
        return masked(filled.to_numpy(), values.is_null().to_numpy(), copy=True)
    if values.dtype.is_float() or values.dtype.is_integer():
        return values.to_numpy(writable=True)
    # Arrow's memory is read-only.
    return values.to_pandas().array.copy()


def as_dtype(dtype: Any, values: pl.Series) -> Any:
    if values.has_nulls() and dtype.kind in "biu":
        # NumPy's integers have no room for the null key of a total.
        nullable = to_pandas(values)
        return nullable if isinstance(dtype, np.dtype) else nullable.astype(dtype)
    if isinstance(dtype, np.dtype):
        return values.to_numpy().astype(dtype.newbyteorder("="))
    if isinstance(dtype, pd.StringDtype):
        return pd.array(values.to_arrow(), dtype)
    return values.to_pandas().astype(dtype).array.copy()


def take(levels: pd.Index[Any], codes: pl.Series) -> pd.Series[Any]:
    values: Any = levels.array
    if codes.has_nulls() and isinstance(levels.dtype, np.dtype) and levels.dtype.kind in "biu":
        values = pd.array(levels.to_numpy())
    taken = values.take(codes.fill_null(-1).to_numpy(), allow_fill=True)
    return pd.Series(taken, dtype=object if levels.dtype == np.dtype(object) else None)


def as_list(levels: pd.Index[Any], codes: pl.Series) -> list[Any]:
    values = take(levels, codes)
    return values.astype(object).where(values.notna(), None).to_list()
