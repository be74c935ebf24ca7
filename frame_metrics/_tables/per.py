"""`fm.per`: which units to score apart, and how to average them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from frame_metrics._core.errors import require_choice


@dataclass(frozen=True, eq=False, repr=False)
class Per:
    """What `fm.per` returns."""

    keys: Any
    weight: Any = None
    average: str = "mean"

    def __repr__(self) -> str:
        return f"per({self.keys!r}, weight={self.weight!r}, average={self.average!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(per, weight=self.weight, average=self.average), (self.keys,)  # type: ignore[arg-type]


def per(keys: Any, *, weight: Any = None, average: Literal["mean", "median"] = "mean") -> Per:
    """Pass this as `per=` to weigh the units, or to take their median.

    Args:
        keys: a key or a list of keys that name a unit, such as a user or a series.
        weight: a unit counts as this column's sum over its scored rows. `pl.lit(1)` weighs by size.
            By default units count alike.
        average: how to average the units' scores.

    Examples:
        >>> df = pl.DataFrame({"shop": [*"aaab"], "y": 0, "p": [1, 1, 1, 5]})
        >>> df.metrics.mae("y", "p", per="shop")
        3.0
        >>> df.metrics.mae("y", "p", per=fm.per("shop", weight=pl.lit(1)))
        2.0
    """
    require_choice("average", average, ("mean", "median"))
    return Per(keys, weight, average)


per.__module__ = "frame_metrics"
