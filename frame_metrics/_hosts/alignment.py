"""Put a pandas Series or DataFrame in the row order of another, by their indexes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from frame_metrics._core.errors import MetricsError, listing

_BY_POSITION = "pass its .to_numpy()"


@dataclass(frozen=True)
class Alignment:
    """The rows of a call, to which its other pandas objects are matched by index."""

    # What messages call the object that has these rows.
    name: str
    index: pd.Index[Any]
    # Whether a default index here labels the rows, as that of a frame which holds the truth does.
    # Otherwise it may be all that is left of a shuffled one.
    trusts_default_index: bool = False

    def of(self, name: str, values: Any, *, may_lack_rows: bool = False) -> Any:
        """The values in the order of these rows. Where some may lack, those are missing."""
        given, index = values.index, self.index
        if given.equals(index):
            return values
        if not given.is_unique:
            raise self._mismatch(name, "repeats a label")
        is_alike = given.nlevels == index.nlevels
        places = given.get_indexer(index) if is_alike else np.full(len(index), -1)
        lacking = places < 0
        # With as many rows, and an index that only counts them, position may be what is meant.
        has_default = _is_default(given) or _is_default(index)
        may_go_by_position = len(given) == len(index) and has_default
        if lacking.any():
            if may_lack_rows and not may_go_by_position and not lacking.all():
                return values.reindex(index)
            raise self._mismatch(name, f"lacks rows of {self.name}: {listing(index[lacking], 3)}")
        if may_go_by_position and (_is_default(given) or not self.trusts_default_index):
            raise self._doubt(name, given)
        return values.take(places)

    def _mismatch(self, name: str, fault: str) -> MetricsError:
        return MetricsError(
            f"{name} has another index than {self.name}, and {fault}. pandas objects are matched "
            f"by index. To match by position, {_BY_POSITION}."
        )

    def _doubt(self, name: str, given: pd.Index[Any]) -> MetricsError:
        fresh, shuffled, index = (
            (name, self.name, self.index) if _is_default(given) else (self.name, name, given)
        )
        return MetricsError(
            f"{fresh} has the default index 0, 1, 2, ..., but {shuffled} has the index "
            f"{listing(index[:3])}, ..., so their rows pair up differently by position and by "
            f"index. If {name} is in the row order of {self.name}, {_BY_POSITION}. If its index "
            f"names the rows, pass its .loc[index], with the index of {self.name}."
        )


def _is_default(index: pd.Index[Any]) -> bool:
    """Whether it is what pandas gives to values that come without one."""
    return index.name is None and index.equals(pd.RangeIndex(len(index)))
