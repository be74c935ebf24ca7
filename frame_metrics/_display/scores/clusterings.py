"""The chart of the scores of clusterings: an elbow, or a row for each."""

from __future__ import annotations

from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import Chart, alt
from frame_metrics._display.drawing.encodings import PALETTE
from frame_metrics._display.reading.table import Table, require_few
from frame_metrics._display.scores.axis import Measure, ScoreAxis
from frame_metrics._display.scores.dots import LANE, MOST_ROWS, dots_in_rows, lanes
from frame_metrics._display.scores.lines import along
from frame_metrics._display.scores.panels import panels
from frame_metrics._display.scores.words import Words

DETAILS = {"n_clusters": "Clusters"}
FEWEST_IN_AN_ELBOW = 3


def cluster_scores(table: Table) -> Chart:
    """The table is in long form, with a row for each metric."""
    count = pl.col("n_clusters").cast(pl.Int64)
    counts = table.data.group_by("model", maintain_order=True).agg(
        least=count.min(), most=count.max()
    )
    counts = counts.sort("most", maintain_order=True)
    return _elbow(table, counts) if _is_a_sweep(counts) else _rows(table, counts)


def _is_a_sweep(counts: pl.DataFrame) -> bool:
    """Whether one method was run for several counts of clusters, as "k2", "k3" and "k4" tell."""
    methods = counts["model"].str.replace_all(r"[\d.]+", "")
    return (
        counts.height >= FEWEST_IN_AN_ELBOW
        and methods.n_unique() == 1
        and counts["most"].is_unique().all()
        and counts["least"].equals(counts["most"])
    )


def _elbow(table: Table, counts: pl.DataFrame) -> Chart:
    names = ", ".join(counts["model"])
    words = Words("Scores by number of clusters", DETAILS, [f"From left to right: {names}"])
    x = along(table.with_columns(at=pl.col("n_clusters")), "n_clusters", "Number of clusters")

    def layers(scores: Table, measure: Measure) -> list[Any]:
        y = ScoreAxis(measure, "y", scores)
        line = alt.Chart().mark_line(point={"color": PALETTE[0]}, color=PALETTE[0])
        return [line.encode(x, y.of("value"), tooltip=words.tooltips(scores, measure)), *y.guides()]

    return panels(table, words, layers, facet_keys=len(table.key_names), size=(220, 190))


def _rows(table: Table, counts: pl.DataFrame) -> Chart:
    require_few(counts.height, MOST_ROWS, "clusterings", "Use the table, and draw some of them.")
    labels = {model: _label(model, least, most) for model, least, most in counts.rows()}
    table = table.with_columns(row=pl.col("model").replace(labels))
    rows = lanes("row", None, [*labels.values()])
    base = alt.Chart().encode(rows, color=alt.value(PALETTE[0]))
    words = Words("Scores by clustering", DETAILS)
    return dots_in_rows(table, words, base, LANE * len(labels), len(table.key_names))


def _label(model: str, least: int, most: int) -> str:
    """A group of the rows may hold only some of the clusters."""
    count = f"{least} to {most}" if least != most else str(most)
    clusters = f"{count} cluster{'' if count == '1' else 's'}"
    return f"{model} ({clusters})" if model else clusters
