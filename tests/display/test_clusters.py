"""A cluster keeps its colour and has its label, and noise stays in the background."""

import re

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.display.gallery import FEATURES, HOSTS, example, marks, shapes_of
from tests.display.reading import encodings

FRAME = example()


def labelled(labels):
    return FRAME.with_columns(c=pl.Series(labels).gather(np.arange(len(FRAME)) % len(labels)))


def colours(chart):
    scale = encodings(chart, "color")[0]["scale"]
    return dict(zip(scale["domain"], scale["range"], strict=True))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("labels", [[-1, 0, 1, 2], [-1.0, 3.0, 9.0, 12.0], ["a", "b", "c", "d"]])
def test_both_charts_give_a_cluster_one_colour(labels, host):
    plot, noise = HOSTS[host](labelled(labels)).metrics.plot, labels[0]
    expected = colours(plot.silhouette_samples(FEATURES, "c", noise=noise))
    assert len(set(expected.values())) == 3
    for options in ({}, {"noise": noise}, {"truth": "kind", "by": "segment"}):
        assert expected.items() < colours(plot.clusters(FEATURES, "c", **options)).items()


@pytest.mark.parametrize("labels", [range(14), [str(number) for number in range(14)]])
def test_a_numbered_cluster_keeps_its_colour_among_fewer_rows(labels):
    frame = labelled(list(labels))
    some = frame.filter(pl.col("c").cast(int).is_in([3, 12]))
    few, every = (colours(rows.metrics.plot.clusters(FEATURES, "c")) for rows in (some, frame))
    assert few == {name: every[name] for name in ("3", "12")}


def test_clusters_never_look_alike():
    chart = labelled([0, 10, 20, 1]).metrics.plot.clusters(FEATURES, "c", "kind")
    assert len(set(colours(chart).values())) == 4
    chart = labelled(list(range(0, 300, 10))).metrics.plot.clusters(FEATURES, "c")
    assert len({(dot.get("fill"), dot.get("d")) for dot in shapes_of(chart, "symbol")}) == 30


def test_noise_is_small_pale_and_beneath():
    chart = labelled([0, -1, 1]).metrics.plot.clusters(FEATURES, "c", noise=-1)
    assert list(colours(chart)) == ["0", "1", "-1 (noise)"]
    assert marks(chart)["is_noise"].to_list() == [False, True, False] * 40
    dots = shapes_of(chart, "symbol")
    radii = [float(re.match(r"M([\d.]+)", dot.get("d"))[1]) for dot in dots]
    assert [dot.get("fill") == "#C8C8C8" for dot in dots] == [True] * 40 + [False] * 80
    assert max(radii[:40]) < min(radii[40:])


def test_nothing_but_noise():
    chart = labelled([-1]).metrics.plot.clusters(FEATURES, "c", noise=-1)
    assert len(shapes_of(chart, "symbol")) == len(FRAME)


def test_noise_of_another_kind_than_the_labels():
    with pytest.raises(fm.MetricsError, match="can never equal"):
        FRAME.metrics.plot.clusters(FEATURES, "kind", noise=-1)


def test_each_silhouette_has_a_label_even_if_tiny():
    chart = labelled([0] * 82 + list(range(1, 20)) * 2).metrics.plot.silhouette_samples(
        FEATURES, "c"
    )
    labels = shapes_of(chart, "text")
    assert [label.text for label in labels] == [str(number) for number in range(20)]
    heights = [float(re.search(r",([\d.]+)\)", label.get("transform"))[1]) for label in labels]
    assert np.diff(heights).min() > 10
    strips = (
        marks(chart).group_by("cluster").agg(pl.col("top").min(), pl.col("bottom", "middle").max())
    )
    assert strips.select(pl.col("middle").is_between("top", "bottom").all()).item()
