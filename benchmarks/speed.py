"""Large jobs with the kernels loaded, each beside every peer that can do it."""

from functools import partial

import genieclust.cluster_validity as genie
import numpy as np
import pandas as pd
import polarbearings as pb
import polars as pl
import polars_ds as pds
import rapidstats
from sklearn import metrics as sk

import frame_metrics as fm
from benchmarks import data, peers
from benchmarks.harness import Job, on_both_engines

GRID = np.linspace(0, 1, 101).tolist()


def read_once(*columns):
    return lambda frame: frame.select(pl.col(columns).sum())


def sort_once(frame):
    return np.sort(frame["s"].to_numpy())


def _grouping(groups):
    keys = ("g",) if groups > 1 else ()
    return keys, list(keys) or None, f"{groups:,} group{'s' * (groups > 1)}"


def six_errors(groups, floor, goal):
    keys, by, label = _grouping(groups)
    queries = {"polars-ds": peers.polars_ds_six, "polarbearings": peers.polarbearings_six}
    contenders = {}
    for name, six in queries.items():
        contenders |= on_both_engines(name, lambda lf, six=six: peers.aggregated(lf, keys, six()))
    return Job(
        f"six errors, {label}",
        partial(data.predictions, groups),
        lambda df: df.metrics.evaluate("y", "p", peers.SIX, by=by),
        contenders,
        read_once(*keys, "y", "p"),
        *(floor, goal, keys, peers.SIX),
    )


def auc(groups, floor, goal):
    keys, by, label = _grouping(groups)
    expression = pb.roc_auc("t", "s").alias("roc_auc")
    contenders = on_both_engines("polarbearings", lambda lf: peers.aggregated(lf, keys, expression))
    if not keys:
        contenders["rapidstats"] = lambda df: rapidstats.metrics.roc_auc(df["t"], df["s"])
        contenders["scikit-learn"] = lambda df: sk.roc_auc_score(df["t"], df["s"])
    if groups <= 1_000:
        plugin = pds.query_roc_auc("t", "s").alias("roc_auc")
        contenders["polars-ds"] = lambda df: peers.aggregated(df.lazy(), keys, plugin).collect()
    return Job(
        f"roc_auc, {label}",
        partial(data.predictions, groups),
        lambda df: df.metrics.roc_auc("t", "s", by=by),
        contenders,
        sort_once,
        *(floor, goal, keys, ("roc_auc",)),
    )


def counts(groups, thresholds, floor, goal):
    keys, by, label = _grouping(groups)
    query = partial(peers.polarbearings_counts, keys=keys, thresholds=thresholds)
    return Job(
        f"counts at {'101 thresholds' if thresholds else 'every threshold'}, {label}",
        partial(data.predictions, groups),
        lambda df: df.metrics.threshold_table("t", "s", thresholds, metrics=[], by=by),
        on_both_engines("polarbearings", query),
        read_once(*keys, "t", "s") if thresholds else sort_once,
        *(floor, goal, (*keys, "threshold"), peers.COUNTS),
    )


def silhouette(features, floor, goal):
    return Job(
        f"silhouette, 20,000 rows, {features} features",
        partial(data.blobs, features),
        lambda d: d[0].metrics.silhouette(d[1], "cluster"),
        {
            "genieclust": lambda d: genie.silhouette_index(d[2], d[3]),
            "scikit-learn": lambda d: sk.silhouette_score(d[2], d[3]),
        },
        None,
        *(floor, goal),
        tolerance=1e-7,  # scikit-learn's matrix products cancel a little
    )


def bootstrap(metric, peer, truth, pred, floor, goal):
    interval = fm.Bootstrap(resamples=1_000)
    theirs = {"rapidstats": partial(_rapidstats_interval, peer, truth, pred)}
    return Job(
        f"1,000 resamples of {metric}, 100,000 rows",
        partial(data.predictions, 1, "plain", 100_000),
        lambda df: getattr(df.metrics, metric)(truth, pred, ci=interval),
        theirs,
        None,
        *(floor, goal, (), (f"{metric}_low", f"{metric}_high")),
        tolerance=2e-3,  # the resamples differ
    )


def _rapidstats_interval(metric, truth, pred, df):
    # Its other method, "poisson", needs more than 16 GB for this job.
    resampler = rapidstats.Bootstrap(iterations=1_000, sampling_method="multinomial", seed=0)
    low, _, high = getattr(resampler, metric)(df[truth], df[pred])
    return low, high


def looped_mae(df):
    errors = df.groupby("g")[["y", "p"]].apply(lambda d: sk.mean_absolute_error(d["y"], d["p"]))
    return errors.reset_index(name="mae")


def _looped_report(df):
    reports = df.groupby("g")[["y", "p"]].apply(
        lambda d: sk.classification_report(d["y"], d["p"], output_dict=True)
    )
    rows = [row for report in reports for row in report.values()]
    return pd.DataFrame({"f1": [row if np.isscalar(row) else row["f1-score"] for row in rows]})


JOBS = [
    six_errors(1, 1, 3),
    auc(1, 4, 10),
    counts(1, None, 2.5, 6),
    counts(1, GRID, 10, 40),
    six_errors(1_000, 6, 20),
    auc(1_000, 4, 10),
    counts(1_000, None, 8, 20),
    counts(1_000, GRID, 50, 400),
    six_errors(100_000, 3, 15),
    auc(100_000, 3, 10),
    Job(
        "mae on pandas, 1,000 groups",
        data.pandas_predictions,
        lambda df: df.metrics.mae("y", "p", by="g"),
        {"groupby + scikit-learn": looped_mae},
        lambda df: [df[name].to_numpy().sum() for name in "gyp"],
        *(15, 60, ("g",), ("mae",)),
    ),
    Job(
        "classification_report on pandas, 10 text classes, 1,000 groups",
        data.pandas_labels,
        lambda df: df.metrics.classification_report("y", "p", by="g"),
        {"groupby + scikit-learn": _looped_report},
        lambda df: [df["g"].to_numpy().sum(), df["y"].max(), df["p"].max()],
        *(30, 200, (), ("f1",)),
    ),
    silhouette(2, 6, 15),
    silhouette(16, 6, 15),
    silhouette(128, 4, 10),
    Job(
        "dunn, 20,000 rows, 16 features",
        partial(data.blobs, 16),
        lambda d: d[0].metrics.dunn(d[1], "cluster"),
        {"genieclust": lambda d: genie.generalised_dunn_index(d[2], d[3], 1, 1)},
        None,
        *(8, 50),
    ),
    bootstrap("roc_auc", "roc_auc", "t", "s", 30, 100),
    bootstrap("rmse", "root_mean_squared_error", "y", "p", 3, None),
]
