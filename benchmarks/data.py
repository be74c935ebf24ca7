"""Seeded inputs, in random row order."""

from functools import lru_cache

import numpy as np
import polars as pl

ROWS = 5_000_000
ITEMS_A_QUERY = 100


@lru_cache(maxsize=1)
def predictions(groups=1_000, shape="plain", rows=ROWS):
    """A key `g`, amounts `y` with predictions `p`, and labels `t` with scores `s`."""
    rng = np.random.default_rng(0)
    y, t = rng.lognormal(4, 0.5, rows), (rng.random(rows) < 0.3).astype(np.int64)

    def model(suffix=""):
        noisy, logit = y * rng.lognormal(0, 0.2, rows), rng.normal(1.5 * t - 1, 1)
        return {f"p{suffix}": noisy, f"s{suffix}": 1 / (1 + np.exp(-logit))}

    frame = pl.DataFrame({"g": rng.integers(0, groups, rows), "y": y, "t": t, **model()})
    rare = pl.Series(rng.random(rows) < 0.01)
    changes = {
        "plain": dict,
        "text keys": lambda: {"g": pl.format("shop {}", "g")},
        "long text keys": lambda: {"g": pl.format("customer segment {}", "g")},
        "two keys": lambda: {"g": pl.col("g") // 25, "h": pl.col("g") % 25},
        "one giant group": lambda: {"g": pl.when(rare).then("g").otherwise(0)},
        "weights": lambda: {"w": rng.random(rows) + 0.5},
        "1% missing": lambda: {name: pl.when(~rare).then(name) for name in "ps"},
        "heavy ties": lambda: {"s": pl.col("s").round(2), "p": pl.col("p").round(0)},
        "five models": lambda: {k: v for i in range(1, 5) for k, v in model(i).items()},
    }
    return frame.with_columns(**changes[shape]()).rechunk()


def results(rows=ROWS):
    """A query `q`, grades `y` from 0 to 3, and scores `s` without ties."""
    rng = np.random.default_rng(0)
    y = rng.choice(4, rows, p=[0.6, 0.2, 0.1, 0.1])
    queries = rng.integers(0, rows // ITEMS_A_QUERY, rows)
    return pl.DataFrame({"q": queries, "y": y, "s": rng.normal(0.5 * y)})


@lru_cache(maxsize=1)
def pandas_predictions():
    return predictions().to_pandas()


def _labels(rng, rows):
    """Ten classes as text, predicted correctly seven times in ten."""
    names = pl.Series([f"class {letter}" for letter in "abcdefghij"])
    actual = rng.integers(0, 10, rows)
    predicted = np.where(rng.random(rows) < 0.7, actual, rng.integers(0, 10, rows))
    return names[actual], names[predicted]


@lru_cache(maxsize=1)
def pandas_labels(rows=ROWS):
    rng = np.random.default_rng(0)
    actual, predicted = _labels(rng, rows)
    return pl.DataFrame(
        {"g": rng.integers(0, 1_000, rows), "y": actual, "p": predicted}
    ).to_pandas()


@lru_cache(maxsize=1)
def regions(rows=2_000_000):
    """Predictions in 30 regions named by text, with labels `actual` and `predicted`."""
    actual, predicted = _labels(np.random.default_rng(1), rows)
    named = {"g": pl.format("region {}", "g"), "actual": actual, "predicted": predicted}
    return predictions(30, "plain", rows).with_columns(**named).rechunk()


@lru_cache(maxsize=1)
def blobs(features, rows=20_000):
    """Eight overlapping clusters, as a frame and as the arrays that the peers take."""
    rng = np.random.default_rng(0)
    cluster = rng.integers(0, 8, rows)
    points = rng.normal(0, 1, (8, features))[cluster] + rng.normal(0, 1, (rows, features))
    frame = pl.DataFrame(points).with_columns(cluster=cluster)
    return frame, frame.columns[:-1], points, cluster
