"""A report words each change in time once, and blames a model only for one that matters."""

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.display.gallery import marks, shapes_of
from tests.report.data import forecasts, sentences

Y, NEW, STEP = pl.col("y"), pl.col("new"), pl.col("step")
AMOUNTS = forecasts(1)


def with_errors(factor, models=("new",)):
    return AMOUNTS.with_columns((pl.col(*models) - Y) * factor + Y)


def mae(frame):
    return np.abs(frame["y"].to_numpy() - frame["new"].to_numpy()).mean()


def changes(frame, pred="new"):
    return frame.metrics.report("y", pred, time="day").tables["findings"].filter(kind="change")


def test_bad_weeks():
    is_bad = STEP.is_between(140, 167)
    df = with_errors(1 + 2 * is_bad)
    ((level, _, model, where, sentence),) = changes(df).rows()
    assert (level, model, where) == ("fault", "new", "2026-05-25 to 2026-06-21")
    assert sentence.startswith(
        f"new is worse from {where}: its mae is {mae(df.filter(is_bad)):.3f}, against "
        f"{mae(df.filter(~is_bad)):.3f} at other times. Try"
    )


def test_a_change_for_the_better_is_a_note():
    found = changes(with_errors(1 + 3 * (STEP < 140)))
    assert found["level"].to_list() == ["note"]
    assert found["sentence"][0].startswith("new is better from 2026-05-25 on: its mae is")


def test_a_change_in_both_error_and_bias_is_one_finding():
    report = AMOUNTS.with_columns(NEW + 3 * (STEP >= 140)).metrics.report("y", "new", time="day")
    assert {"mae", "me"} <= {*report.tables["changes"]["metric"]}
    (sentence,) = sentences(report, kind="change")
    assert sentence.startswith("new predicts too high from 2026-05-25 on: its me is -")
    assert ", and its mae is " in sentence


def test_errors_that_only_follow_a_growing_truth_are_a_note():
    found = changes(AMOUNTS.with_columns(pl.col("y", "new") * (1 + 3 * (STEP >= 140))))
    assert found["level"].to_list() == ["note"]
    assert "Its wape is not shown to follow" in found["sentence"][0]


def test_every_model_is_followed():
    found = changes(with_errors(1 + 3 * (STEP >= 140), ["old"]), ["old", "new"])
    assert found.select("level", "model").rows() == [("fault", "old")]


def test_a_time_that_is_a_number_is_named():
    report = with_errors(1 + 3 * (STEP >= 140)).metrics.report("y", "new", time="step")
    assert report.findings[0].startswith("new is worse from step 140 on: its mae is")


def test_a_change_for_the_worse_is_no_recovery_beside_a_far_larger_one():
    is_outage, is_late = STEP.is_between(28, 55), STEP >= 196
    df = with_errors(1 + 99 * is_outage + is_late)
    found = changes(df)
    assert found["level"].to_list() == ["fault", "fault"]
    assert found["sentence"][1].startswith(
        f"new is worse from 2026-07-20 on: its mae is {mae(df.filter(is_late)):.2f}, against "
        f"{mae(df.filter(~is_outage)):.2f} at all times but 2026-02-02 to 2026-03-01."
    )


LATE = STEP >= 140
CLASSES = AMOUNTS.with_columns((pl.col("y", "new") // 12).clip(3, 5).cast(pl.String))
MARKED = {
    "all rows": (with_errors(1 + 3 * LATE), "new", None),
    "one group": (with_errors(1 + 5 * (LATE & (pl.col("shop") == "b"))), "new", "shop"),
    "many models": (
        with_errors(1 + 3 * LATE),
        {"broken": "new"} | dict.fromkeys("abcdef", "old"),
        None,
    ),
    "a class": (
        CLASSES.with_columns(new=pl.when(LATE).then(NEW.replace("5.0", "4.0")).otherwise(NEW)),
        "new",
        None,
    ),
}


@pytest.mark.parametrize("case", MARKED)
def test_a_change_is_marked_on_the_chart_that_its_finding_points_to(case):
    df, pred, by = MARKED[case]
    content = df.metrics.report("y", pred, time="day", by=by)._content
    exhibits = {one.name: one for section in content.sections for one in section.exhibits}
    found = [finding for finding in content.faults if finding.kind == "change"]
    assert found
    for finding in found:
        exhibit, names = exhibits[finding.evidence], {"df": df}
        chart = exhibit.chart()
        assert "2026-05-25" in marks(chart)["start"]
        assert shapes_of(chart, "rect")
        call = exhibit.call.replace("\nfm.plot", "\nchart = fm.plot")
        exec(f"{content.preamble}\n{call}", names)
        assert names["chart"].to_dict() == chart.to_dict()


def test_changes_are_marked_only_on_scores_of_the_same_series():
    df, week = with_errors(1 + 3 * LATE), fm.window("day", "1w")
    found = df.metrics.changes("y", "new", "mae", "day")
    scores = df.metrics.mae("y", "new", by=week)
    for table, marked, message in [
        (scores, scores, "takes the table that `changes` gave"),
        (found, found, "marks scores by period"),
        (df.metrics.mae("y", "new", by=["shop", week]), found, "group the scores by the period"),
        (df.metrics.mae("y", ["old", "new"], by=week), found, "names its models"),
    ]:
        with pytest.raises(fm.MetricsError, match=message):
            fm.plot(table, changes=marked)
