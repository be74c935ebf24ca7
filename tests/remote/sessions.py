"""A small Spark on this machine alone."""

import os
import shutil
import sys
from contextlib import contextmanager
from unittest.mock import patch

import pytest

ON_SPARK = [pytest.mark.spark, pytest.mark.xdist_group("spark")]


@contextmanager
def spark_session(master, folder):
    sql = pytest.importorskip("pyspark.sql", reason="the Spark tests need pyspark")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("the Spark tests need Java 17 or later")
    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "1g",
        "spark.executor.memory": "512m",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Europe/Berlin",
        "spark.sql.warehouse.dir": str(folder),
        # This would record the Python line of every expression, at several calls to Java each.
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        # The queries are many and short, so the optimizing compiler would never repay its time.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    }
    local = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with patch.dict(os.environ, local):
        session = sql.SparkSession.builder.master(master).config(map=options).getOrCreate()
    try:
        yield session
    finally:
        session.stop()
