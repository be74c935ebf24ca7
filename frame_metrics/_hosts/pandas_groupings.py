"""Read the frame and the keys back from what pandas' `groupby` returned."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from frame_metrics._core.errors import MetricsError


def frame_and_keys(grouped: Any) -> tuple[pd.DataFrame, list[Any]]:
    if not isinstance(grouped.obj, pd.DataFrame):
        raise MetricsError(
            ".metrics needs the groups of a frame, and these are of one column. Leave the "
            'selection out, as in df.groupby("shop").metrics.mae("y", "p").'
        )
    # Only pandas 2 has an axis. As an attribute, pandas 3 would look for a column of that name.
    if vars(grouped).get("axis"):
        raise MetricsError(".metrics scores groups of rows, but axis=1 groups the columns.")
    return _selected(_in_first_order(grouped), grouped), _keys(grouped)


def _keys(grouped: Any) -> list[Any]:
    frame, keys, level = grouped.obj, grouped.keys, grouped.level
    if level is not None:
        if keys is not None:
            raise MetricsError(
                ".metrics cannot read a groupby that has both keys and level=. Put the level "
                "among the keys, by its name or as pd.Grouper(level=...)."
            )
        levels = level if pd.api.types.is_list_like(level) else [level]
        return [pd.Grouper(level=one) for one in levels]
    if not isinstance(keys, list):
        return [keys]
    # To pandas, a list as long as the frame has a value for each row, unless all are labels.
    is_one_key = (
        len(keys) == len(frame)
        and all(map(pd.api.types.is_scalar, keys))
        and not all(key in frame.columns or key in frame.index.names for key in keys)
    )
    return [pd.Series(keys, index=frame.index)] if is_one_key else keys


def _in_first_order(grouped: Any) -> pd.DataFrame:
    """A lone Grouper has pandas sort the rows. Arrays in the call are in the caller's order."""
    frame, key = grouped.obj, grouped.keys
    if not isinstance(key, pd.Grouper):
        return frame
    grouper: Any = key
    if grouper.freq is not None:
        order = grouped._grouper.indexer
        return frame if order is None else frame.take(np.argsort(order))
    if grouper.sort:
        raise MetricsError(
            "pd.Grouper(sort=True) has reordered the rows, so .metrics cannot match arrays to "
            "them. Leave sort= out: the result is sorted by key anyway."
        )
    return frame


def _selected(frame: pd.DataFrame, grouped: Any) -> pd.DataFrame:
    """After `groupby(...)[columns]`, only those and the keys, which pandas calls exclusions."""
    if grouped._selection is None:
        return frame
    chosen = grouped._selection if isinstance(grouped._selection, list) else [grouped._selection]
    keys = [label for label in grouped.exclusions if label in frame.columns]
    return frame[list(dict.fromkeys([*keys, *chosen]))]
