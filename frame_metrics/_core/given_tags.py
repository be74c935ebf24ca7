"""Make one List column of tags that come as a Python list, tuple, set or array in each row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.errors import MetricsError, listing

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def as_lists(rows: Sequence[Any], described: str) -> pl.Series:
    """Each row is one of the `COLLECTIONS`, or None."""
    plain = [None if row is None else [*map(_as_element, row)] for row in rows]
    examples = {type(tag): tag for row in plain for tag in row or () if tag is not None}
    kinds = set(examples)
    if len(kinds) > 1 and not kinds <= {int, float}:
        raise MetricsError(
            f"the lists in {described} hold values that are not all numbers or all text, such as "
            f"{listing(examples.values(), 3)}. Convert them all to one type."
        )
    inner = pl.Series(list(examples.values()), strict=False).dtype
    return pl.Series(plain, dtype=pl.List(inner), strict=False)


def _as_element(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and value != value else value
