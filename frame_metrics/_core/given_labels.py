"""Convert a label in an argument to the value that a column with that label would give."""

from __future__ import annotations

import datetime as dt
from collections.abc import Hashable
from decimal import Decimal
from typing import Any

import numpy as np

from frame_metrics._core.errors import MetricsError, quote

_NUMBERS = (int, float, Decimal)
_OTHERS = (str, bytes, dt.date, dt.time, dt.timedelta)


def as_distinct_labels(given: Any) -> tuple[Hashable, ...]:
    """The classes in a `labels=` argument, in its order."""
    values = list(given) if np.iterable(given) and not isinstance(given, str) else []
    labels = tuple(as_label("one of labels", value) for value in values)
    if not labels or len(set(labels)) < len(labels):
        raise MetricsError(f"labels must be a list of distinct labels, not {given!r}.")
    for label in labels:
        if isinstance(label, float | Decimal):
            raise MetricsError(f"one of labels is {label}, but a fractional number is no label.")
    return labels


def as_label(argument: str, value: Any) -> Hashable:
    # The usual labels skip this step, which imports pandas.
    if type(value) not in (str, int, bool):
        value = _as_plain_value(argument, value)
    if not isinstance(value, _NUMBERS + _OTHERS):
        raise MetricsError(f"{argument} must be one label, not {value!r}.")
    if not isinstance(value, _NUMBERS):
        return value
    if not -(2**127) <= value < 2**127:
        raise MetricsError(f"{argument} is {quote(value)}, which is too large for a label.")
    # A gap in a file turns 0 and 1 into 0.0 and 1.0. They are still the labels 0 and 1.
    return value if isinstance(value, int) or value != int(value) else int(value)


def _as_plain_value(argument: str, value: Any) -> Any:
    from uuid import UUID

    import pandas as pd

    if isinstance(value, UUID | pd.Interval | pd.Period):
        return str(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        # In nanoseconds, item() would give an integer.
        value = pd.Series([value]).item()
    elif isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    if pd.api.types.is_scalar(value) and pd.isna(value):
        raise MetricsError(f"{argument} is {value}, but a missing value is no label. Leave it out.")
    return value
