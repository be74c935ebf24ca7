"""With `model=`, a chart draws what it draws from a column for each model."""

import inspect

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.display.gallery import (
    CALLS,
    FEATURES,
    HOSTS,
    around,
    example,
    given_to,
    marks,
    svg,
    texts,
)
from tests.display.reading import notes

FRAME = example().with_row_index("row")
SEVERAL = [
    name
    for name in CALLS
    if "model" in inspect.signature(getattr(FRAME.metrics.plot, name)).parameters
]
# Where the gallery draws one model.
PAIRS = {"guess": ["guess", "kind"], "k3": ["k2", "k3"]}


def both_forms(name, frame=FRAME, host="polars", first=None, **options):
    (given, columns, *rest), keywords = CALLS[name]
    columns = dict(zip("ab", PAIRS[columns] if isinstance(columns, str) else columns, strict=True))
    stacked = pl.concat(
        frame.with_columns(answer=column, method=pl.lit(model)) for model, column in columns.items()
    )
    answer = "answer"
    if name == "quantile_calibration":
        columns = {model: around(column) for model, column in columns.items()}
        answer = around(answer)
    if host != "polars":
        # One model's rows need not follow one another.
        stacked = stacked.sort("row", "method", descending=[False, True])
    paired = {"pair_on": "row"} if name in ("compare", "leaderboard", "diagnose") else {}
    wide = getattr(frame.metrics.plot, name)
    stacked = HOSTS[host](stacked)
    long = getattr(stacked.metrics.plot, name)
    ours, theirs = given_to(frame, rest), given_to(stacked, rest)
    return (
        wide(first or given, columns, *ours, **keywords, **options),
        long(first or given, answer, *theirs, **keywords, **options, model="method", **paired),
    )


def assert_same_marks(wide, long):
    assert set(marks(wide)["model"]) <= {"a", "b"}
    assert_frame_equal(marks(long), marks(wide))
    assert long.title == wide.title


@pytest.mark.parametrize("name", SEVERAL)
def test_the_picture_is_that_of_the_wide_form(name):
    wide, long = both_forms(name)
    assert_same_marks(wide, long)
    assert [node.attrib for node in svg(long).iter()] == [node.attrib for node in svg(wide).iter()]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("name", SEVERAL)
def test_in_groups_on_every_host(name, host):
    assert_same_marks(*both_forms(name, host=host, by="segment"))


@pytest.mark.parametrize("by", [None, "segment", fm.window("day", "4d", "6d")], ids=str)
@pytest.mark.parametrize("name", ["predictions", "residuals", "clusters"])
def test_a_sample_has_the_same_rows(name, by):
    wide, long = both_forms(name, example(5000).with_row_index("row"), "lazy", by=by)
    assert "A random sample" in notes(long)
    assert_same_marks(wide, long)


def test_sampled_silhouettes_and_means_along_a_column():
    assert_same_marks(*both_forms("silhouette_samples", sample=40))
    assert_same_marks(*both_forms("predictions", x="day"))


def test_each_clustering_has_a_separate_plane():
    frame = FRAME.with_columns(k2=pl.when(pl.col("u") > 0).then("k2"))
    assert_same_marks(*both_forms("clusters", frame, first=[*FEATURES, "score"]))


@pytest.mark.parametrize("name", SEVERAL)
def test_no_rows_give_an_empty_chart(name):
    wide, long = both_forms(name, FRAME.clear(), by="segment")
    assert long.title == wide.title


def test_a_model_keeps_its_colour_whatever_the_baseline():
    # As text, 10 would come first.
    frame = pl.concat(FRAME.with_columns(pl.col("pred") + k, k=k) for k in (2, 9, 10))
    plot = frame.metrics.plot
    charts = (
        plot.evaluate("value", "pred", "mae", model="k"),
        plot.compare("value", "pred", "mae", 9, model="k", per="row"),
    )
    scales = [chart.to_dict()["layer"][0]["encoding"]["color"]["scale"] for chart in charts]
    every, compared = (dict(zip(scale["domain"], scale["range"], strict=True)) for scale in scales)
    assert compared == {name: every[name] for name in ("2", "10")}
    assert "Difference in mae from 9" in texts(charts[1])
