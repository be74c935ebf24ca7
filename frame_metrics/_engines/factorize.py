"""Number the distinct values of columns in sorted order. Null is last, and NaN is null."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._engines.chunks import as_array
from frame_metrics._engines.lookup import common_values, look_up
from frame_metrics._engines.ranked.ordering import falling_order
from frame_metrics._kernels import threads
from frame_metrics._kernels.threads import blocks, by_blocks, in_blocks, in_threads, spans

# Up to this many rows, sorting them all is quicker than setting up a join.
MOST_RANKED = 1 << 11
_HELD_AS_INT64 = (
    *(pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32),
    *(pl.Boolean, pl.Date, pl.Enum),
)


def factorize(values: pl.Series) -> tuple[Ints, pl.Series]:
    """Each row's code, and the value of each code."""
    if in_range := _factorize_in_range(values):
        return in_range
    values = values.fill_nan(None) if values.dtype.is_float() else values
    if len(values) < threads.BLOCK_ROWS or values.dtype.is_nested():
        return _factorize_any(values)
    if values.dtype == pl.Categorical:
        return _factorize_categories(values)
    common = common_values(values)
    if common is not None:
        return _factorize_by_lookup(values, common)
    is_sortable = values.dtype in (pl.Float64, pl.Int64, pl.Datetime) and not values.has_nulls()
    return _factorize_by_order(values) if is_sortable else _factorize_any(values)


def combine_codes(parts: Sequence[tuple[Ints, int]]) -> tuple[Ints, list[Ints]]:
    """Codes for the combinations that occur of several (codes, size), and each one's parts."""
    codes, size = parts[0]
    members = [np.arange(size)]
    for minor, minor_size in parts[1:]:
        pair = [(codes, len(members[0])), (minor, minor_size)]
        paired = by_blocks(partial(cell_codes, pair), len(codes), np.int64)
        if _is_narrow(width := len(members[0]) * minor_size, len(paired)):
            codes, occurring = _codes_in_range(paired, 0, width)
        else:
            codes, uniques = factorize(pl.Series(paired))
            occurring = uniques.to_numpy()
        major, last = np.divmod(occurring, max(minor_size, 1))
        members = [*(member[major] for member in members), last]
    return codes, members


def combine_keys(coded: Sequence[tuple[Ints, pl.Series]]) -> tuple[Ints, list[pl.Series]]:
    """From several results of `factorize`: each row's combination, and the keys of each."""
    if len(coded) == 1:
        return coded[0][0], [coded[0][1]]
    codes, members = combine_codes([(codes, len(uniques)) for codes, uniques in coded])
    return codes, [uniques[member] for (_, uniques), member in zip(coded, members, strict=True)]


def cell_codes(parts: Sequence[tuple[Ints, int]], rows: slice) -> Ints:
    """The places of some rows in a table that has an axis for each (codes, size)."""
    cells = parts[0][0][rows]
    for codes, size in parts[1:]:
        cells = cells * size
        cells += codes[rows]
    return cells


def _is_narrow(width: int, rows: int) -> bool:
    return width <= max(2 * rows, 1 << 12)


def _factorize_in_range(values: pl.Series) -> tuple[Ints, pl.Series] | None:
    """Look integers up in a table, if their range is narrow enough for one."""
    if values.null_count() == len(values) or not isinstance(values.dtype, _HELD_AS_INT64):
        return None
    integers = values if values.dtype.is_integer() else values.to_physical()
    parts = [integers[span] for span in spans(len(values), least=1 << 19)]
    ends = in_threads(lambda part: (part.min(), part.max()), parts)
    found = [int(end) for pair in ends for end in pair if end is not None]  # type: ignore[arg-type]
    low, high = min(found), max(found)
    if not _is_narrow(high - low, len(values)) or high >= 1 << 62:
        return None
    has_nulls = values.has_nulls()
    filled = integers.cast(pl.Int64).fill_null(high + 1) if has_nulls else integers
    codes, occurring = _codes_in_range(as_array(filled), low, high - low + 1 + has_nulls)
    uniques = pl.Series(values.name, occurring[: len(occurring) - has_nulls])
    if isinstance(values.dtype, pl.Enum):
        uniques = values.dtype.categories.gather(uniques).alias(values.name)
    uniques = uniques.cast(values.dtype)
    return codes, uniques.extend_constant(None, 1) if has_nulls else uniques


def _codes_in_range(values: Ints, low: int, width: int) -> tuple[Ints, Ints]:
    """Rising codes for integers from `low` to below `low + width`, and the integers that occur."""
    seen = np.zeros(width, np.bool_)

    def above_low(block: slice) -> Ints:
        return np.subtract(values[block], low, dtype=np.int64)

    def mark(span: slice) -> None:
        for block in blocks(span):
            # Often the first block has every integer, and the rest need not be read.
            if not seen.all():
                seen[above_low(block)] = True

    mark(slice(0, min(len(values), 16 * width)))
    if not seen.all():
        in_threads(mark, spans(len(values)))
    occurring = np.flatnonzero(seen)
    if low == 0 and len(occurring) == width and values.dtype == np.int64:
        return values, occurring
    lookup, codes = np.cumsum(seen) - 1, np.empty(len(values), np.int64)
    # A mode other than "raise" lets NumPy write straight to `out`.
    in_blocks(lambda b: lookup.take(above_low(b), out=codes[b], mode="clip"), len(values))
    return codes, occurring + low


def _factorize_categories(values: pl.Series) -> tuple[Ints, pl.Series]:
    """polars numbers categories as it meets them, so its numbers are sorted by their text."""
    codes, numbers = factorize(values.to_physical())
    final, uniques = _factorize_any(_examples(values, codes, len(numbers)))
    return _renumbered(codes, final), uniques


def _factorize_by_lookup(values: pl.Series, known: pl.Series) -> tuple[Ints, pl.Series]:
    codes, missed = look_up(values, known)
    listed = known.extend_constant(None, 1) if values.has_nulls() else known
    if len(missed) == 0:
        return codes, listed
    final, uniques = _factorize_any(pl.concat([listed, values.gather(missed)]))
    if len(uniques) > len(listed):
        codes = _renumbered(codes, final)
    codes[missed] = final[len(listed) :]
    return codes, uniques


def _factorize_by_order(numbers: pl.Series) -> tuple[Ints, pl.Series]:
    """For numbers of which few are equal."""
    order = falling_order(None, 1, as_array(numbers.to_physical()))
    firsts = np.flatnonzero(order.starts_step[:-1])
    codes = order.in_row_order(len(firsts) - order.starts_step[:-1].cumsum())
    return codes, numbers[order.rows[firsts[::-1]].astype(np.uint32)]


def _factorize_any(values: pl.Series) -> tuple[Ints, pl.Series]:
    if values.null_count() == len(values):
        return np.zeros(len(values), np.int64), values.head(1)
    if len(values) <= MOST_RANKED:
        return _factorize_by_rank(values)
    uniques = values.unique().sort(nulls_last=True)
    lookup = uniques.to_frame("key").with_row_index("code")
    coded = values.to_frame("key").join(
        lookup, on="key", how="left", nulls_equal=True, maintain_order="left"
    )
    return coded.get_column("code").to_numpy().astype(np.int64), uniques


def _factorize_by_rank(values: pl.Series) -> tuple[Ints, pl.Series]:
    ranks = values.rank("dense")
    if ranks.has_nulls():
        ranks = ranks.fill_null(ranks.max() + 1)  # type: ignore[operator]
    codes = np.subtract(ranks.to_numpy(), 1, dtype=np.int64)
    return codes, _examples(values, codes, codes.max() + 1)


def _examples(values: pl.Series, codes: Ints, size: int) -> pl.Series:
    """The value of each code, taken from one of its rows."""
    rows = np.full(size, -1)
    for block in blocks(slice(0, len(codes))):
        rows[codes[block]] = np.arange(block.start, block.stop)
        if rows.min() >= 0:
            break
    return values[pl.Series(rows.astype(np.uint32))]


def _renumbered(codes: Ints, new: Ints) -> Ints:
    return by_blocks(lambda block: new.take(codes[block]), len(codes), np.int64)
