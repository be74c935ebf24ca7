"""The time that macro F1 takes on sets of tags, beside scikit-learn on 0/1 matrices."""

from functools import partial

import numpy as np
import polars as pl
from sklearn.metrics import f1_score

import frame_metrics as fm
from benchmarks.harness import against_targets, best_time, duration, print_table

TAGS = [f"tag {index}" for index in range(20)]
FLOOR, GOAL = 10, 50


def matrices(rows):
    """Three tags a row on average, and one decision in twenty wrong."""
    rng = np.random.default_rng(0)
    truth = rng.random((rows, len(TAGS))) < 0.15
    pred = truth ^ (rng.random(truth.shape) < 0.05)
    return truth.astype(np.int64), pred.astype(np.int64)


def as_lists(matrix):
    flagged = (pl.when(pl.col(tag) == 1).then(pl.lit(tag)) for tag in TAGS)
    return pl.DataFrame(matrix, TAGS).select(pl.concat_list(flagged).list.drop_nulls()).to_series()


def jobs(truth, pred):
    names = [[f"{side} {tag}" for tag in TAGS] for side in ("true", "predicted")]
    columns = pl.DataFrame(np.hstack([truth, pred]), [*names[0], *names[1]])
    sets = [fm.label_set(dict(zip(TAGS, side, strict=True))) for side in names]
    lists = pl.DataFrame({"y": as_lists(truth), "p": as_lists(pred)})
    return {
        "lists of text": partial(lists.metrics.f1, "y", "p"),
        "0/1 columns": partial(columns.metrics.f1, *sets),
        "Boolean columns": partial(columns.cast(pl.Boolean).metrics.f1, *sets),
        "0/1 matrices": partial(fm.f1, truth, pred),
    }


def _time_rows(rows):
    truth, pred = matrices(rows)
    theirs, expected = best_time(partial(f1_score, truth, pred, average="macro"))
    for name, job in jobs(truth, pred).items():
        ours, found = best_time(partial(job, average="macro"))
        np.testing.assert_allclose(found, expected, rtol=1e-9)
        yield name, duration(ours), duration(theirs), *against_targets(theirs / ours, FLOOR, GOAL)


def report(rows=500_000):
    job = f"macro F1, {rows:,} rows, {len(TAGS)} tags"
    header = [job, "frame_metrics", "scikit-learn", "ratio", "floor / goal", "verdict"]
    print_table(header, _time_rows(rows))
