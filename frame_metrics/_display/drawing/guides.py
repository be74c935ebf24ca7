"""Give axes and legends their labels, in the specification of a chart's layers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import polars as pl

from frame_metrics._display.drawing.labels import (
    BREAK,
    count_lines,
    differ_in_few_words,
    labels_of,
)

# Vega draws a list as lines, and cuts nothing at a limit of 0.
IN_LINES: dict[str, Any] = {"labelExpr": f"split(datum.label, '{BREAK}')", "labelLimit": 0}
# In pixels, the height of a line of text, and the least room between two labels of an axis.
LINE, BETWEEN = 13, 4
# How many letters of a line leave room for the chart on a phone.
AXIS_LETTERS, LEGEND_LETTERS = 24, 40
TITLE_LETTERS = {"axis": 52, "legend": 24}
MOST_LINES = 3
# An axis of more names than this keeps its labels low.
FEW_NAMES = 8
_GUIDES = dict.fromkeys(["x", "y"], "axis") | dict.fromkeys(
    ["color", "shape", "stroke", "strokeDash"], "legend"
)


def fit_labels(spec: dict[str, Any], data: pl.DataFrame, models: Collection[str]) -> pl.DataFrame:
    """Change the specification to show labels in place of names. Returns the data with them.

    Labels are data, so that no name gets into an expression. Tooltips keep the whole names.
    A model's label tells it from all the `models`, also from a baseline that is not drawn.
    """
    uses: dict[tuple[str, str], list[tuple[str, dict[str, Any]]]] = defaultdict(list)
    for channel, encoding in _encodings(spec):
        guide, field = _GUIDES[channel], encoding["field"]
        _fit_title(encoding, guide)
        if data.schema.get(field) == pl.String and encoding["type"] in ("nominal", "ordinal"):
            uses[guide, field].append((channel, encoding))
    for (guide, field), encodings in uses.items():
        names = set(data[field].drop_nulls()).union(*(_domain(one) for _, one in encodings))
        rivals = models if names.issubset(models) else names
        labels = {name: label for name, label in _labels(rivals, guide).items() if name in names}
        column = field
        if any(name != label for name, label in labels.items()):
            column = f"{field}_{guide}"
            data = data.with_columns(data[field].replace(labels).alias(column))
        for channel, encoding in encodings:
            _show(encoding, guide, column, labels)
            if guide == "axis":
                _make_room(spec, channel, encoding, labels.values())
    return data


def _encodings(spec: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Those that can have an axis or a legend, each with its channel."""
    for channel, encoding in spec.get("encoding", {}).items():
        if channel in _GUIDES and "field" in encoding:
            yield channel, encoding
    for layer in spec.get("layer", ()):
        yield from _encodings(layer)


def _domain(encoding: Mapping[str, Any]) -> list[str]:
    return encoding.get("scale", {}).get("domain", [])


def _labels(names: Collection[str], guide: str) -> dict[str, str]:
    if guide == "legend":
        return labels_of(names, LEGEND_LETTERS, MOST_LINES)
    if len(names) <= FEW_NAMES:
        return labels_of(names, AXIS_LETTERS, MOST_LINES)
    return labels_of(names, AXIS_LETTERS, 1 if differ_in_few_words(names, AXIS_LETTERS) else 2)


def _show(encoding: dict[str, Any], guide: str, column: str, labels: Mapping[str, str]) -> None:
    encoding["field"] = column
    if domain := _domain(encoding):
        encoding["scale"]["domain"] = [labels[name] for name in domain]
    _update(encoding, guide, labelLimit=0)
    if count_lines(labels.values()) > 1:
        _update(encoding, guide, **IN_LINES)


def _make_room(
    spec: dict[str, Any], channel: str, encoding: dict[str, Any], labels: Collection[str]
) -> None:
    """Labels of several lines stand across their axis, each centred on its band."""
    if (lines := count_lines(labels)) == 1:
        return
    side = "width" if channel == "x" else "height"
    spec[side] = max(spec[side], len(labels) * (lines * LINE + BETWEEN))
    # Vega centres the first line.
    offset = {"expr": f"(1 - length({IN_LINES['labelExpr']})) * {LINE / 2}"}
    _update(encoding, "axis", labelLineHeight=LINE, labelOffset=offset)
    if channel == "x":
        _update(encoding, "axis", labelAngle=-90)


def _fit_title(encoding: dict[str, Any], guide: str) -> None:
    if title := encoding.get("title"):
        label = labels_of([title], TITLE_LETTERS[guide], MOST_LINES)[title]
        if label != title:
            _update(encoding, guide, title=label.split(BREAK), titleLimit=0)


def _update(encoding: dict[str, Any], guide: str, **properties: Any) -> None:
    """An axis or a legend that is switched off stays off."""
    if (given := encoding.get(guide, {})) is not None:
        encoding[guide] = given | properties
