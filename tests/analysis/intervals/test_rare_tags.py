"""Intervals and tests of sets of tags allow for the rows that a rare tag lacks."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm

TAGS = "a", "b", "c"
QUICK = fm.Bootstrap(resamples=300)


def tagged(rows, shares, recalls, false_alarms, seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((rows, 3)) < shares
    pred = rng.random((rows, 3)) < np.where(truth, recalls, false_alarms)
    columns = {
        f"{side}{tag}": flags[:, k]
        for side, flags in [("y", truth), ("p", pred)]
        for k, tag in enumerate(TAGS)
    }
    return pl.DataFrame(columns)


def flags(side, tags=TAGS):
    return fm.label_set({tag: f"{side}{name}" for tag, name in zip(tags, TAGS, strict=True)})


def lists(side, tags=TAGS):
    present = (
        pl.when(f"{side}{name}").then(pl.lit(tag)) for tag, name in zip(tags, TAGS, strict=True)
    )
    return pl.concat_list(present)


# Every row of the rare tag is found.
FOUND = tagged(200, [0.4, 0.3, 0.05], [0.9, 0.8, 1], [0.1, 0.1, 0], seed=0)


def test_a_rare_tag_gets_the_interval_of_its_flags_alone():
    found = FOUND.metrics.recall(flags("y"), flags("p"), pos_label="c", ci=QUICK)
    alone = FOUND.metrics.recall("yc", "pc", ci=QUICK)
    exact = stats.binomtest(FOUND["yc"].sum(), FOUND["yc"].sum()).proportion_ci(0.95)
    assert found["recall_low"].item() <= alone["recall_low"].item()
    assert found["recall_low"].item() == pytest.approx(exact.low, abs=0.06)


@pytest.mark.parametrize(
    "options",
    [
        {"ci": QUICK},
        {"ci": fm.Bootstrap(resamples=300, cluster="unit"), "weight": "w", "by": "half"},
    ],
    ids=["plain", "weighted clusters"],
)
def test_the_interval_is_the_same_for_any_form_of_the_tags(options):
    row, numbers = pl.int_range(len(FOUND)), (3, 5, 7)
    frame = FOUND.with_columns(unit=row // 2, w=1 + row % 3, half=row // 100)
    scores = fm.class_scores({tag: pl.col(f"p{tag}") * 0.8 for tag in TAGS})
    expected = frame.metrics.f1(flags("y"), flags("p"), average="macro", **options)
    for truth, pred, threshold in [
        (lists("y"), lists("p"), None),
        (lists("y").cast(pl.List(pl.Categorical)), flags("p"), None),
        (lists("y").list.to_array(3), lists("p").cast(pl.List(pl.Enum(TAGS))), None),
        (flags("y", numbers), lists("p", numbers), None),
        (lists("y"), scores, 0.5),
    ]:
        found = frame.metrics.f1(truth, pred, average="macro", threshold=threshold, **options)
        assert_frame_equal(found, expected)


@pytest.mark.parametrize("others", [0, 200], ids=["alone", "beside a group with tags"])
def test_rows_without_any_tag_leave_room_for_mistakes(others):
    untagged = tagged(100, 0, 0, 0, seed=0).with_columns(part=0)
    frame = pl.concat([untagged, FOUND.head(others).with_columns(part=1)])
    found = frame.metrics.hamming_loss(flags("y"), flags("p"), by="part", ci=QUICK)
    exact = stats.binomtest(0, 100).proportion_ci(0.95)
    assert found["hamming_loss_high"][0] == pytest.approx(exact.high, rel=0.05)


@pytest.mark.parametrize(("misses", "is_worse"), [(3, False), (25, True)])
def test_a_few_misses_of_a_tag_do_not_make_a_model_worse(misses, is_worse):
    frame = tagged(400, [0.4, 0.3, 0.1], [0.9, 0.8, 1], [0.1, 0.1, 0], seed=0)
    frame = frame.with_columns(
        qa="pa", qb="pb", qc=pl.col("pc") & (pl.col("pc").cum_sum() > misses)
    )
    frame = frame.with_columns(y=lists("y"), p=lists("p"), q=lists("q"))
    found = frame.metrics.compare("y", ["p", "q"], fm.metric("recall", average="macro"))
    assert (found["p_value"].item() < 0.05) == is_worse


@pytest.mark.simulation
@pytest.mark.parametrize(("share", "recall"), [(0.02, 0.2), (0.025, 0.85), (0.05, 0.9)])
def test_averages_over_a_rare_tag_are_covered(share, recall):
    shares, recalls, alarms = np.array([[0.4, 0.3, share], [0.9, 0.8, recall], [0.1, 0.1, 0.003]])
    frame = tagged(200 * 200, shares, recalls, alarms, seed=105)
    tp, fn, fp = shares * recalls, shares * (1 - recalls), (1 - shares) * alarms
    for name, options, true in [
        ("f1", {"average": "macro"}, np.mean(2 * tp / (2 * tp + fn + fp))),
        ("recall", {"average": "macro"}, recalls.mean()),
        ("hamming_loss", {}, np.mean(fn + fp)),
    ]:
        sets = pl.int_range(len(frame)) // 200
        found = getattr(frame.metrics, name)(flags("y"), flags("p"), by=sets, ci=QUICK, **options)
        low, high = found.select(f"{name}_low", f"{name}_high").to_numpy().T
        assert ((low <= true) & (true <= high)).mean() >= 0.93
        assert (low > true - 0.4).mean() >= 0.9
