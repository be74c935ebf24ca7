"""Write the manual's table of what runs in Spark and DuckDB, by trying each metric on DuckDB.

Run `python -m scripts.write_engine_table` after adding a metric.
"""

from itertools import groupby
from pathlib import Path

import duckdb
import polars as pl

import frame_metrics as fm
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._declaration.definition import REQUIRED

PAGE = Path(__file__).parents[1] / "docs" / "spark-and-duckdb.md"
START, END = "<!-- Written by scripts/write_engine_table.py -->\n", "<!-- End of table -->\n"
DISTANCES = ("euclidean", "sqeuclidean", "manhattan", "cosine")


def runs(definition, **options):
    example = definition.kind.example or definition.family.example
    on = fm.on(duckdb.from_arrow(pl.DataFrame(example.columns).to_arrow()))
    for name, default in definition.defaults.items():
        if default is REQUIRED:
            options[name] = definition.options[name].example
    options |= example.options
    if example.per:
        options["per"] = example.per
    try:
        getattr(on, definition.name)(*example.arguments, **options)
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
