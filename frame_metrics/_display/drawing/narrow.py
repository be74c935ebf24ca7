"""Charts that are no wider than their panels, with wrapped notes and the legend above."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from frame_metrics._display.drawing.canvas import Chart, alt, colour, draw
from frame_metrics._display.reading.table import Table
from frame_metrics._display.scores.panels import heading, legend_above


def draw_noted(
    table: Table, layers: Sequence[Any], title: str, notes: Sequence[str], **options: Any
) -> Chart:
    """As `draw`, with a subtitle of sentences. Empty ones are left out."""
    sentences = ["No rows"] if table.data.is_empty() else [note for note in notes if note]
    return draw(table, layers, title, **options).properties(title=heading(title, sentences))


def colour_above(
    table: Table, field: str = "model", title: str | None = "Model", neutral: str | None = None
) -> Any:
    encoding = colour(table, field, title, neutral)
    if not isinstance(encoding, alt.Color):
        return encoding
    return encoding.legend(legend_above(table.distinct(field), symbolOpacity=1))


def colour_of_panel(table: Table) -> Any:
    """Where each model has a panel, its heading makes a legend needless."""
    encoding = colour(table)
    is_headed = isinstance(encoding, alt.Color) and len(table.distinct("model")) > 1
    return encoding.legend(None) if is_headed else encoding
