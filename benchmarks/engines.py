"""Spark and DuckDB on Parquet files: time beside their native ways, and the driver's memory.

Run `python -m benchmarks.engines`, or with `--rows 1000000` for a quick look.
"""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import frame_metrics as fm

FILES = 10
TURNS = 8
ERRORS = ["me", "mae", "mse", "rmse", "wape", "max_error"]
BY_HAND = """
    SELECT g, avg(y - p), avg(abs(y - p)), avg((y - p) * (y - p)), sqrt(avg((y - p) * (y - p))),
        sum(abs(y - p)) / sum(abs(y)), max(abs(y - p))
    FROM predictions GROUP BY g ORDER BY g
"""


def write(folder, rows):
    """The files, and the AUC of them all. Scores have six decimals, as logged ones often do."""
    random, size = np.random.default_rng(0), rows // FILES
    for index in range(FILES):
        y, score = random.gamma(3, size=size), random.random(size).round(6)
        columns = {"g": random.integers(0, 1000, size), "y": y, "p": y + random.normal(size=size)}
        columns |= {"label": (random.random(size) < score).astype(np.int8), "score": score}
        pl.DataFrame(columns).write_parquet(folder / f"{index}.parquet")
    return pl.read_parquet(folder, columns=["label", "score"]).metrics.roc_auc("label", "score")


@contextmanager
def duckdb_engine(files):
    import duckdb

    spill = str(Path(files[0]).parent / "spill")
    with duckdb.connect(config={"memory_limit": "2GB", "temp_directory": spill}) as connection:
        frame = connection.read_parquet(files)
        frame.create_view("predictions")
        yield frame, lambda: connection.sql(BY_HAND).fetchall(), None


@contextmanager
def spark_engine(files):
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": str(4 * os.cpu_count()),
        "spark.sql.warehouse.dir": str(Path(files[0]).parent / "warehouse"),
    }
    with SparkSession.builder.master("local[*]").config(map=options).getOrCreate() as spark:
        frame = spark.read.parquet(*files)
        frame.createTempView("predictions")
        evaluator = BinaryClassificationEvaluator(rawPredictionCol="score")
        yield frame, lambda: spark.sql(BY_HAND).collect(), lambda: evaluator.evaluate(frame)


def timed(work):
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def best_in_turns(*works):
    """Taking turns spreads the machine's drift and the engine's warming over all sides."""
    turns = [[timed(work)[0] for work in works] for _ in range(TURNS)]
    return np.min(turns, axis=0)


def measure(engine, files, auc):
    """Peak memory in MB, and with the expected `auc` also rows of the table."""
    with engine(files) as (frame, by_hand, evaluator):
        errors = partial(fm.on(frame).evaluate, "y", "p", ERRORS, by="g")
        table = errors()
        ours_auc, found = timed(lambda: fm.on(frame).roc_auc("label", "score"))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        if auc is None:
            return peak, []
        np.testing.assert_allclose(table.select("g", *ERRORS), by_hand(), rtol=1e-9, atol=1e-12)
        np.testing.assert_allclose(found, auc, rtol=1e-9)
        ours, theirs = best_in_turns(errors, by_hand)
        beside = ""
        if evaluator:
            seconds, binned = timed(evaluator)
            beside = f"Spark's evaluator: {seconds:.1f} s, binned, off by {abs(binned - auc):.0e}"
        by_hand = f"by hand: {theirs:.2f} s; ours takes {ours / theirs:.2f}× (target: 1.5×)"
        return peak, [
            f"six errors in 1,000 groups | {ours:.2f} s | {by_hand}",
            f"exact AUC of one group | {ours_auc:.1f} s | {beside}",
        ]


def apart(work, *args):
    """In a new process, so that no earlier job's peak of memory counts."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *args).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000)
    rows = parser.parse_args().rows
    print(f"| engine | {rows:,} rows | frame_metrics | beside |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        auc = apart(write, Path(folder), rows)
        files = sorted(map(str, Path(folder).glob("*.parquet")))
        for name, engine, process in [
            ("DuckDB", duckdb_engine, "the process, with the engine"),
            ("Spark", spark_engine, "the Python driver"),
        ]:
            small, _ = apart(measure, engine, files[:1], None)
            large, lines = apart(measure, engine, files, auc)
            tenth = f"{small:.0f} MB at {rows // FILES:,} rows"
            for line in [*lines, f"peak memory of {process} | {large:.0f} MB | {tenth}"]:
                print(f"| {name} | {line} |", flush=True)


if __name__ == "__main__":
    main()
