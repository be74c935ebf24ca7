"""The charts and styled tables of `check`, `monitor` and `explain_change`."""

import io
import math
import re
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._display.reading.recognition import recognise
from frame_metrics._display.reading.requirements import with_requirements
from frame_metrics._display.reading.table import Table
from tests.display.gallery import drawn, marks, score_ends, shapes_of, texts
from tests.display.reading import notes
from tests.display.stored_results import MODELS, STEPS, Read, result, rows

FRAME = rows().with_columns(
    new=pl.col("y") + 2 * (pl.col("p") - pl.col("y")) + 0.5,
    old=pl.col("y") + 3 * (pl.col("p") - pl.col("y")) - 2,
    unit=pl.int_range(pl.len()) % 10,
)
MIXED = {"baseline": "old", "margin": {"mae": 0.05}, "relative": True, "at_most": {"mae": 1.7}}
CHECKS = FRAME.metrics.check("y", "new", **MIXED, by="t")
THEN = rows(1).with_columns(unit=pl.int_range(pl.len()) % 13)
ODD = "<b>x</b> & </script> {{y}} *z*"


def through_csv(table):
    return pd.read_csv(io.StringIO(table.write_csv()))


def requirements(table):
    stored = recognise(table)
    return with_requirements(Table.of_columns(stored, stored.columns)).data


def margins(chart):
    """Where each panel has a dashed line."""
    spec = chart.to_dict()
    return [
        [
            float(layer["transform"][-1]["calculate"])
            for layer in panel["layer"]
            if "strokeDash" in layer["mark"]
        ]
        for panel in spec.get("concat", [spec])
    ]


def checks_of(verdicts):
    return pl.DataFrame({"shop": range(len(verdicts))}).with_columns(
        is_total=False,
        model=pl.lit("m"),
        metric=pl.lit("mae"),
        value=9.0 - pl.col("shop") / 100,
        reference=10.0,
        worse_by=-1 - pl.col("shop") / 100,
        verdict=pl.Series(verdicts),
    )


def windows_of(alerts, shop="a", **columns):
    numbers = {"value": 2.0, "usual_low": 1.0, "usual_high": 3.0} | columns
    keys = {"shop": shop, "day": range(len(alerts)), "metric": "mae", "n": 9, "n_missing": 0}
    return pl.DataFrame({**keys, **numbers, "alert": pl.Series(alerts, dtype=pl.String)})


def test_each_requirement_has_a_panel_with_its_margin():
    chart = FRAME.metrics.plot.check("y", "new", **MIXED, by="t")
    assert {"mae at most 5% worse than the baseline", "mae at most 1.7"} <= {*texts(chart)}
    assert margins(chart) == [[0.05], [0]]
    expected = [*CHECKS["worse_by"][::2], *CHECKS["worse_by"][1::2]]
    assert marks(chart)["value"].to_list() == pytest.approx(expected)


def test_a_stored_check_has_the_same_panels_and_no_margin():
    chart = fm.plot(through_csv(CHECKS))
    assert {"mae relative to the baseline", "mae against 1.70"} <= {*texts(chart)}
    assert margins(chart) == [[], []]


@pytest.mark.parametrize("by", [None, "t"])
@pytest.mark.parametrize("metric", ["me", fm.metric("me", name="bias")], ids=str)
@pytest.mark.parametrize("relative", [False, True])
def test_requirements_are_told_apart_in_any_order(relative, metric, by):
    limits = {"margin": {metric: 0.1}, "at_least": {metric: -1}, "at_most": {metric: 1}}
    table = FRAME.metrics.check("y", "new", baseline="old", **limits, relative=relative, by=by)
    table = table.with_columns(rows_needed=pl.int_range(pl.len()) % 3)
    found = requirements(table.sort("worse_by").with_columns(pl.selectors.float().round(3)))
    assert found.select("requirement", "rows_needed").n_unique() == 3
    assert found["requirement"].n_unique() == 3
    assert found["is_relative"].to_list() == [relative and n == 0 for n in found["rows_needed"]]


def test_a_baseline_that_scores_just_the_bar_stays_with_the_margin():
    bars = checks_of(["pass"] * 3)
    baselines = bars.with_columns(reference=10.0 + pl.col("shop"))
    baselines = baselines.with_columns(worse_by=pl.col("value") - pl.col("reference"))
    table = pl.concat([baselines, bars]).sort("shop", maintain_order=True)
    assert requirements(table)["requirement"].to_list() == [0, 1] * 3


def test_verdicts_differ_in_shape_and_in_colour():
    symbols = shapes_of(fm.plot(checks_of(["pass", "fail", "undecided"])), "symbol")
    assert len({s.get("d") for s in symbols}) == len({s.get("fill") for s in symbols}) == 3


def test_a_failure_by_skipped_rows_says_so_even_without_a_value():
    frame = FRAME.with_columns(pl.when(pl.col("unit") < 5).then("new"), half=pl.col("unit") // 5)
    said = texts(frame.metrics.plot.check("y", "new", at_most={"mae": 9}, by="half"))
    assert {"fail: no value, skips 100%", "skips 50%"} <= {*said}


def test_of_many_groups_the_chart_keeps_those_that_fail():
    chart = fm.plot(checks_of(["pass"] * 298 + ["undecided", "fail"]))
    assert marks(chart)["row"].to_list() == [*map(str, [*range(38), 298, 299])]
    assert "1 fail, 1 undecided, 298 pass. Only the worst 40 of the 300 groups" in notes(chart)


def test_keys_that_join_alike_keep_their_rows():
    table = checks_of(["pass", "fail"]).drop("shop")
    keys = pl.DataFrame({"first": ["a, b", "a"], "second": ["c", "b, c"]})
    assert marks(fm.plot(keys.hstack(table)))["row"].n_unique() == 2


def test_a_styled_check_has_a_unit_for_each_row_and_marks_its_verdicts():
    read = Read(CHECKS)
    assert ["%" in cell for cell in read.column("worse by")] == [True, False] * 3
    html = Read(checks_of(["pass", "fail", "undecided"])).html
    assert len({*re.findall(r'<td style="([^"]*)"[^>]*>(?:pass|fail|undecided)<', html)}) == 3


def test_a_cut_check_keeps_its_total_and_all_that_did_not_pass():
    table = checks_of(["pass"] * 300 + ["undecided"] * 90 + ["fail"] * 9 + ["pass"])
    is_last = pl.col("shop") == 399
    read = Read(table.with_columns(pl.when(~is_last).then("shop"), is_total=is_last))
    assert read.column("shop")[-100:] == [*map(str, range(300, 399)), "Total"]
    assert "all the checks that did not pass" in read.notes


@pytest.mark.process
def test_a_gate_needs_no_extra():
    program = (
        "import sys; sys.modules['altair'] = sys.modules['great_tables'] = None\n"
        "import polars as pl, frame_metrics as fm\n"
        "df = pl.DataFrame({'y': range(99), 'p': 0})\n"
        "fm.require(df.metrics.check('y', 'p', at_most={'mae': 99}))"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_each_alert_has_a_mark_even_without_a_finite_score():
    values = [2.0, 4.0, 0.0, None, math.inf]
    chart = fm.plot(windows_of([None, "worse", "better", "no data", "worse"], value=values))
    found = [s for s in shapes_of(chart, "symbol") if s.get("stroke") == "white"]
    heights = [float(re.findall(r"[\d.]+", s.get("transform"))[1]) for s in found]
    assert len({s.get("d") for s in found}) == 3
    assert sorted(range(4), key=heights.__getitem__) == [3, 0, 2, 1]
    assert "Alerts: 2 worse, 1 no data, 1 better" in notes(chart)


def test_a_band_without_a_near_limit_runs_to_the_edge():
    highs, lows = [3.0, 3.0, 3.0, math.inf, 1e6, None], [1.0] * 5 + [None]
    chart = fm.plot(windows_of([None] * 6, usual_high=highs, usual_low=lows))
    top = score_ends(chart)[1]
    assert top < 4
    assert marks(chart)["band_high"].to_list() == [3, 3, 3, top, top, None]
    assert "A score without a band is not judged" in notes(chart)


def test_of_many_series_the_chart_keeps_those_with_alerts():
    table = pl.concat(windows_of([None, "worse" if n == 29 else None], f"s{n}") for n in range(30))
    chart = fm.plot(table)
    assert set(marks(chart)["key0"]) == {"s29"}
    assert "Of the 30 series" in notes(chart)


def test_a_monitor_without_its_times_is_refused():
    with pytest.raises(fm.MetricsError, match="the windows' times"):
        fm.plot(windows_of([None]).drop("day"))


def test_a_cut_monitor_keeps_its_alerts():
    read = Read(windows_of([None] * 300 + ["better", "no data", "worse"] * 50))
    assert read.column("alert") == [""] * 50 + ["better", "no data", "worse"] * 50
    read = Read(windows_of(["worse"] * 10 + ["better"] * 290))
    assert read.column("day") == [*map(str, [*range(10), *range(110, 300)])]
    assert "300 in all" in read.notes


def assert_adds_up(steps, total):
    assert steps["value"][0] == pytest.approx(total["reference_value"].item())
    assert steps["value"][-1] == pytest.approx(total["value"].item())
    assert steps["start"][-1] == pytest.approx(total["value"].item())
    for part in ("mix", "within"):
        whole, *pieces = steps.filter(part=part)["change"]
        assert whole == pytest.approx(total[part].item())
        assert sum(pieces) == pytest.approx(whole, abs=1e-8)


def test_the_waterfall_names_the_largest_segments_and_adds_up():
    table = FRAME.metrics.explain_change("y", "q", "mae", THEN, "unit")
    steps = marks(FRAME.metrics.plot.explain_change("y", "q", "mae", THEN, "unit"))
    assert_adds_up(steps, table.tail(1))
    largest = table.head(-1).sort(pl.col("mix").abs(), descending=True)["unit"].head(4)
    assert steps.filter(part="mix")["step"][1:].to_list() == [*map(str, largest), "9 others"]
    start = steps.filter(role="part", part="within").row(0, named=True)
    assert start["high"] - start["start"] == pytest.approx(table["within_high"][-1])


def test_a_filtered_table_still_adds_up_but_needs_its_total():
    table = FRAME.metrics.explain_change("y", "q", "mae", THEN, "unit")
    steps = marks(fm.plot(table[[0, 1, -1]]))
    assert_adds_up(steps, table.tail(1))
    assert "All others" in steps["step"]
    with pytest.raises(fm.MetricsError, match="its row with is_total"):
        fm.plot(table.head(3))


@pytest.mark.parametrize("shops", [[1], [1, 2], [1, 2, None]], ids=str)
@pytest.mark.parametrize("metric", ["roc_auc", "brier"])
def test_a_stored_total_keeps_its_group(metric, shops):
    now, then = (f.filter(pl.col("shop").is_in(shops, nulls_equal=True)) for f in (FRAME, THEN))
    args = "t", "s", metric, then, "fold"
    table = now.metrics.explain_change(*args, by="shop")
    names = [str(shop or "(missing)") for shop in shops]
    live = now.metrics.plot.explain_change(*args, by="shop")
    for chart in (live, fm.plot(through_csv(table), metric=metric)):
        assert marks(chart).filter(step="Reference")["key0"].to_list() == names
        assert chart.title.text == f"Change in {metric} across fold"
    assert [row[0] for row in Read(table).body if row[1] == "Total"] == names


def test_a_group_that_the_reference_lacks_has_only_its_score():
    chart = FRAME.metrics.plot.explain_change("y", "p", "mae", THEN.filter(t=0), "fold", by="t")
    assert marks(chart).filter(key0="1")["value"].is_not_null().to_list() == [0, 0, 0, 1]


def test_a_cut_explanation_keeps_its_total_and_the_largest_part():
    then = FRAME.with_row_index("id")
    now = then.with_columns(pl.col("p") - 99 * (pl.col("id") == 390))
    read = Read(now.metrics.explain_change("y", "p", "mae", then, "id", ci=None))
    assert {"390", "Total"} <= {*read.column("id")}


def test_names_stay_text():
    frame = FRAME.with_columns(pl.col("t").cast(pl.String).replace("1", ODD))
    metric = fm.metric("mae", name=ODD)
    calls = {
        "check": (("y", {ODD: "p"}), {"at_most": {metric: 2}, "by": "t"}),
        "monitor": (("y", {ODD: "p"}, [metric], STEPS), {"since": 16, "by": "t"}),
        "explain_change": (("y", MODELS, metric, frame.with_columns(p="q"), "t"), {}),
    }
    for name, (args, options) in calls.items():
        chart = getattr(frame.metrics.plot, name)(*args, **options)
        assert "".join(ODD.split()) in "".join("".join(texts(chart)).split())
        assert "</script" not in chart.to_json()
        read = Read(getattr(frame.metrics, name)(*args, **options))
        assert ODD in read.column("t")
        assert not {"b", "em", "script"} & read.tags


@pytest.mark.parametrize("kind", ["check", "monitor", "explain_change"])
@pytest.mark.parametrize("trip", [pl.DataFrame.lazy, through_csv], ids=["lazy", "csv"])
def test_a_table_without_rows_gives_a_picture(kind, trip):
    chart = fm.plot(trip(result(kind, "shop").clear()))
    assert (drawn(chart), notes(chart)) == (0, "No rows")
    chart.save(io.BytesIO(), format="png")


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        *(("check", name) for name in ("model", "reference", "worse_by", "verdict")),
        *(("monitor", name) for name in ("metric", "value", "usual_low", "usual_high", "alert")),
    ],
)
def test_a_part_of_such_a_table_is_no_score_table(kind, column):
    table = result(kind, "shop").drop(column)
    assert recognise(table).kind.name == "other"
    with pytest.raises(fm.MetricsError, match=f'a table of {kind}, it lacks "{column}"'):
        fm.plot(table)


@pytest.mark.parametrize("long", [False, True])
def test_scores_may_have_a_key_or_a_remark_with_such_a_name(long):
    table = FRAME.metrics.evaluate("y", "p", ["mae"], by=pl.col("t").alias("reference"), long=long)
    stored = recognise(table.with_columns(alert=pl.lit("yes")))
    assert (stored.kind.name, stored.keys) == ("evaluate" + "_long" * long, ["reference"])
