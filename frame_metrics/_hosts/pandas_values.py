"""Convert one pandas column to polars, keeping what its values mean."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.given_tags import COLLECTIONS, as_lists
from frame_metrics._core.times.zones import local_clock

_REFUSALS = (
    pa.ArrowException,
    OverflowError,
    TypeError,
    NotImplementedError,
    pl.exceptions.PolarsError,
)
_VIEWS = (pa.string_view(), pa.binary_view())
# polars knows time zones by name only. These names have their signs reversed.
_NAMED_OFFSETS = {f"{hours:+03}:00": f"Etc/GMT{-hours:+}" for hours in range(-12, 15)}


def to_polars(values: pd.Series[Any], name: Hashable) -> pl.Series:
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        numbers = values.to_numpy()
        known = np.dtype(np.float64) if dtype.itemsize > 8 else dtype.newbyteorder("=")
        return pl.Series(numbers.astype(known, copy=False))
    if is_packed(dtype):
        return to_polars(unpacked(values), name)
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_levels(values.cat.codes.to_numpy(), dtype.categories, dtype.ordered, name)
    if isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
        return _from_levels(*pd.factorize(values, sort=True), True, name)
    try:
        return pl.Series(_for_polars(_to_arrow(values)))
    except UnicodeEncodeError as error:
        raise MetricsError(
            f"column {quote(name)} holds {error.object!r}, which is not valid text. "
            "Read the file again with the right encoding."
        ) from None
    except _REFUSALS:
        return _from_mixed(values, name)


def from_arrow(array: Any) -> pd.Series[Any]:
    if pa.types.is_run_end_encoded(array.type):
        array = pc.run_end_decode(array)
    values: pd.Series[Any] = pd.Series(pd.arrays.ArrowExtensionArray(array))
    return values


def from_masked(array: np.ma.MaskedArray[Any, Any]) -> pd.Series[Any]:
    """In a dtype that can hold a gap, and still holds every value exactly."""
    values: pd.Series[Any] = pd.Series(array.data.astype(array.dtype.newbyteorder("=")))
    if array.dtype.kind in "biu":
        values = values.convert_dtypes()
    return values.mask(np.ma.getmaskarray(array))


def dtype_of(values: pd.Series[Any]) -> pl.DataType:
    """The dtype that a column would get, judged by its first values."""
    first = values.head(100)
    if values.dtype == np.dtype(object) and first.isna().all():
        first = values.dropna().head(100)
    try:
        return to_polars(first, values.name).dtype
    except MetricsError:
        return pl.Object()


def loses_local_time(values: pd.Series[Any]) -> bool:
    """Whether these are times at an offset such as +05:30, which polars gets in UTC."""
    offset = _fixed_offset(pa.array(values.head(0)).type) if values.dtype.kind == "M" else None
    return offset is not None and offset not in _NAMED_OFFSETS


def has_another_clock_in_polars(values: pd.Series[Any]) -> bool:
    """Whether polars lacks the zone of these times, or ships older or newer rules for it."""
    if values.dtype.kind != "M" or not getattr(pa.array(values.head(0)).type, "tz", None):
        return False
    if loses_local_time(values) or not values.count():
        return loses_local_time(values)
    ends = values.min().tz_convert("UTC"), values.max().tz_convert("UTC")
    probes = pd.Series(pd.date_range(*ends, periods=1000).tz_convert(values.dt.tz))
    in_pandas = to_polars(probes.dt.tz_localize(None), None)
    return not local_clock(to_polars(probes, None)).equals(in_pandas)


def on_the_clock(values: pd.Series[Any], name: Hashable) -> pl.Series:
    """As `to_polars`, but for showing: times keep their hour where they cannot keep their zone."""
    clock = values.dt.tz_localize(None) if has_another_clock_in_polars(values) else values
    return to_polars(clock, name)


def is_packed(dtype: object) -> bool:
    """Whether values are held in a form that pandas cannot sort, or polars would misread."""
    if not isinstance(dtype, pd.ArrowDtype):
        return isinstance(dtype, pd.SparseDtype)
    kind = dtype.pyarrow_dtype
    return pa.types.is_dictionary(kind) or kind in _VIEWS or _is_uuid(kind)


def unpacked(values: pd.Series[Any]) -> pd.Series[Any]:
    """Sparse values become dense, Arrow's dictionaries categoricals, its views and UUIDs plain."""
    if isinstance(values.dtype, pd.SparseDtype):
        # Unlike to_dense, this widens integers whose gaps are NaN.
        dense = np.asarray(values.array)
        return pd.Series(dense, dtype=dense.dtype)
    array = pa.array(values)
    if pa.types.is_dictionary(array.type):
        return _as_categorical(array)
    plain: pd.Series[Any] = (
        pd.Series(array.to_pylist(), dtype=object) if _is_uuid(array.type) else array.to_pandas()
    )
    return plain


def _as_categorical(array: Any) -> pd.Series[Any]:
    """Arrow allows a null or a repeat among a dictionary's values, and pandas does not."""
    chunks = getattr(array, "chunks", [array]) or [pa.nulls(0, array.type)]
    listed = pa.concat_arrays([chunk.dictionary for chunk in chunks])
    codes, levels = pd.factorize(listed.to_pandas(integer_object_nulls=True))
    ends = np.cumsum([len(chunk.dictionary) for chunk in chunks])
    by_row = [
        np.append(of_chunk, -1)[chunk.indices.cast(pa.int64()).fill_null(-1).to_numpy()]
        for chunk, of_chunk in zip(chunks, np.split(codes, ends[:-1]), strict=True)
    ]
    dtype = pd.CategoricalDtype(levels.infer_objects(), ordered=array.type.ordered)
    return pd.Series(pd.Categorical.from_codes(np.concatenate(by_row), dtype=dtype))


def factorize(values: pd.Series[Any]) -> tuple[pl.Series, pd.Index[Any]]:
    """Sorted codes, null where a value is missing, and the value of each code."""
    codes, levels = pd.factorize(values, sort=True)
    if isinstance(levels, pd.CategoricalIndex) and not levels.ordered:
        # pandas sorts by the list of categories even where that is declared to mean nothing.
        ranks = pd.factorize(levels.astype(levels.categories.dtype), sort=True)[0]
        codes, levels = np.append(ranks, -1)[codes], levels.take(np.argsort(ranks))
    return _with_nulls(codes), levels


def _with_nulls(codes: np.ndarray) -> pl.Series:
    gaps = codes < 0
    return pl.Series(pa.array(codes, mask=gaps) if gaps.any() else codes)


def _is_uuid(kind: Any) -> bool:
    return getattr(kind, "extension_name", None) == "arrow.uuid"


def _to_arrow(values: pd.Series[Any]) -> Any:
    array = pa.array(values, from_pandas=True)
    # Among objects, Arrow takes text for bytes and numbers for times.
    may_hide_a_mix = pa.types.is_binary(array.type) or pa.types.is_temporal(array.type)
    is_mixed = may_hide_a_mix and pd.api.types.infer_dtype(values).startswith("mixed")
    if is_mixed or _is_uuid(array.type):
        raise TypeError
    return array


def _for_polars(array: Any) -> Any:
    """The same values, if polars has their Arrow type, or else the nearest that it has."""
    kind = array.type
    if pa.types.is_decimal256(kind):
        return array.cast(pa.float64())
    if offset := _fixed_offset(kind):
        return array.cast(pa.timestamp(kind.unit, _NAMED_OFFSETS.get(offset, "UTC")))
    return array


def _fixed_offset(kind: Any) -> str | None:
    zone = kind.tz if pa.types.is_timestamp(kind) else None
    return zone if zone and zone[0] in "+-" else None


def _from_levels(
    codes: np.ndarray, levels: pd.Index[Any], is_ordered: bool | None, name: Hashable
) -> pl.Series:
    """Ordered text, periods and intervals become an Enum, and other text a Categorical."""
    if len(levels) == 0:
        return pl.Series([None] * len(codes))
    if isinstance(levels, pd.PeriodIndex | pd.IntervalIndex):
        levels, is_ordered = levels.astype(str), True
    try:
        converted = to_polars(pd.Series(levels), name)
    except MetricsError:
        # The level of another kind, such as "n/a" among numbers, may have been filtered out.
        used = pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype(levels))
        used = used.remove_unused_categories()
        if len(used.categories) == len(levels):
            raise
        return _from_levels(used.codes, used.categories.infer_objects(), is_ordered, name)
    if converted.dtype == pl.String:
        converted = converted.cast(pl.Enum(converted) if is_ordered else pl.Categorical)
    return converted.gather(_with_nulls(codes))


def _from_mixed(values: pd.Series[Any], name: Hashable) -> pl.Series:
    items = [None if is_gap else item for item, is_gap in zip(values, values.isna(), strict=True)]
    examples = {type(item): item for item in items if item is not None}
    if examples and all(issubclass(kind, COLLECTIONS) for kind in examples):
        return as_lists(items, f"column {quote(name)}")
    if all(issubclass(kind, Integral) for kind in examples):
        with suppress(*_REFUSALS):
            return pl.Series([None if i is None else int(i) for i in items], dtype=pl.Int128)
    if all(issubclass(kind, UUID) for kind in examples):
        return pl.Series([None if item is None else str(item) for item in items])
    if all(issubclass(kind, Real | Decimal | np.bool_) for kind in examples):
        with suppress(OverflowError):
            return pl.Series(np.array(items, np.float64))
    raise MetricsError(
        f"column {quote(name)} holds values that are not all numbers or all text, such as "
        f"{listing(examples.values(), 3)}. Convert it first, with pd.to_numeric or astype(str)."
    )
