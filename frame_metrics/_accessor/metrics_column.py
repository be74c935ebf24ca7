"""`df.metrics` on pandas, where the caller may mean a column or an attribute of that name."""

from __future__ import annotations

from typing import Any, NoReturn

import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from frame_metrics._accessor.accessor import FrameMetrics
from frame_metrics._accessor.grouped import GroupedMetrics
from frame_metrics._core.errors import MetricsError, warn

_WAY_OUT = 'df.metrics is the accessor of frame_metrics. For the column, write df["metrics"].'


class AccessorBesideColumn(FrameMetrics[pd.DataFrame, float]):
    """The accessor of a frame with a column "metrics". It refuses to be taken for that column.

    A plain object would let `df.metrics == "a"` be False, and `df["b"] = df.metrics` fill a column.
    """

    def _refuse(self, *args: object, **options: object) -> NoReturn:
        raise MetricsError(_WAY_OUT)

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __len__ = __iter__ = __getitem__ = __setitem__ = __array__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = _refuse

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)  # type: ignore[misc]
        except AttributeError as error:
            raise AttributeError(f"{error} {_WAY_OUT}", name=name, obj=self) from None


class GroupedColumnBesideAccessor(SeriesGroupBy):  # type: ignore[type-arg]
    """The groups of a column "metrics". The names that pandas lacks lead to the accessor."""

    _metrics: GroupedMetrics

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and hasattr(GroupedMetrics, name):
            return getattr(self._metrics, name)
        return super().__getattr__(name)


def column_of_groups(grouped: Any) -> Any:
    """`df.groupby(keys).metrics` stays the column, as it is without the library."""
    if isinstance(grouped, DataFrameGroupBy) and grouped._selection is not None:
        # pandas refuses to select twice, so the column cannot be meant.
        return GroupedMetrics(grouped)
    column = grouped["metrics"]
    if type(column) is SeriesGroupBy:
        column.__class__ = GroupedColumnBesideAccessor
        vars(column)["_metrics"] = GroupedMetrics(grouped)
    return column


def assign(frame: pd.DataFrame, value: Any) -> None:
    """`frame.metrics = value`, by pandas' rules for any other name."""
    is_attribute = "metrics" in vars(frame) or "metrics" in frame._metadata
    if not is_attribute and "metrics" in frame.columns:
        frame["metrics"] = value
        return
    if not is_attribute and pd.api.types.is_list_like(value):
        warn(
            "df.metrics = ... makes no column, but an attribute that hides the accessor on this "
            'frame. To make a column, write df["metrics"] = ...'
        )
    vars(frame)["metrics"] = value


def delete(frame: pd.DataFrame) -> None:
    """`del frame.metrics`, which in pandas removes an attribute and never a column."""
    if "metrics" not in vars(frame):
        raise AttributeError(_WAY_OUT)
    del vars(frame)["metrics"]
