"""Write the manual's table of what runs in Spark and DuckDB, by trying each metric on DuckDB.

Run `python -m scripts.write_engine_table` after adding a metric.
"""

from itertools import groupby
from pathlib import Path

import duckdb

import frame_metrics as fm
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._declaration.definition import GEOMETRY, REQUIRED

PAGE = Path(__file__).parents[1] / "docs" / "spark-and-duckdb.md"
START, END = "<!-- Written by scripts/write_engine_table.py -->\n", "<!-- End of table -->\n"
VALUES = {"order_by": "y", "power": 0, "beta": 2}
DISTANCES = ("euclidean", "sqeuclidean", "manhattan", "cosine")


def runs(definition, **options):
    on = fm.on(duckdb.sql("SELECT 1 AS y"))
    options |= {o: VALUES[o] for o, v in definition.options.items() if v is REQUIRED}
    first = ["y"] if definition.family is GEOMETRY else "y"
    pred = fm.class_scores({0: "y", 1: "y"}) if "k" in definition.options else "y"
    try:
        getattr(on, definition.name)(first, pred, **options)
    except fm.MetricsError as error:
        if "sends back only summaries" not in str(error):
            raise
        return False
    return True


def row(family, definitions):
    sides = {True: [], False: []}
    for definition in definitions:
        name = f"`{definition.name}`"
        if "distance" not in definition.options:
            sides[runs(definition)].append(name)
            continue
        verdicts = {distance: runs(definition, distance=distance) for distance in DISTANCES}
        for side, names in sides.items():
            if distances := [d for d in DISTANCES if verdicts[d] is side]:
                names.append(f"{name} ({', '.join(distances)})")
    return f"| {family.name} | {', '.join(sides[True])} | {', '.join(sides[False])} |\n"


def current():
    families = groupby(dict.fromkeys(DEFINITIONS.values()), lambda definition: definition.family)
    table = "| family | runs in the engine | refused |\n| --- | --- | --- |\n"
    table += "".join(row(*family) for family in families)
    before, rest = PAGE.read_text(encoding="utf-8").split(START)
    return f"{before}{START}\n{table}\n{END}{rest.split(END)[1]}"


if __name__ == "__main__":
    PAGE.write_text(current(), encoding="utf-8")
