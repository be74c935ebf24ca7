"""The first calls that users type: text keys, and no kernels yet, as in any new process."""

from dataclasses import replace
from functools import partial

import polarbearings as pb
import polars as pl

import frame_metrics as fm
from benchmarks import data, peers, speed
from benchmarks.harness import Job, on_both_engines

ERROR = (pl.col("y") - pl.col("p")).abs()
IS_RIGHT = pl.col("actual") == pl.col("predicted")
TEXT_KEYS = partial(data.predictions, 1_000, "text keys")


def beside_polars(metric, columns, by_hand, floor, goal):
    return Job(
        f"{metric}, 2M rows, 30 text keys",
        data.regions,
        lambda df: getattr(df.metrics, metric)(*columns, by="g"),
        on_both_engines("polars", lambda lf: lf.group_by("g").agg(by_hand.alias(metric))),
        None,
        *(floor, goal, ("g",), (metric,)),
    )


def beside_pandas(rows, label, floor, goal):
    def by_hand(df):
        return (df["y"] - df["p"]).abs().groupby(df["g"]).mean().reset_index(name="mae")

    return Job(
        f"mae on pandas, {label} rows, 30 text keys",
        lambda: data.regions(rows).to_pandas(),
        lambda df: df.metrics.mae("y", "p", by="g"),
        {"pandas": by_hand},
        None,
        *(floor, goal, ("g",), ("mae",)),
    )


def with_text_keys(job):
    return replace(job, name=job.name.replace("groups", "text keys"), data=TEXT_KEYS)


def _as_expressions(df):
    return df.lazy().group_by("g").agg(getattr(fm, name)("y", "p") for name in peers.SIX).collect()


_CELLS = ("g", "actual", "predicted")
_JOBS = [
    beside_polars("mae", ("y", "p"), ERROR.mean(), 0.75, 1.5),
    beside_polars("median_ae", ("y", "p"), ERROR.median(), 0.8, 1.5),
    beside_polars("accuracy", ("actual", "predicted"), IS_RIGHT.mean(), 0.6, 1.2),
    Job(
        "confusion_matrix, 2M rows, 30 text keys",
        data.regions,
        lambda df: df.metrics.confusion_matrix("actual", "predicted", by="g"),
        on_both_engines("polars", lambda lf: lf.group_by(_CELLS).len("count")),
        None,
        *(0.7, 1.2, _CELLS, ("count",)),
    ),
    beside_pandas(2_000_000, "2M", 1.5, 3),
    beside_pandas(1_000, "1,000", 0.4, 1),
    speed.six_errors(1_000, 6, 12),
    speed.auc(1_000, 4, 8),
    speed.six_errors(1, 1.2, 3),
    replace(
        speed.six_errors(1_000, 2.2, 4),
        name="six errors as bare expressions, 1,000 groups",
        ours=_as_expressions,
    ),
    Job(
        "mae on a LazyFrame, 1,000 groups",
        data.predictions,
        lambda df: df.lazy().metrics.mae("y", "p", by="g").collect(),
        on_both_engines("polarbearings", lambda lf: lf.group_by("g").agg(mae=pb.mae("y", "p"))),
        None,
        *(0.9, 1.2, ("g",), ("mae",)),
    ),
    # The headline figures.
    with_text_keys(speed.six_errors(1_000, 2, None)),
    with_text_keys(speed.auc(1_000, 2, None)),
    with_text_keys(speed.counts(1_000, speed.GRID, 2, None)),
    Job(
        "mae on pandas, 1,000 text keys",
        lambda: TEXT_KEYS().to_pandas(),
        lambda df: df.metrics.mae("y", "p", by="g"),
        {"groupby + scikit-learn": speed.looped_mae},
        None,
        *(2, None, ("g",), ("mae",)),
    ),
]
JOBS = [replace(job, limit=None, kernels="never") for job in _JOBS]
