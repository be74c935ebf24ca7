"""Charts with a mark for each label."""

from __future__ import annotations

import polars as pl

from frame_metrics._display.drawing.canvas import Chart, alt, draw
from frame_metrics._display.drawing.encodings import colour, tooltips
from frame_metrics._display.reading.table import Table, require_few


def require_few_labels(count: int) -> None:
    require_few(count, 40, "labels", "Choose some with labels=[...].")


def confusion_matrix(table: Table, normalize: str | None) -> Chart:
    table = table.with_columns(is_dark=pl.col("count") > pl.col("count").max() / 2)
    labels = table.distinct("actual")
    require_few_labels(len(labels))
    name = f"Share of {normalize}" if normalize else "Count"
    titles = {"actual": "Actual", "predicted": "Predicted", "count": name}
    side = max(200, 56 * len(labels))
    angle = 0 if 6 * max(map(len, labels), default=0) * len(labels) < side else -45
    base = alt.Chart().encode(
        alt.X("predicted:N", title="Predicted", scale=alt.Scale(domain=labels)).axis(
            labelAngle=angle
        ),
        alt.Y("actual:N", title="Actual", scale=alt.Scale(domain=labels)),
        tooltip=tooltips(table, titles, ["count"] if normalize else []),
    )
    cells = base.mark_rect().encode(
        alt.Color("count:Q", title=name, scale=alt.Scale(scheme="blues", zero=True)).legend(
            format="%" if normalize else alt.Undefined
        )
    )
    numbers = (
        base.mark_text()
        .transform_filter("isValid(datum.count)")
        .encode(
            alt.Text("count:Q", format=".1~%" if normalize else ",.2~f"),
            color=alt.when("datum.is_dark").then(alt.value("white")).otherwise(alt.value("black")),
        )
    )
    return draw(table, [cells, numbers], "Confusion matrix", panel="model", size=(side, side))


def class_distribution(table: Table) -> Chart:
    labels = table.distinct("label")
    require_few(len(labels), 100, "labels", "Merge the rare ones first.")
    bars = alt.Chart().mark_bar()
    bars = bars.encode(
        alt.X("share:Q", title="Share of rows", axis=alt.Axis(format="%")),
        alt.Y("label:N", title="Class", scale=alt.Scale(domain=labels)),
        color=colour(table),
        tooltip=tooltips(table, {"label": "Class", "count": "Count", "share": "Share"}, ["share"]),
    )
    return draw(table, [bars], "Class distribution", size=(260, 28 * max(len(labels), 2)))
