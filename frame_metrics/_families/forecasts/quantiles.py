"""`fm.quantiles` and `fm.interval`: one model's prediction as several quantiles."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, require_number
from frame_metrics._declaration.options import as_plain
from frame_metrics._evaluation.inputs import ColumnsByLabel

MEDIAN = 0.5
# Quantiles this close are the same one, so that a Float32 0.9 pairs with 0.1.
SAME_QUANTILE = 1e-7


class Quantiles(ColumnsByLabel):
    """What `fm.quantiles` and `fm.interval` return: one model's columns, lowest quantile first."""

    _maker = "quantiles"

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        if not isinstance(columns, Mapping) or not columns:
            raise MetricsError('quantiles takes {quantile: column}, such as {0.9: "q90"}.')
        by_share = {_share("a quantile", given): column for given, column in columns.items()}
        if len(by_share) < len(columns):
            raise MetricsError(f"two of the quantiles {listing(columns)} are the same. Drop one.")
        super().__init__({share: by_share[share] for share in sorted(by_share)})

    def __reduce__(self) -> tuple[Any, ...]:
        return quantiles, (self._columns,)

    @classmethod
    def _one_of(cls, columns: Mapping[Any, Column], label: Hashable) -> Column:
        wanted = MEDIAN if label is None else label
        if (found := column_at(columns, wanted)) is None:
            raise MetricsError(
                f"a metric of one value reads the {wanted} quantile, but the prediction has only "
                f"{listing(columns)}. Add it to fm.quantiles(...), or pass one column."
            )
        return found


def quantiles(columns: Mapping[Any, Any]) -> Quantiles:
    """One model's predicted quantiles, so that they are not taken for several models.

    A row that lacks one of them is missing. Metrics of one value, such as `mae`, read the median.

    Args:
        columns: {quantile: column}, with quantiles between 0 and 1.

    Examples:
        >>> df = pl.DataFrame({"y": [5, 10], "q10": [2, 2], "q50": [4, 4], "q90": [5, 8]})
        >>> pred = fm.quantiles({0.1: "q10", 0.5: "q50", 0.9: "q90"})
        >>> df.metrics.evaluate("y", pred, ["coverage", "mae"]).rows()
        [(2, 0, 0.5, 3.5)]
    """
    return Quantiles(columns)


def interval(low: Any, high: Any, level: float) -> Quantiles:
    """One model's central prediction interval: the quantiles (1 − level) / 2 and (1 + level) / 2.

    Args:
        low: the column of its lower ends.
        high: the column of its upper ends.
        level: the share of the truths that it is meant to hold, such as 0.8.

    Examples:
        >>> df = pl.DataFrame({"y": [5, 10], "low": [2, 2], "high": [5, 8]})
        >>> df.metrics.coverage("y", fm.interval("low", "high", level=0.8))
        0.5
    """
    tail = (1 - _share("level", level)) / 2
    return Quantiles({tail: low, 1 - tail: high})


quantiles.__module__ = interval.__module__ = "frame_metrics"


def column_at(columns: Mapping[float, Column], quantile: Any) -> Column | None:
    nearest = min(columns, key=lambda given: abs(given - quantile))
    return columns[nearest] if abs(nearest - quantile) <= SAME_QUANTILE else None


def require_share(name: str, value: Any) -> None:
    """Forecasting libraries give levels as percentages, so the error converts those."""
    try:
        require_number(name, value, 0, 1, exclusive=True)
    except MetricsError as error:
        if isinstance(value, int | float) and 1 < value < 100:
            raise MetricsError(f"{error} For {value:g}%, pass {value / 100:g}.") from None
        raise


def _share(name: str, value: Any) -> float:
    value = as_plain(name, value)
    require_share(name, value)
    # Rounded, or results would show the 0.30000000000000004 of np.arange(0.1, 1, 0.1).
    return float(f"{float(value):.14g}")
