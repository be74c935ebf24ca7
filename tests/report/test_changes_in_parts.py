"""A report finds a change that only the skill, one group or one class shows, and says it once."""

import numpy as np
import polars as pl
import pytest

from tests.report.data import forecasts, risks

Y, NEW, STEP, SHOP = pl.col("y"), pl.col("new"), pl.col("step"), pl.col("shop")
SIGNED = forecasts(1).with_columns(pl.col("y", "old", "new") - 50)
SEASON, LATE = STEP.is_between(140, 167), STEP >= 140


def faults(frame, **arguments):
    found = frame.metrics.report("y", "new", time="day", **arguments).tables["findings"]
    return found.filter(level="fault")


def test_a_loss_of_skill_is_found_among_weeks_of_any_size():
    size = pl.Series(np.random.default_rng(0).lognormal(0, 0.8, 40).repeat(70))
    df = SIGNED.with_columns(y=Y * size, new=NEW * size * ~SEASON)
    ((where, sentence),) = faults(df).filter(kind="change").select("where", "sentence").rows()
    assert where == "2026-05-25 to 2026-06-21"
    assert "its r2 is" in sentence


@pytest.mark.parametrize(
    "season",
    [
        {"y": Y * (1 + 2 * SEASON), "new": NEW * (1 + 2 * SEASON)},
        {"y": Y - 0.8 * NEW * SEASON, "new": NEW - 0.8 * NEW * SEASON},
    ],
    ids=["wild", "calm"],
)
def test_a_season_in_the_spread_of_the_truth_is_no_fault(season):
    assert faults(SIGNED.with_columns(**season)).is_empty()


@pytest.mark.parametrize(("rows", "group"), [(SHOP == "b", "shop = b and "), (True, "")])
def test_a_change_is_said_once_with_any_group_that_it_is_of(rows, group):
    df = SIGNED.with_columns(new=NEW + 5 * (NEW - Y) * (LATE & rows))
    found = faults(df, by="shop").filter(kind="change")
    assert found["where"].to_list() == [f"{group}2026-05-25 to 2026-10-11"]


def test_a_group_is_named_whatever_its_key_is_called_and_where_the_time_is_a_code():
    df = SIGNED.with_columns(
        kind=SHOP,
        day=pl.col("day").dt.strftime("%Y%m%d").cast(pl.Int64),
        new=NEW + 5 * (NEW - Y) * (LATE & (SHOP == "b")),
    )
    found = faults(df, by="kind").filter(kind="change")
    assert found["where"].to_list() == ["kind = b and 20260525 to 20261011"]


def test_a_group_whose_events_stop():
    df = risks(1).with_columns(y=Y & ~(LATE & (SHOP == "c")))
    assert "shop = c and 2026-05-25 to 2026-10-11" in faults(df, by="shop")["where"]


def test_a_loss_in_all_groups_singles_out_none():
    df = SIGNED.with_columns(new=NEW + 30 * (NEW - Y) * SEASON)
    found = faults(df, by="shop", baseline="old").filter(model="new")
    assert "change" in found["kind"]
    assert not found["where"].str.contains("shop").any()


@pytest.mark.parametrize("is_still_true", [True, False])
def test_a_class_that_stops_being_predicted(is_still_true):
    def label(column):
        return pl.when(column > 16).then(pl.lit("rare")).otherwise((column > 0).cast(pl.String))

    df = SIGNED.with_columns(y=label(Y), new=label(NEW))
    gone = ["new"] if is_still_true else ["y", "new"]
    df = df.with_columns(
        pl.when(LATE).then(pl.col(name).replace("rare", "true")).otherwise(name) for name in gone
    )
    said = faults(df)["sentence"].str.contains('never predicts the class "rare" from 2026-05-25 on')
    assert said.sum() == is_still_true


def test_a_class_is_held_against_its_truth_only_on_labelled_rows():
    label = pl.when(Y > 16).then(pl.lit("rare")).otherwise((Y > 0).cast(pl.String))
    labelled = SIGNED.with_columns(y=label, new=label)
    # So many rows without a label and without the class make its share of all rows fall.
    others = labelled.filter(LATE).with_columns(y=pl.lit(None, pl.String), new=pl.lit("true"))
    found = faults(pl.concat([labelled, *[others] * 30]))
    assert not found["sentence"].str.contains("never predicts the class").any()
