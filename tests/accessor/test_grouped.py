"""`.metrics` of a grouped frame is `by=` with its keys. The host's own groups are the reference."""

import inspect
import pickle
import pydoc

import numpy as np
import pandas as pd
import polars as pl
import polars.selectors as cs
import polars.testing
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import frame_metrics as fm
from tests.support.calls import DESCRIPTIVE, KEYED, ROWS

POLARS = pl.DataFrame(ROWS)
FRAMES = {"polars": POLARS, "lazy": POLARS.lazy(), "pandas": pd.DataFrame(ROWS)}
# Out of order in its index and in time, so that rows which are paired wrongly show.
PANDAS = (
    pd.DataFrame(ROWS)
    .assign(day=pd.date_range("2024-01-01", periods=48), error=lambda df: (df.x - df.s).abs())
    .set_index(["row", "w"])
    .sample(frac=1, random_state=0)
)
ERROR = (pl.col("x") - pl.col("s")).abs().mean().alias("mae")


def grouped(host, *keys):
    return FRAMES[host].groupby(list(keys)) if host == "pandas" else FRAMES[host].group_by(keys)


def eager(table):
    return table.collect() if isinstance(table, pl.LazyFrame) else table


class WithoutBy:
    """Drops the `by` that the shared calls pass."""

    def __init__(self, accessor):
        self.accessor = accessor

    def __getattr__(self, name):
        return lambda *args, by, **kwargs: getattr(self.accessor, name)(*args, **kwargs)


@pytest.mark.parametrize("host", FRAMES)
@pytest.mark.parametrize("name", KEYED | DESCRIPTIVE)
def test_every_table_is_that_of_by(host, name):
    call = (KEYED | DESCRIPTIVE)[name]
    found, expected = call(WithoutBy(grouped(host, "g").metrics)), call(FRAMES[host].metrics)
    assert type(found) is type(expected)
    if host == "lazy":
        # A query adds its floats in an order that differs from run to run.
        polars.testing.assert_frame_equal(found, expected, rel_tol=1e-12, abs_tol=1e-14)
    else:
        assert found.equals(expected)


@pytest.mark.parametrize("host", FRAMES)
def test_charts_the_report_and_fm_on(host):
    groups, plain = fm.on(grouped(host, "g")), FRAMES[host].metrics
    assert groups.plot.roc_curve("y", "s").to_dict() == (
        plain.plot.roc_curve("y", "s", by="g").to_dict()
    )
    found, expected = groups.report("y", "s", ci=None), plain.report("y", "s", ci=None, by="g")
    assert found.findings == expected.findings
    assert list(found.tables) == list(expected.tables)


@pytest.mark.parametrize("host", ["polars", "lazy"])
@pytest.mark.parametrize(
    "group",
    [
        lambda df: df.group_by("g", "f", maintain_order=True),
        lambda df: df.group_by(["g", "f"]),
        lambda df: df.group_by(key for key in "gf"),
        lambda df: df.group_by(pl.col("x") > 50),
        lambda df: df.group_by("g", k=pl.col("row") % 3, other="f"),
        lambda df: df.group_by(by="g", frame="f"),
        lambda df: df.group_by(cs.string()),
        lambda df: df.group_by("^[gf]$"),
    ],
    ids=range(8),
)
def test_the_keys_of_polars(host, group):
    expected = group(POLARS).agg(ERROR)
    found = eager(group(FRAMES[host]).metrics.mae("x", "s")).drop("n", "n_missing")
    keys = expected.columns[:-1]
    assert found.drop("mae").equals(expected.sort(keys).drop("mae"))
    assert_allclose(found["mae"], expected.sort(keys)["mae"])


def test_a_series_as_a_key_of_polars():
    found = POLARS.group_by(k=POLARS["g"]).metrics.mae("x", "s")
    assert found.equals(POLARS.metrics.mae("x", "s", by="g").rename({"g": "k"}))


PANDAS_GROUPS = {
    "label": lambda df: df.groupby("g", sort=False, as_index=True),
    "labels": lambda df: df.groupby(["g", "w"]),
    "series": lambda df: df.groupby(df["f"].sort_index()),
    "array": lambda df: df.groupby(df["f"].to_numpy()),
    "values": lambda df: df.groupby(df["g"].tolist()),
    "index": lambda df: df.groupby(pd.Index(df["g"])),
    "function": lambda df: df.groupby(lambda label: label[0] % 5),
    "mapping": lambda df: df.droplevel(1).groupby({row: row % 4 for row in range(48)}),
    "level": lambda df: df.groupby(level="w"),
    "levels": lambda df: df.groupby(level=[1, 0]),
    "only level": lambda df: df.droplevel(0).groupby(level=0),
    "grouper": lambda df: df.groupby(pd.Grouper(key="g")),
    "weeks": lambda df: df.groupby(pd.Grouper(key="day", freq="W")),
    "weeks with gaps": lambda df: df.assign(day=df["day"].where(df["f"] > 0)).groupby(
        pd.Grouper(key="day", freq="W")
    ),
    "weeks of the index": lambda df: df.set_index("day").groupby(pd.Grouper(freq="W")),
    "weeks and label": lambda df: df.groupby([pd.Grouper(key="day", freq="W"), "g"]),
}


@pytest.mark.parametrize("name", PANDAS_GROUPS)
def test_the_keys_of_pandas(name):
    groups = PANDAS_GROUPS[name](PANDAS)
    expected = groups["error"].mean().sort_index()
    for found in (
        groups.metrics.mae("x", "s"),
        groups.metrics.mae("x", PANDAS["s"].to_numpy()),
        groups[["x", "s"]].metrics.mae("x", PANDAS["s"].to_numpy()),
    ):
        # pandas leaves out the rows without a key.
        found = found.dropna()
        keys = found.iloc[:, : expected.index.nlevels]
        assert keys.values.tolist() == expected.index.to_frame().values.tolist()
        assert_allclose(found["mae"], expected)


def test_a_missing_key_is_a_group_as_with_by():
    df = pd.DataFrame({"g": ["a", None], "y": 0, "p": [1, 3]})
    assert df.groupby("g").metrics.mae("y", "p")["mae"].tolist() == [1, 3]


def test_a_selection_hides_the_other_columns():
    accessor = PANDAS.groupby("g")[["x", "s"]].metrics
    assert accessor.mae("x", cs.numeric())["model"].unique().tolist() == ["x", "s"]
    with pytest.raises(fm.MetricsError, match='no column "p"'):
        accessor.mae("x", "p")


TIMED = PANDAS.set_index("day").sort_index()


@pytest.mark.parametrize(
    ("group", "cause"),
    [
        *(
            (lambda df=df, group=group: group(df), cause)
            for df in (POLARS, POLARS.lazy())
            for group, cause in [
                (lambda df: df.group_by("g").having(pl.len() > 1), "having"),
                (lambda df: df.group_by_dynamic("row", every="2i"), "fm.window"),
                (lambda df: df.rolling("row", period="2i"), "fm.window"),
                (lambda df: df.group_by([]), "no keys"),
            ]
        ),
        (lambda: TIMED.resample("W"), "fm.window"),
        (lambda: TIMED.rolling(3), "fm.window"),
        (lambda: TIMED.expanding(), "fm.window"),
        (lambda: TIMED.groupby("g").resample("W"), "fm.window"),
        (lambda: TIMED.groupby("g").rolling(3), "fm.window"),
        (lambda: PANDAS.groupby("g")["x"], "one column"),
        (lambda: PANDAS.groupby(lambda row: row % 2, level=0), "both keys and level="),
        (lambda: PANDAS.groupby(pd.Grouper(key="g", sort=True)), "Leave sort= out"),
    ],
)
def test_what_has_no_keys_for_by_is_refused_at_the_call(group, cause):
    for accessor in (group().metrics, fm.on(group())):
        with pytest.raises(fm.MetricsError, match=cause):
            accessor.mae("x", "s")


@pytest.mark.parametrize("host", FRAMES)
def test_wrong_calls(host):
    accessor = grouped(host, "g").metrics
    with pytest.raises(TypeError, match="grouped already"):
        accessor.mae("x", "s", by="f")
    with pytest.raises(AttributeError, match="split takes no by="):
        accessor.split()
    with pytest.raises(AttributeError, match=r"plot\.folds takes no by="):
        accessor.plot.folds()
    with pytest.raises(AttributeError, match='Did you mean "evaluate"'):
        accessor.evalaute()
    with pytest.raises(TypeError, match=r'fm\.metric\("fbeta", beta='):
        accessor.evaluate("y", "p", ["fbeta"], beta=2)


def test_help_and_completion_show_exactly_the_methods_that_take_by():
    groups, plain = POLARS.group_by("g").metrics, POLARS.metrics
    for ours, theirs in ((groups, plain), (groups.plot, plain.plot)):
        expected = {
            name: (method.__doc__, [key for key in parameters if key != "by"])
            for name, method in inspect.getmembers(theirs, inspect.ismethod)
            if "by" in (parameters := inspect.signature(method).parameters) and name[0] != "_"
        }
        assert expected == {
            name: (method.__doc__, list(inspect.signature(method).parameters))
            for name, method in inspect.getmembers(ours, inspect.ismethod)
            if name[0] != "_"
        }
    assert "dunn(" in pydoc.plaintext.document(type(groups))
    assert all("metrics" in dir(grouped(host, "g")) for host in FRAMES)


def test_a_lazy_group_by_keeps_its_signature_and_its_keys():
    parameters = inspect.signature(pl.LazyFrame.group_by).parameters
    assert list(parameters) == list(inspect.signature(pl.DataFrame.group_by).parameters)
    keys = ["g"]
    groups = POLARS.lazy().group_by(keys)
    keys.append("f")
    assert groups.metrics.mae("x", "s").collect().height == 2
    assert POLARS.lazy().group_by(iter("gf")).len().collect().height == 6


@pytest.mark.parametrize(
    "use",
    [
        lambda column: column.mean(),
        lambda column: column.agg("max"),
        lambda column: column.transform(np.cumsum),
        lambda column: column.get_group("a"),
        lambda column: column.rolling(2).sum(),
        lambda column: column.nth(0),
        lambda column: pickle.loads(pickle.dumps(column)).sum(),
    ],
    ids=range(7),
)
@pytest.mark.filterwarnings("ignore:The provided callable:FutureWarning")
def test_a_column_named_metrics_stays_the_column(use):
    groups = PANDAS.rename(columns={"x": "metrics"}).groupby("g")
    assert_series_equal(use(groups.metrics), use(groups["metrics"]))


def test_beside_that_column_the_metrics_work_too():
    df = TIMED.rename(columns={"x": "metrics"})
    expected = TIMED.metrics.mae("x", "s", by="g")
    for groups in (df.groupby("g"), df.groupby("g")[["metrics", "s"]]):
        assert_frame_equal(groups.metrics.mae("metrics", "s"), expected)
        assert_frame_equal(fm.on(groups).mae("metrics", "s"), expected)
    assert_series_equal(df.resample("W").metrics.sum(), df.resample("W")["metrics"].sum())
