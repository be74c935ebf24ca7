"""A call needs no more of a DuckDB connection than to read, and leaves nothing in it."""

import duckdb
import pytest

import frame_metrics as fm
from tests.engines.remote.agreement import assert_agrees, predictions

FRAME = predictions()
CLASSES = fm.class_scores({"x": "px", "y'": "py", "z": "pz"})
# The calls that send a table of their own to the engine.
CALLS = [
    ("d2_absolute_error", ("y", "p"), {}),
    ("roc_auc", ("kind", CLASSES), {}),
    ("calibration_curve", ("label", "s"), {"strategy": "quantile"}),
    ("silhouette", (["y", "p"], "kind"), {"distance": "sqeuclidean"}),
]
LOCKED = {
    "enable_external_access": False,
    "python_enable_replacements": False,
    "autoload_known_extensions": False,
}


def objects(connection):
    kinds = ("tables", "views", "functions", "types", "variables", "prepared_statements")
    return [connection.sql(f"SELECT count(*) FROM duckdb_{kind}()").fetchall() for kind in kinds]


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "predictions.duckdb"
    with duckdb.connect(path) as connection:
        connection.from_arrow(FRAME.to_arrow()).select(
            "*, '2024-01-01 00:00:00+00'::TIMESTAMPTZ AS moment"
        ).create("predictions")
    return path


@pytest.mark.parametrize(("name", "args", "keywords"), CALLS, ids=[call[0] for call in CALLS])
def test_a_locked_and_read_only_connection(database, name, args, keywords):
    with duckdb.connect(database, read_only=True) as connection:
        for setting, value in LOCKED.items():
            connection.execute(f"SET {setting} = {value}")
        connection.execute("SET lock_configuration = true")
        before, table = objects(connection), connection.table("predictions")
        assert_agrees(lambda _: table, table.pl(), name, *args, **keywords, by=["g", "moment"])
        assert objects(connection) == before


def test_an_open_transaction_is_seen_and_stays_open(database):
    with duckdb.connect(database) as connection:
        before, table = objects(connection), connection.table("predictions")
        connection.begin()
        connection.execute("DELETE FROM predictions WHERE t < 100")
        kept = FRAME.filter(FRAME["t"] >= 100)
        assert_agrees(lambda _: table, kept, "d2_absolute_error", "y", "p", by="g")
        assert objects(connection) == before
        connection.rollback()
        assert len(table) == FRAME.height


TEXTS = [
    *("''", "' '", "'NULL'", "'null'", "' a '", "'a,b'", "'[a]'", "'{a=b}'", "'(a)'", "'ä🙂'"),
    *("''''", "'\"'", r"'\'", r"'\\'", r"'\x41'", "'''); DROP TABLE t; --'", "chr(0)", "chr(10)"),
]
KEYS = {
    "text": TEXTS,
    "enum": [f"{text}::ENUM({', '.join(TEXTS[:-2])})" for text in TEXTS[:-2]],
    "bytes": [f"encode({text})" for text in TEXTS],
    "lists": [*(f"[[{text}, NULL], NULL]" for text in TEXTS), "[]", "[[]]", "[NULL]"],
    "structs": [f"{{'*': {text}, 'a\"b': [1.5]}}" for text in [*TEXTS, "NULL"]],
    "one field": [f"{{'a': {value}}}" for value in (1, 2, "NULL")],
    "maps": [*(f"MAP {{{text}: {text}}}" for text in TEXTS), "MAP {}", "MAP {'a': NULL}"],
    "maps of dates": ["MAP {'a': DATE '2024-01-01'}", "MAP {'a': DATE '2024-01-02'}"],
    "arrays": ["[1, 2]::INTEGER[2]", "[1, NULL]::INTEGER[2]"],
    "doubles": [f"'{x}'::DOUBLE" for x in (0.1, 0.1 + 0.2, 0.3, 5e-324, 1.7e308, "inf", "-inf")],
    "floats": [f"'{x}'::FLOAT" for x in (0.1, 0.10000001, 1e-45, 3.4e38)],
    "integers": [f"{2**64 - step}::UBIGINT" for step in (1, 2)],
    "huge integers": [f"{10**37 + step}::HUGEINT" for step in (1, 2)],
    "decimals": [f"1.{step:030}::DECIMAL(38, 30)" for step in (1, 2)],
    "booleans": ["true", "false"],
    "dates": [f"DATE '{day}'" for day in ("0044-03-15 (BC)", "0001-01-01", "12345-01-01")],
    "times": [f"TIME '12:00:00.00000{step}'" for step in (1, 2)],
    "nanoseconds": [f"TIMESTAMP_NS '2024-01-01 00:00:00.00000000{step}'" for step in (1, 2)],
    "seconds": [f"TIMESTAMP_S '1900-01-01 00:00:0{step}'" for step in (1, 2)],
    "moments": [f"TIMESTAMPTZ '{year}-01-01 00:00:00.000001+00'" for year in (1800, 2024)],
    "uuids": [f"['{digit * 32}'::UUID]" for digit in "0f"],
}


@pytest.mark.parametrize("kind", KEYS)
def test_keys_return_to_the_engine_as_they_left_it(kind):
    keys = ", ".join(f"({key}, {place})" for place, key in enumerate([*KEYS[kind], "NULL"]))
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'Europe/Amsterdam'")
        relation = connection.sql(
            "SELECT key, 10 * place + step AS y, 10 * place + 1 AS p "
            f"FROM (VALUES {keys}) keys(key, place), (VALUES (0), (1), (4)) steps(step)"
        )
        found = fm.on(relation).d2_absolute_error("y", "p", by="key")
    # Each prediction is its group's median, so a row that met another median would show.
    assert found["d2_absolute_error"].to_list() == [0] * (len(KEYS[kind]) + 1)
