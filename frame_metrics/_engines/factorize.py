"""Number the distinct values of columns in sorted order. Null is last, and NaN is null."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Ints
from frame_metrics._engines.chunks import as_array
from frame_metrics._kernels import codes as kernels
from frame_metrics._kernels.threads import in_threads, spans

# A string view holds text of up to this many bytes in itself, so the view identifies the text.
INLINE_BYTES = 12
_HELD_AS_INT64 = (
    *(pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32),
    *(pl.Boolean, pl.Date, pl.Enum),
)


def factorize(values: pl.Series) -> tuple[Ints, pl.Series]:
    """Each row's code, and the value of each code."""
    dtype = values.dtype
    if in_range := _factorize_in_range(values):
        return in_range
    values = values.fill_nan(None) if dtype.is_float() else values
    if not kernels.HASHING.repays(5e-8 * len(values)):
        return _factorize_by_join(values)

    def by_words(words: Array) -> tuple[Ints, pl.Series]:
        return kernels.hashed_codes(words, lambda rows: _factorize_by_join(values.gather(rows)))

    if (words := _words(values)) is not None:
        return by_words(words)
    if isinstance(dtype, pl.String):
        parts = spans(len(values))
        hashes = in_threads(lambda span: values[span].hash().to_numpy(), parts)
        codes, uniques = by_words(np.concatenate(hashes).view(np.int64)[:, None])
        # Two texts can share a hash, however rarely.
        if all(in_threads(lambda s: uniques.gather(codes[s]).equals(values[s]), parts)):
            return codes, uniques
    return _factorize_by_join(values)


def combine_codes(parts: Sequence[tuple[Ints, int]]) -> tuple[Ints, list[Ints]]:
    """Codes for the combinations that occur of several (codes, size), and each one's parts."""
    codes, size = parts[0]
    members = [np.arange(size)]
    for minor, minor_size in parts[1:]:
        paired = kernels.pair_codes(codes, minor, minor_size)
        if _is_narrow(width := len(members[0]) * minor_size, len(paired)):
            codes, occurring = kernels.codes_in_range(paired, 0, width)
        else:
            codes, uniques = factorize(pl.Series(paired))
            occurring = uniques.to_numpy()
        major, last = np.divmod(occurring, max(minor_size, 1))
        members = [*(member[major] for member in members), last]
    return codes, members


def combine_keys(coded: Sequence[tuple[Ints, pl.Series]]) -> tuple[Ints, list[pl.Series]]:
    """From several results of `factorize`: each row's combination, and the keys of each."""
    codes, members = combine_codes([(codes, len(uniques)) for codes, uniques in coded])
    return codes, [uniques[member] for (_, uniques), member in zip(coded, members, strict=True)]


def _is_narrow(width: int, rows: int) -> bool:
    return width <= max(2 * rows, 1 << 12)


def _factorize_in_range(values: pl.Series) -> tuple[Ints, pl.Series] | None:
    """Look integers up in a table, if their range is narrow enough for one."""
    if values.null_count() == len(values) or not isinstance(values.dtype, _HELD_AS_INT64):
        return None
    integers = (values if values.dtype.is_integer() else values.to_physical()).cast(pl.Int64)
    low, high = (int(end) for end in (integers.min(), integers.max()))  # type: ignore[arg-type]
    if not _is_narrow(high - low, len(values)) or high >= 1 << 62:
        return None
    has_nulls = values.has_nulls()
    filled = integers.fill_null(high + 1) if has_nulls else integers
    codes, occurring = kernels.codes_in_range(as_array(filled), low, high - low + 1 + has_nulls)
    uniques = pl.Series(values.name, occurring[: len(occurring) - has_nulls])
    if isinstance(values.dtype, pl.Enum):
        uniques = values.dtype.categories.gather(uniques).alias(values.name)
    uniques = uniques.cast(values.dtype)
    return codes, uniques.extend_constant(None, 1) if has_nulls else uniques


def _words(values: pl.Series) -> Array | None:
    """Each value as one or two integers that identify it, where there is such a form."""
    if isinstance(values.dtype, pl.String):
        if values.head(100).str.len_bytes().gt(INLINE_BYTES).any():
            return None
        text = values.rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
        views = np.frombuffer(text.buffers()[1], np.int64).reshape(-1, 2)
        words = views[text.offset : text.offset + len(text)]
        if words.view(np.uint32)[:, 0].max() > INLINE_BYTES:
            return None
    elif (physical := values.to_physical()).dtype in (*_HELD_AS_INT64, pl.UInt64, pl.Float64):
        numbers = physical.fill_null(strategy="zero").to_numpy()
        is_wide = numbers.itemsize == 8
        words = (numbers.view(np.int64) if is_wide else numbers.astype(np.int64))[:, None]
    else:
        return None
    if values.has_nulls():
        # No string has a length of -1, and no number has two words that differ.
        words = np.where(values.is_null().to_numpy()[:, None], np.array([-1, 0]), words)
    return words


def _factorize_by_join(values: pl.Series) -> tuple[Ints, pl.Series]:
    if values.null_count() == len(values):
        return np.zeros(len(values), np.int64), values.head(1)
    uniques = values.unique().sort(nulls_last=True)
    lookup = uniques.to_frame("key").with_row_index("code")
    coded = values.to_frame("key").join(
        lookup, on="key", how="left", nulls_equal=True, maintain_order="left"
    )
    return coded.get_column("code").to_numpy().astype(np.int64), uniques
