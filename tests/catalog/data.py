"""Rows for every case: ordinary groups, groups with gaps, and groups that have no answer."""

import numpy as np
import polars as pl

from tests.catalog.family import CLASS_COLUMNS

QUANTILE_SHIFTS = {"lowest": -3, "low": -1.5, "high": 1, "highest": 2.5}


def ordinary(n, seed):
    """Rounded values, so that there are ties, zeros and scores on the edges of bins."""
    rng = np.random.default_rng(seed)
    y = rng.normal(2, 3, n).round(1)
    p = (y + rng.normal(0.5, 2, n)).round(1)
    is_true, kind = rng.integers(0, 2, n), rng.integers(0, 4, n)
    score = (0.2 * is_true + rng.uniform(0, 0.8, n)).round(1)
    odds = rng.integers(1, 5, (n, 4)) + 2 * np.eye(4)[kind]
    cluster = np.where(rng.random(n) < 0.5, kind % 3, rng.integers(-1, 3, n))
    columns = {
        "time": rng.permutation(n) + 1000 * seed,
        "y": y,
        "p": p,
        "y_above_0": abs(y) + 0.25,
        "p_above_0": abs(p) + 0.25,
        "is_true": is_true,
        "is_flagged": np.where(rng.random(n) < 0.7, is_true, 1 - is_true),
        "score": score,
        "complement": 1 - score,
        "logit": (rng.normal(0, 1, n) + (kind == 1)).round(1),
        "cut": rng.choice([-0.5, 0.0, 0.3], n),
        "kind": np.array([*"abcd"])[kind],
        "guess": np.array([*"abcde"])[np.where(rng.random(n) < 0.5, kind, rng.integers(0, 5, n))],
        **dict(zip(CLASS_COLUMNS.values(), odds.T / odds.sum(axis=1), strict=True)),
        "cluster": cluster,
        "x1": rng.normal(2 * cluster, 1).round(2),
        "x2": rng.normal(1, 2, n).round(2),
        "times": rng.integers(0, 4, n),
        "share": rng.uniform(0.05, 3, n),
        **{name: (p + shift * (1 + score)).round(1) for name, shift in QUANTILE_SHIFTS.items()},
        "relevance": is_true * (1 + kind % 3),
    }
    return pl.DataFrame(columns)


def _with_gaps(frame):
    """Each column lacks rows of its own, as null and, among floats, as NaN."""
    rng = np.random.default_rng(0)

    def holed(column):
        nulls, nans = rng.choice(len(column), (2, 2), replace=False)
        column = column.clone().scatter(np.sort(nulls), None)
        return column.scatter(np.sort(nans), np.nan) if column.dtype.is_float() else column

    return pl.DataFrame([holed(column) for column in frame])


def _groups():
    few = ordinary(6, 9).with_columns(times=pl.Series([1, 2, 1, 3, 1, 1]))
    first = pl.col("y", "y_above_0", "is_true", "kind", "cluster").first()
    perfect = {"p": "y", "p_above_0": "y_above_0", "is_flagged": "is_true", "guess": "kind"}
    return {
        "a first": ordinary(30, 1),
        "a second": ordinary(17, 2),
        "all missing": few.clear(3),
        "constant": few.with_columns(first),
        "gaps": _with_gaps(ordinary(28, 3)),
        "negative": few.with_columns(
            y=0.0, is_true=0, is_flagged=0, score=0.0, complement=1.0, relevance=0
        ),
        "one row": few.head(1),
        "perfect": few.with_columns(**perfect, cluster=pl.col("kind").rank("dense")),
        "two classes": ordinary(20, 4).filter(pl.col("kind").is_in(["b", "d"])),
        "weightless": few.with_columns(times=0, share=0.0),
        None: ordinary(8, 5),
    }


GROUPS = {key: rows.cast(ordinary(1, 0).schema) for key, rows in _groups().items()}
ROWS = (
    pl.concat(
        rows.with_columns(pl.col("time") + 100 * place, g=pl.lit(key, pl.String))
        for place, (key, rows) in enumerate(GROUPS.items())
    )
    .sample(fraction=1, shuffle=True, seed=0)
    .rechunk()
)
