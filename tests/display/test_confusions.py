"""A confusion matrix is drawn where it can be read, and the commonest confusions elsewhere."""

import re
from collections import Counter

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.display.gallery import marks, shapes_of, svg, texts
from tests.display.reading import notes


def labelled(n_classes, name="c{}", n_rows=6000):
    random = np.random.default_rng(0)
    names = np.array([name.format(place) for place in range(n_classes)])
    truth = random.integers(n_classes, size=n_rows)
    guess = (truth + random.geometric(0.6, n_rows) - 1) % n_classes
    return pl.DataFrame({"y": names[truth], "p": names[guess], "half": np.arange(n_rows) % 2})


@pytest.mark.parametrize("n_classes", [30, 100])
def test_many_classes_give_the_commonest_confusions(n_classes):
    df = labelled(n_classes)
    errors = Counter(sorted(pair for pair in df.select("y", "p").rows() if pair[0] != pair[1]))
    sizes, chart = Counter(df["y"]), df.metrics.plot.confusion_matrix("y", "p")
    said = [text.text for text in shapes_of(chart, "text")]
    pairs = errors.most_common(12)
    assert said[12:] == [f"{actual} → {predicted}" for (actual, predicted), _ in pairs]
    assert said[:12] == [f"{n} ({round(100 * n / sizes[y], 1):g}%)" for (y, _), n in pairs]
    assert f"Only the 12 largest of {len(errors)} are drawn" in notes(chart)


@pytest.mark.parametrize("normalize", [None, "actual", "predicted", "all"])
def test_each_model_and_group_has_the_largest_cells_of_its_table(normalize):
    df, models = labelled(30), {"some": "p", "perfect": "y"}
    table = df.metrics.confusion_matrix("y", models, normalize=normalize, by="half")
    chart = df.metrics.plot.confusion_matrix("y", models, normalize=normalize, by="half")
    errors = table.filter(pl.col("actual") != pl.col("predicted"), model="some", half=1)
    drawn = marks(chart).filter(model="some", key0="1")["count"]
    assert drawn.to_list() == pytest.approx(sorted(errors["count"], reverse=True)[:12])
    assert marks(fm.plot(table)).equals(marks(chart))
    assert texts(chart).count("No confusions") == 2


def test_a_table_of_the_errors_alone_gives_no_share_of_a_class():
    table = labelled(30).metrics.confusion_matrix("y", "p")
    chart = fm.plot(table.filter(pl.col("actual") != pl.col("predicted")))
    assert not any("%" in text.text for text in shapes_of(chart, "text"))


def test_the_square_of_many_labels_is_never_built():
    frame = pl.DataFrame({"id": range(100)})
    with fm.config(max_cells=1000):
        assert "No confusions" in texts(frame.metrics.plot.confusion_matrix("id", "id"))


def test_twelve_long_names_are_a_matrix_that_fits_a_phone():
    df = labelled(12, "Northern California Distribution Centre - Warehouse {:02}", 30_000)
    chart = df.metrics.plot.confusion_matrix("y", "p")
    assert len(shapes_of(chart, "rect")) == 144
    right = df.filter(pl.col("y").str.ends_with("00"), pl.col("y") == pl.col("p")).height
    assert shapes_of(chart, "text")[0].text == f"{right / 1000:.1f}k"
    # A phone has 358 pixels for a chart, and text of 11 pixels is about 7 points at 83%.
    left = float(re.findall(r"[\d.]+", svg(chart).find("{*}g").get("transform"))[0])
    assert (left + chart.width) * 0.83 <= 358


def test_a_small_class_that_is_always_missed_is_named():
    rare = pl.DataFrame({"y": ["rare"] * 12 + ["once"], "p": "c0", "half": 0})
    chart = pl.concat([labelled(30), rare], how="vertical_relaxed").metrics.plot.confusion_matrix(
        "y", "p"
    )
    assert "Most often missed: rare, in 100% of its rows" in notes(chart)
