"""Seeded lists, and a call for each of them on every host."""

import duckdb
import numpy as np
import polars as pl

import frame_metrics as fm
from tests.catalog.cases import METRICS
from tests.support import hosts

NAMES = [metric.name for metric in METRICS if metric.family.name == "search"]
HOSTS = [*hosts.HOSTS, "duckdb"]


def call(host, frame, method, /, *args, **kwargs):
    if host != "duckdb":
        return hosts.call(host, frame, method, *args, **kwargs)
    with duckdb.connect() as connection:
        connection.from_arrow(frame.to_arrow()).create("items")
        return getattr(fm.on(connection.table("items")), method)(*args, **kwargs)


def at_depths(*depths):
    """Every metric at each `k`, as the column "<name>@<k>"."""
    return [fm.metric(name, name=f"{name}@{k}", k=k) for name in NAMES for k in depths]


def each_query(host, frame, metrics, **shared):
    return call(host, frame, "evaluate", "grade", "s", metrics, by="q", per="q", **shared)


def random_lists(rows=600, queries=12, seed=0):
    """In no order, with distinct scores and no gaps."""
    rng = np.random.default_rng(seed)
    grade = rng.choice(4, rows, p=[0.6, 0.2, 0.1, 0.1])
    score = rng.normal(0.3 * grade)
    return pl.DataFrame({"q": rng.integers(0, queries, rows), "grade": grade, "s": score})


def with_gaps(frame, *names, share=0.15):
    rng = np.random.default_rng(1)
    return frame.with_columns(
        pl.when(pl.Series(rng.random(frame.height) > share)).then(name) for name in names
    )
