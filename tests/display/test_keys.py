"""Ids are named, steps are lines, and a change of the clocks is no outage."""

from datetime import UTC, date, datetime, timedelta
from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.display.gallery import HOSTS, axis_labels, marks, pieces, shapes_of, texts
from tests.display.reading import encodings, notes

IDS = [101, 102, 205, 4400, 4401]
SPRING, AUTUMN = datetime(2026, 3, 8, tzinfo=UTC), datetime(2026, 11, 1, tzinfo=UTC)


def scored(keys):
    return pl.DataFrame({"k": keys}).with_columns(y=0, p=pl.int_range(pl.len()) % 5, q=2)


def chart_by(keys, host="polars", by="k", **options):
    return HOSTS[host](scored(keys)).metrics.plot.evaluate("y", "p", "mae", by=by, **options)


def rows_of(chart):
    """The labels of its rows, or None if it has a number or a time on each axis."""
    y = encodings(chart, "y")[0]
    return y["scale"]["domain"] if y["type"] == "nominal" else None


def in_new_york(start, step, count):
    times = pl.Series([start + step * place for place in range(count)])
    return times.dt.convert_time_zone("America/New_York")


@pytest.mark.parametrize("host", ["polars", "pandas"])
def test_ids_are_named_and_not_joined(host):
    chart = chart_by(IDS[::-1], host, total=True)
    assert ["101", "102", "205", "4400", "4401", "(all)"] in axis_labels(chart)
    assert pieces(chart) == []


@pytest.mark.parametrize("host", ["polars", "pandas"])
@pytest.mark.parametrize(
    "keys",
    [
        [9, 10],
        [1, 2, 3, 4, 4400],
        [1, 2, 3, 5, 6, 8, 9, 11, 13],
        [2**60 + 1, 2**60 + 2, 2**60 + 3],
        [0.5, 0.9, 0.99, 0.999],
        [1.0, 2.0, 3.0, float("inf")],
    ],
    ids=["two", "one far", "many absent", "long", "floats", "infinite"],
)
def test_other_numbers_are_categories_too(keys, host):
    table = HOSTS[host](scored(keys).reverse()).metrics.mae("y", "p", by="k")
    assert rows_of(chart_by(keys, host)) == rows_of(fm.plot(table[::-1])) == [*map(str, keys)]


@pytest.mark.parametrize(
    "keys",
    [
        [month for month in range(1, 13) if month != 7],
        [2015, 2016, 2017, 2020, 2021],
        range(1, 29),
        [7, 14, 21],
        [0.1, 0.2, 0.3],
        pl.Series([0.1, 0.2, 0.3, 0.4], dtype=pl.Float32),
    ],
    ids=["months", "years", "horizons", "weeks", "floats", "short floats"],
)
def test_even_steps_are_a_line(keys):
    assert rows_of(chart_by(keys)) is None
    assert rows_of(fm.plot(scored(keys).to_pandas().metrics.mae("y", "p", by="k"))) is None


def test_a_few_steps_have_a_tick_each():
    assert ["7", "14", "21", "28"] in axis_labels(chart_by([7, 14, 21, 28]))


def test_a_categorical_is_no_line():
    frame = scored([1, 2, 3]).to_pandas().astype({"k": "category"})
    assert rows_of(frame.metrics.plot.evaluate("y", "p", "mae", by="k")) == ["1", "2", "3"]
    report = pd.concat([frame] * 20).metrics.report("y", "p", time="k", task="regression")
    assert ["1", "2", "3"] in axis_labels(charts_of(report)["over time"]())
    assert rows_of(chart_by(pl.Series([*"123"], dtype=pl.Enum([*"123"])))) == ["1", "2", "3"]


def test_ids_stand_in_order_where_a_facet_lacks_some():
    frame = scored([205, 4400, 9, 101]).with_columns(region=pl.Series([*"aabb"]))
    chart = frame.metrics.plot.evaluate("y", "p", "mae", by=["region", "k"])
    assert rows_of(chart) == ["9", "101", "205", "4400"]


def test_too_many_ids_to_name_are_dots_without_a_line():
    chart = chart_by([place**2 for place in range(150)], total=True, ci=0.9)
    assert pieces(chart) == []
    assert "each dot is one k" in notes(chart)
    assert len([dot for dot in shapes_of(chart, "symbol") if dot.get("fill") != "white"]) == 150


def test_too_many_ids_that_an_axis_would_merge_are_refused():
    with pytest.raises(fm.MetricsError, match=r"150 rows.*Filter the rows"):
        chart_by([2**60 + place for place in range(150)])


def test_many_stored_ids_are_not_taken_for_a_window():
    ids = [place**2 for place in range(30)]
    frame = scored(ids * 20).with_columns(side=pl.int_range(pl.len()) // 300, p=np.arange(600) % 7)
    on, labels = frame.metrics, [*map(str, ids)]
    assert rows_of(fm.plot(on.mae("y", "p", by=["k", "side"]))) == labels
    assert rows_of(fm.plot(on.compare("y", ["p", "q"], "mae", by="k"))) == labels
    assert rows_of(fm.plot(on.drift("p", frame, by="k"))) == labels
    gaps = on.disparity("y", "p", "side", "mae", by="k", min_rows=1)
    with pytest.raises(fm.MetricsError, match="30 facets"):
        fm.plot(gaps)


def test_the_caller_can_choose_lines_or_rows():
    ids, steps = (scored(keys).metrics.mae("y", "p", by="k") for keys in (IDS, [1, 2, 3]))
    assert pieces(fm.plot(ids, lines=True)) == [[5]]
    assert rows_of(fm.plot(steps, lines=False)) == ["1", "2", "3"]
    with pytest.raises(fm.MetricsError, match="last key holds numbers or times"):
        fm.plot(scored([*"ab"]).metrics.mae("y", "p", by="k"), lines=True)
    with pytest.warns(fm.MetricsWarning, match="lines= has no effect"):
        fm.plot(scored([1, 2]).metrics.class_distribution("k"), lines=True)


def charts_of(report):
    exhibits = (one for section in report._content.sections for one in section.exhibits)
    return {exhibit.name: exhibit.chart for exhibit in exhibits}


@pytest.mark.parametrize("host", ["polars", "pandas"])
def test_a_report_names_its_groups_and_follows_its_time(host):
    rng, row = np.random.default_rng(0), np.arange(600)
    truth = rng.normal(50, 5, 600)
    frame = pl.DataFrame(
        {
            "store": row % 12,
            "opened": [date(2026, 1, 1) + timedelta(int(day)) for day in row % 30],
            "run": (row // 50) ** 2,
            "y": truth,
            "p": truth + rng.normal(0, 1, 600),
        }
    )
    on = HOSTS[host](frame).metrics
    charts = charts_of(on.report("y", "p", by=["store", "opened"], time="run", ci=None))
    assert [*map(str, range(12)), "(all)"] in axis_labels(charts["by store"]())
    assert pieces(charts["by opened"]()) == []
    assert pieces(charts["over time"]())[0] == [12]
    assert rows_of(on.plot.changes("y", "p", "mae", "run")) is None


@pytest.mark.parametrize("start", [SPRING, AUTUMN], ids=["spring", "autumn"])
@pytest.mark.parametrize("every", [None, "15m", "1h", "2h", "6h"])
def test_a_change_of_the_clocks_is_no_gap_and_no_step_back(start, every):
    times = in_new_york(start, timedelta(minutes=15), 80)
    table = scored(times).metrics.mae("y", "p", by=fm.window("k", every) if every else "k")
    found = marks(fm.plot(table))
    assert "gap_start" not in found.columns
    assert found["at"].is_sorted()
    assert found["at"].n_unique() == table.height
    from_file = pd.read_csv(StringIO(table.write_csv()))
    assert marks(fm.plot(from_file))["at"].equals(found["at"])


@pytest.mark.parametrize("start", [SPRING, AUTUMN], ids=["spring", "autumn"])
@pytest.mark.parametrize("absent", [5, 6, 7])
def test_an_outage_at_a_change_of_the_clocks_is_a_gap(start, absent):
    times = in_new_york(start, timedelta(hours=1), 12)
    chart = chart_by(times.filter(np.arange(12) != absent), "pandas")
    assert pieces(chart) == [[absent, 11 - absent]]


def test_predictions_run_on_through_a_repeated_hour():
    frame = scored(in_new_york(AUTUMN, timedelta(minutes=15), 40))
    found = marks(frame.metrics.plot.predictions("y", "p", "k")).filter("is_truth")
    assert found["at"].is_sorted()
    assert found["at"].n_unique() == 40
    # The tooltips keep the clock's times.
    assert found["x"].str.contains("T01:15").sum() == 2


def test_a_report_misses_no_rows_in_the_skipped_hour():
    times = in_new_york(SPRING, timedelta(minutes=1), 1200)
    report = scored(times).with_columns(y=pl.col("p") * 0.9).metrics.report("y", "p", time="k")
    assert "No row is scored" not in " ".join(report.findings)
    assert pieces(charts_of(report)["over time"]())[0] == [20]


def clustered(**counts):
    row = np.arange(90)
    columns = {name: row * count // 90 for name, count in counts.items()}
    return pl.DataFrame({"u": row / 9, "v": row % 7, **columns})


@pytest.mark.parametrize("host", ["polars", "pandas"])
@pytest.mark.parametrize(
    "counts",
    [
        {"kmeans": 4, "ward": 4, "spectral": 4},
        {"kmeans": 3, "ward": 4, "spectral": 5},
        {f"run {place}": 2 + place // 2 for place in range(12)},
    ],
    ids=["equal", "different", "many, partly equal"],
)
def test_each_clustering_is_named_with_its_count(counts, host):
    on = HOSTS[host](clustered(**counts)).metrics
    arguments = ["u", "v"], [*counts], None, "inertia"
    labels = [f"{name} ({count} clusters)" for name, count in counts.items()]
    assert labels in axis_labels(on.plot.cluster_scores(*arguments))
    assert rows_of(fm.plot(on.cluster_scores(*arguments))) == labels


def test_one_method_for_many_counts_is_an_elbow():
    counts = {f"k{count}": count for count in range(15, 1, -1)}
    chart = clustered(**counts).metrics.plot.cluster_scores(["u", "v"], [*counts], None, "inertia")
    assert pieces(chart) == [[14]]
    assert [*map(str, range(2, 16))] in axis_labels(chart)
    assert notes(chart) == "From left to right: " + ", ".join(reversed(counts))


@pytest.mark.parametrize("method", ["clusters", "silhouette_samples"])
def test_charts_of_rows_name_their_clusterings(method):
    draw = getattr(clustered(kmeans=4, ward=4).metrics.plot, method)
    assert {"kmeans", "ward"} <= set(texts(draw(["u", "v"], ["kmeans", "ward"])))
    assert "Clustering: ward" in notes(draw(["u", "v"], ["ward"]))


def hourly(hours):
    times = [datetime(2026, 10, 31, 8) + timedelta(hours=hour) for hour in hours] * 30
    return pl.DataFrame({"t": times, "y": 0, "p": [row % 7 for row in range(len(times))]})


def test_a_score_between_two_gaps_has_a_bar_for_its_interval():
    frame = hourly([0, 1, 2, 3, 7, 10, 11, 12])
    chart = frame.metrics.plot.evaluate("y", "p", "mae", by="t", ci=0.95)
    (bar,) = shapes_of(chart, "rule")
    assert abs(float(bar.get("y2"))) > 10


@pytest.mark.parametrize("n_hours", [3, 30])
def test_an_axis_of_hours_names_their_day(n_hours):
    plot = hourly(range(n_hours)).metrics.plot
    for chart in (plot.evaluate("y", "p", "mae", by="t"), plot.predictions("y", "p", x="t")):
        assert "t, from 2026-10-31" in texts(chart)
        assert ("Nov 01" in texts(chart)) == (n_hours == 30)


def test_a_rate_of_0_is_drawn_where_the_labels_are_yet_to_come():
    days = pl.date_range(pl.date(2026, 1, 1), pl.date(2026, 1, 4), eager=True)
    frame = pl.DataFrame({"k": days, "y": [1, 0, None, None], "p": [1, 1, 0, 0]})
    found = marks(frame.metrics.plot.evaluate("y", "p", ["selection_rate", "tp"], by="k"))
    drawn = found.drop_nulls("value").unique(["metric", "at"])["metric"].to_list()
    assert (drawn.count("selection_rate"), drawn.count("tp")) == (4, 2)
