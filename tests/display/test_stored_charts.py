"""`fm.plot` draws a stored table as the chart of its call does."""

import io
from datetime import date

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.display.gallery import (
    CALLS,
    SCORES,
    VALUES,
    axis_labels,
    chart_of,
    drawn,
    example,
    given_to,
    marks,
    pieces,
    texts,
)

FRAME = example()
METRICS = FRAME.metrics
GAPPY = FRAME.filter(pl.col("day") != date(2022, 1, 12)).with_columns(
    pl.when(pl.int_range(pl.len()) % 17 > 0).then(pl.col("day", "kind"))
)
DAYS = fm.window("day", "1d")


def through_parquet(table, read):
    table.write_parquet(file := io.BytesIO())
    return read(io.BytesIO(file.getvalue()))


# Each takes the frame and a function that makes a table of it.
STORES = {
    "polars": lambda frame, make: make(frame),
    "pandas": lambda frame, make: make(frame.to_pandas()),
    "parquet": lambda frame, make: through_parquet(make(frame), pd.read_parquet),
    "polars csv": lambda frame, make: pl.read_csv(io.StringIO(make(frame).write_csv())),
    "pandas csv": lambda frame, make: pd.read_csv(io.StringIO(make(frame.to_pandas()).to_csv())),
}
NOT_OF_A_TABLE = {"predictions", "residuals", "clusters", "decision_curve", "changes"}
STORED = [name for name in CALLS if name not in {*NOT_OF_A_TABLE, "folds", "silhouette_samples"}]
# What only the rows can tell, and what a stored table leaves out.
NOT_STORED = ["id", "legend", "roc_auc", "average_precision", "base_rate", "chance", "n_noise"]


def assert_same_marks(stored, live):
    # A chart has thresholds as text, and older pandas reads their last digit wrong from CSV.
    thresholds = pl.col("^threshold$").cast(pl.Float64)
    found, expected = (marks(chart).with_columns(thresholds) for chart in (stored, live))
    expected = expected.drop(NOT_STORED, strict=False)
    assert_frame_equal(found.select(expected.columns), expected, check_dtypes=False)


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"by": "kind", "total": True, "ci": 0.9},
        {"by": "kind", "total": True, "ci": 0.9, "long": True},
        {"by": ["fold", "kind"], "total": "rollup"},
        {"by": "fold", "per": "day", "total": True},
        {"by": "day", "total": True},
        {"by": [DAYS, "segment"], "total": "rollup"},
    ],
    ids=lambda options: " ".join(map(str, options.values())),
)
def test_scores_are_drawn_as_by_evaluate(options, store):
    args = "value", VALUES, ["mae", "me"]
    table = STORES[store](GAPPY, lambda df: df.metrics.evaluate(*args, **options))
    live = GAPPY.metrics.plot.evaluate(*args, **options | {"long": False})
    assert_same_marks(fm.plot(table), live)
    assert fm.plot(table).title.text == live.title.text


@pytest.mark.parametrize("store", ["polars csv", "pandas csv"])
@pytest.mark.parametrize("name", STORED)
def test_every_table_that_has_a_chart(name, store):
    args, options = CALLS[name]
    table = STORES[store](
        FRAME, lambda df: getattr(df.metrics, name)(*given_to(df, args), **options, by="segment")
    )
    metric = "mae" if name in ("compare", "leaderboard", "worst_slices", "explain_change") else None
    assert_same_marks(fm.plot(table, metric=metric), chart_of(FRAME, name, by="segment"))


@pytest.mark.parametrize("store", ["polars", "polars csv", "pandas csv"])
@pytest.mark.parametrize(
    "name", ["evaluate", "compare", "leaderboard", "worst_slices", "diagnose", "drift"]
)
def test_a_table_without_rows(name, store):
    args, options = CALLS[name]
    options = options | ({"total": True} if name == "evaluate" else {})
    table = STORES[store](
        FRAME, lambda df: getattr(df.metrics, name)(*args, **options, by="segment").head(0)
    )
    assert drawn(fm.plot(table)) == 0


def test_totals_and_null_keys_stay_apart():
    frame = pl.DataFrame({"k": ["a", None], "y": [1, 2], "p": [2, 5]})
    chart = fm.plot(frame.metrics.mae("y", "p", by="k", total=True))
    assert marks(chart).select("key0", "value").rows() == [("a", 1), ("(missing)", 3), ("(all)", 2)]


@pytest.mark.parametrize(
    "times",
    [
        ["2024-01", "2024-02", "2024-04"],
        ["2024-01-01 00:00:00+05:30", "2024-01-01 01:00:00+05:30", "2024-01-01 03:00:00+05:30"],
        [f"2024-01-0{day}T00:00:00.000000+0100" for day in (1, 2, 4)],
    ],
)
def test_times_that_a_file_has_made_text(times):
    chart = fm.plot(pl.DataFrame({"t": times, "mae": [1, 2, 3]}))
    assert pieces(chart) == [[2, 1]]
    assert marks(chart)["at"][0] == "2024-01-01T00:00:00.000Z"


def test_a_window_of_many_whole_numbers_is_the_axis():
    frame = FRAME.with_row_index("step").lazy()
    table = frame.metrics.mae("value", "pred", by=[fm.window("step", "4i"), "segment"])
    assert pieces(fm.plot(table)) == [[30], [30]]


def test_the_level_of_an_interval_is_not_guessed():
    chart = fm.plot(METRICS.mae("value", "pred", by="kind", ci=0.8))
    assert chart.title.subtitle == "With confidence intervals"


def test_metric_names_what_a_table_does_not():
    table = METRICS.leaderboard("value", VALUES, "mae")
    assert "score" in texts(fm.plot(table))
    assert "miss (lower is better)" in texts(fm.plot(table, metric=fm.metric("mae", name="miss")))


def test_metric_picks_among_those_of_a_table():
    table = METRICS.evaluate("value", "pred", ["mae", "rmse", "me"], by="kind")
    assert marks(fm.plot(table, metric="rmse"))["value"].to_list() == pytest.approx(
        table["rmse"].to_list()
    )
    assert fm.plot(table, metric=["mae", "me"]).title.text == "mae, me by kind"


@pytest.mark.parametrize("relative", [False, True])
def test_relative_differences_are_recognized(relative):
    table = METRICS.compare("value", VALUES, "mae", by="kind", relative=relative)
    chart = fm.plot(table.with_columns(pl.selectors.float().round(2)), metric="mae")
    assert chart.title.text.startswith("Relative difference" if relative else "Difference")


@pytest.mark.parametrize("normalize", [None, "actual", "predicted", "all"])
def test_the_shares_of_a_confusion_matrix_are_recognized(normalize):
    options = {"normalize": normalize, "weight": "score"}
    live = METRICS.plot.confusion_matrix("kind", "guess", **options)
    assert fm.plot(METRICS.confusion_matrix("kind", "guess", **options)).to_dict() == live.to_dict()


@pytest.mark.parametrize("read", [pl.read_csv, pd.read_csv], ids=["polars", "pandas"])
def test_a_leaderboard_is_best_first_however_it_was_sorted(read):
    table = METRICS.leaderboard("label", SCORES, "roc_auc", ci=None).reverse()
    chart = fm.plot(read(io.StringIO(table.write_csv())))
    assert SCORES in axis_labels(chart)
    assert not any("tied" in text or "interval" in text for text in texts(chart))


@pytest.mark.parametrize(
    ("table", "metric", "message"),
    [
        (lambda: 0.5, None, "must be a pandas or polars frame, not float"),
        (lambda: FRAME, None, "It takes the table of a metric, or of evaluate, compare"),
        (lambda: METRICS.confusion_matrix("kind", "guess", wide=True), None, "wide=False"),
        (lambda: METRICS.mae("value", "pred", by="kind"), "rmse", 'no metric "rmse". It has "mae"'),
        (lambda: METRICS.mae("value", "pred", by="kind"), 3, "a name or what fm.metric gives"),
        (lambda: METRICS.mae("value", "pred", by="kind").drop("kind"), None, "the same keys"),
        (lambda: METRICS.compare("value", VALUES, "mae"), ["mae", "me"], "for one metric"),
        (lambda: METRICS.compare("value", VALUES, "mae").drop("high"), None, 'needs "high"'),
        (lambda: METRICS.drift("u", FRAME), "mae", 'It has "psi"'),
    ],
)
def test_what_cannot_be_drawn(table, metric, message):
    with pytest.raises(fm.MetricsError, match=message):
        fm.plot(table(), metric=metric)


def test_a_curve_has_no_use_for_a_metric():
    with pytest.warns(fm.MetricsWarning, match="metric= has no effect"):
        fm.plot(METRICS.roc_curve("label", "score"), metric="mae")
