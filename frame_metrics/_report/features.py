"""The columns by which a report has `diagnose` slice the rows."""

from __future__ import annotations

from typing import Any

import polars as pl

from frame_metrics._core.libraries import is_instance
from frame_metrics._evaluation.window import Window
from frame_metrics._hosts.given_values import as_series, holds_values
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.subject import Subject


def features_of(inquiry: Inquiry) -> list[Any]:
    """The keys and the features. Whole numbers that are given as both are searched as a key."""
    subject, columns = inquiry.subject, inquiry.subject.columns
    keys = {columns.column(key).name: key for key in inquiry.keys if not isinstance(key, Window)}
    ids = {name: _as_text(subject, key) for name, key in keys.items() if _holds_ids(subject, key)}
    features = [(columns.column(feature).name, feature) for feature in inquiry.features]
    only_keys = [(name, key) for name, key in keys.items() if name not in dict(features)]
    return [ids.get(name, spec) for name, spec in (*only_keys, *features)]


def _holds_ids(subject: Subject, key: object) -> bool:
    columns = subject.columns
    return columns.column(key).dtype.is_numeric() and columns.labels(key) is not None


def _as_text(subject: Subject, ids: Any) -> object:
    """`diagnose` would cut numbers into ranges. pandas holds ids as floats if one is missing."""
    source, column = subject.calls.source, subject.columns.column(ids)
    if is_instance(ids, "pandas", "Series"):
        # It must keep its index, by which it is matched to the rows.
        return source.call_on(source.call_on(ids, "convert_dtypes"), "astype", "string")
    if holds_values(ids):
        ids = source.written(as_series(ids, column.name), f"pl.Series({source.of(ids)})")
    else:
        ids = source.column(ids)
    if not column.dtype.is_integer():
        ids = source.call_on(ids, "cast", pl.Int64, strict=False)
    return source.call_on(ids, "cast", pl.String)
