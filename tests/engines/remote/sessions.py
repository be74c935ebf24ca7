"""A small Spark on this machine alone."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

ON_SPARK = [pytest.mark.spark, pytest.mark.xdist_group("spark")]


def java_version():
    """Of the Java that Spark would start, or 0. On macOS, `java` exists also without one."""
    home = os.environ.get("JAVA_HOME")
    command = [Path(home, "bin", "java") if home else "java", "-version"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    except OSError:
        return 0
    found = re.search(r'version "(\d+)', answer)
    return int(found[1]) if found else 0


@contextmanager
def spark_session(master, folder):
    sql = pytest.importorskip("pyspark.sql", reason="the Spark tests need pyspark")
    if java_version() < 17:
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
        # Spark 4.0 has the RTRIM collations only on request.
        "spark.sql.collation.trim.enabled": "true",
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
