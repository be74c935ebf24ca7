import itertools

import duckdb
import pytest

from frame_metrics._engines.remote.backend import Backend
from tests.engines.remote.sessions import ON_SPARK, spark_session


def pytest_itemcollected(item):
    if item.get_closest_marker("spark"):
        # pyspark 4.0 leaves the socket of each result for Python to close.
        item.add_marker(pytest.mark.filterwarnings("ignore:unclosed <socket:ResourceWarning"))


@pytest.fixture(scope="package")
def spark(tmp_path_factory):
    with spark_session("local[2]", tmp_path_factory.mktemp("warehouse")) as session:
        yield session


@pytest.fixture
def in_duckdb():
    names = (f"table{number}" for number in itertools.count())

    def put(frame):
        # Over Arrow data without rows, a call would warn that it may be a used-up stream.
        connection.from_arrow(frame.to_arrow()).create(name := next(names))
        return connection.table(name)

    with duckdb.connect() as connection:
        yield put


@pytest.fixture
def in_spark(spark):
    from pyspark.sql.pandas.types import from_arrow_schema

    def put(frame):
        table = frame.to_arrow()
        # Without a schema, Spark would put times that have no zone into that of the session.
        schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
        return spark.createDataFrame(table, schema)

    return put


@pytest.fixture(params=["duckdb", pytest.param("spark", marks=ON_SPARK)])
def put(request):
    """Puts a polars frame into each engine."""
    return request.getfixturevalue(f"in_{request.param}")


@pytest.fixture
def queries(monkeypatch):
    """Each query that was run, as the engine's own frame, with the number of rows it sent back."""
    run, collected = [], Backend.collected

    def recorded(backend, query):
        table = collected(backend, query)
        run.append((query.to_native(), table.height))
        return table

    monkeypatch.setattr(Backend, "collected", recorded)
    return run
