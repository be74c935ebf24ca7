"""With `series=`, every arrangement of a scaled error is that of errors scaled beforehand."""

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm

_random = np.random.default_rng(0)
NAMES = [f"s{number:02}" for number in range(12)]


def day(number):
    return (number + 20_000).cast(pl.Date)


HISTORY = pl.DataFrame(
    {"id": np.repeat(NAMES, 30), "t": np.tile(np.arange(30), 12), "y": _random.gamma(2, size=360)}
).with_columns(day(pl.col("t")))
WIDE = pl.DataFrame(
    [
        (name, place % 2, cutoff, h, *_random.normal(size=3))
        for place, name in enumerate([*NAMES, "unknown"])
        for cutoff in (10, 20)
        for h in range(1, 5)
    ],
    ["id", "shop", "cutoff", "h", "y", "a", "b"],
    orient="row",
).with_columns(day(pl.col("cutoff")), t=day(pl.col("cutoff") + pl.col("h")))
SCALES = (
    HISTORY.join(WIDE.select("cutoff").unique(), how="cross", maintain_order="left")
    .filter(pl.col("t") <= pl.col("cutoff"))
    .group_by("id", "cutoff")
    .agg(scale=pl.col("y").diff().abs().mean())
)
SCALED = WIDE.join(SCALES, on=["id", "cutoff"], how="left", maintain_order="left").with_columns(
    pl.col("y", "a", "b") / pl.col("scale")
)
MODELS = ["a", "b"]
PAIRS = {"model": "method", "pair_on": ["id", "cutoff", "h"]}
CALLS = {
    "per": lambda on, m: on.evaluate("y", MODELS, [m], per="id", by="h", total=True),
    "per, with an interval": lambda on, m: on.evaluate("y", "a", [m], per="id", ci=0.9),
    "per a weighted pair": lambda on, m: on.evaluate(
        "y", "a", [m], per=fm.per(["id", "cutoff"], weight="h")
    ),
    "windows": lambda on, m: on.evaluate(
        "y", "a", [m], by=["shop", fm.window("t", "2d", "4d")], total=True
    ),
    "rollup": lambda on, m: on.evaluate("y", MODELS, [m], by=["shop", "id"], total="rollup"),
    "compare": lambda on, m: on.compare("y", MODELS, m, per="id"),
    "leaderboard": lambda on, m: on.leaderboard("y", MODELS, m, per="id", by="cutoff"),
    "long": lambda on, m: on.evaluate("y", "p", [m], model="method", by="h", total=True),
    "long, compared": lambda on, m: on.compare("y", "p", m, model="method", per="id"),
    "long, paired": lambda on, m: on.leaderboard("y", "p", m, ci=None, **PAIRS),
}
HOLDERS = {
    "polars": lambda frame: frame,
    "pandas": pl.DataFrame.to_pandas,
    "lazy": pl.DataFrame.lazy,
    "duckdb": lambda frame: duckdb.from_arrow(frame.to_arrow()),
}


def result(name, host, frame, metric):
    if name.startswith("long"):
        index = [column for column in frame.columns if column not in MODELS]
        frame = frame.unpivot(MODELS, index=index, variable_name="method", value_name="p")
    table = CALLS[name](fm.on(HOLDERS[host](frame)), metric)
    return pl.from_pandas(table) if host == "pandas" else table.lazy().collect()


# DuckDB pairs the models of a long frame only by units.
PAIRINGS = [(name, host) for name in CALLS for host in HOLDERS]
PAIRINGS.remove(("long, paired", "duckdb"))


@pytest.mark.parametrize(("name", "host"), PAIRINGS)
def test_mase_is_the_mae_of_scaled_rows(name, host):
    options = {"series": "id", "order_by": "t", "cutoff": "cutoff", "train": HOLDERS[host](HISTORY)}
    found = result(name, host, WIDE, fm.metric("mase", name="score", **options))
    assert_frame_equal(found, result(name, host, SCALED, fm.metric("mae", name="score")))


@pytest.mark.parametrize("host", HOLDERS)
@pytest.mark.parametrize("keys", [{"by": "id"}, {"per": "id", "by": fm.window("t", "1d", "3d")}])
def test_without_series_the_keys_of_groups_and_units_name_them(keys, host):
    past = HISTORY.filter(pl.col("t") <= WIDE["cutoff"].min())
    on, options = fm.on(HOLDERS[host](WIDE)), {"order_by": "t", "train": HOLDERS[host](past)}
    found, right = (
        on.rmsse("y", MODELS, **keys, **options, series=series) for series in (None, "id")
    )
    found, right = (table.collect() if host == "lazy" else table for table in (found, right))
    np.testing.assert_allclose(found["rmsse"].to_numpy(), right["rmsse"].to_numpy())
