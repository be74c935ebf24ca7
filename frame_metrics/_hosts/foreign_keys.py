"""Rows of a result whose leading keys come from another frame, and not from the caller's.

A host can only show the keys of groups that its frame has. So the foreign ones travel in further
columns of the result, and are put in their place once the host has made it.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._hosts.polars_frames import DataFrameSelection
from frame_metrics._hosts.selection import Selection

if TYPE_CHECKING:
    import pandas as pd

IS_FOREIGN = "<is foreign>"


def carried_keys(
    selection: Selection,
    foreign: Sequence[Column],
    keys: Sequence[tuple[Any, ...]],
    rows: pl.Series,
) -> list[pl.Series]:
    """The columns to end a result with. `rows` has each row's place in `keys`, or else null."""
    if not foreign:
        return []
    is_polars = selection.is_query or isinstance(selection, DataFrameSelection)
    carried = [rows.is_not_null().alias(IS_FOREIGN)]
    for place, (key, other) in enumerate(zip(selection.keys, foreign, strict=False)):
        name, values = f"<key {place}>", [row[place] for row in keys]
        if is_polars:
            column = pl.Series(name, values, strict=False).cast(_dtype_for(key, other))
        else:
            column = pl.Series(name, values, pl.Object)
        carried.append(column.gather(rows))
    return carried


def with_carried_keys(table: Any, n_keys: int) -> Any:
    """The result with its leading keys filled in, and in their order."""
    if not isinstance(table, pl.DataFrame | pl.LazyFrame):
        return _in_pandas(table, n_keys)
    schema = table.collect_schema()
    names, dtypes, width = schema.names(), schema.dtypes(), len(schema) - n_keys - 1
    # By position, since pl.col would take "*" or "^a$" for a pattern.
    keys = [
        pl.when(pl.col(IS_FOREIGN))
        .then(pl.nth(width + 1 + place))
        .otherwise(pl.nth(place).cast(dtypes[width + 1 + place]))
        .alias(names[place])
        for place in range(n_keys)
    ]
    filled = table.select(*keys, pl.nth(range(n_keys, width)))
    return filled.sort([*map(pl.nth, range(n_keys))], nulls_last=True, maintain_order=True)


def _dtype_for(key: Column, other: Column) -> pl.DataType:
    """The key's dtype, unless that might not hold the other's values. No row is needed to tell."""
    if key.dtype == other.dtype:
        return key.dtype
    if isinstance(key.dtype, pl.Enum | pl.Null) or (other.kind == "text" != key.kind):
        return pl.String()
    if key.dtype.is_numeric() and other.dtype.is_numeric():
        both = [pl.DataFrame(schema={"key": column.dtype}) for column in (key, other)]
        return pl.concat(both, how="vertical_relaxed").dtypes[0]
    return key.dtype


def _in_pandas(table: pd.DataFrame, n_keys: int) -> pd.DataFrame:
    import pandas as pd

    from frame_metrics._hosts.pandas_values import factorize

    width = table.shape[1] - n_keys - 1
    is_foreign, result = table.iloc[:, width].to_numpy(bool), table.iloc[:, :width].copy()
    ranks = []
    for place in range(n_keys):
        key = table.iloc[:, place]
        if is_foreign.any():
            foreign = table.iloc[:, width + 1 + place].to_numpy(object)
            mixed = np.where(is_foreign, foreign, key.to_numpy(object))
            key = _in_dtype(pd.Series(mixed, dtype=object), key.dtype)
            result.isetitem(place, key.array)
        ranks.append(factorize(key)[0].fill_null(len(key)).to_numpy())
    return result.take(np.lexsort(ranks[::-1])).reset_index(drop=True)


def _in_dtype(keys: pd.Series[Any], dtype: Any) -> pd.Series[Any]:
    """In the dtype that the caller gave the key, if that holds them all."""
    import pandas as pd

    if isinstance(dtype, pd.CategoricalDtype):
        levels = dtype.categories.union(pd.Index(keys.dropna().unique().tolist()), sort=False)
        return keys.astype(pd.CategoricalDtype(levels, dtype.ordered))
    with suppress(TypeError, ValueError, OverflowError):
        converted = keys.astype(dtype)
        known = keys.notna()
        if converted.notna().equals(known) and [*converted[known]] == [*keys[known]]:
            return converted
    return keys.infer_objects()
