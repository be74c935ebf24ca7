"""`fm.to_dict`, which turns a result into what an experiment tracker logs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frame_metrics._core.forks import refuse_unsafe_fork

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


def to_dict(table: pd.DataFrame | pl.DataFrame | pl.LazyFrame) -> dict[str, float]:
    """A table of scores as {name: number}, for `mlflow.log_metrics` or `wandb.log`.

    A name is the metric, then the model if there are several, then the keys, joined by "/". A
    total leaves out the keys that it pools, and a missing key reads "null". The ends of an
    interval are metrics too, as in "mae_low/north". Counts of rows are left out, and no answer is
    NaN. Two scores that would get one name are refused.

    Args:
        table: a table of scores, wide or long, or one of `compare` for a list of metrics. Any
            other frame of keys, `metric` and `value` will do too.

    Examples:
        >>> df = pl.DataFrame({"shop": ["a", "b"], "y": 0, "p": [1, 3]})
        >>> fm.to_dict(df.metrics.mae("y", "p", by="shop", total=True))
        {'mae/a': 1.0, 'mae/b': 3.0, 'mae': 2.0}
    """
    refuse_unsafe_fork()
    from frame_metrics._display.named_scores import named_scores
    from frame_metrics._display.reading.recognition import recognise

    return named_scores(recognise(table))


to_dict.__module__ = "frame_metrics"
