"""Charts of models against each other: differences from a baseline, and a leaderboard."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._display.canvas import PALETTE, Chart, alt, guide
from frame_metrics._display.score_marks import LANES, MOST_ROWS, dots, dots_in_rows, lines
from frame_metrics._display.score_words import Words
from frame_metrics._display.table import Table, require_few
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._tables.models import Models

ADJUSTMENTS = {"holm": "Holm", "bh": "Benjamini-Hochberg"}
TIED, BEHIND = "Best, or tied with it", "Behind the best"


def names_of(models: Models) -> Sequence[str]:
    """In the order of their colours. In long form only the frame knows the baseline's place."""

    def groups(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        return pl.DataFrame({GROUP: np.arange(len(evaluation.group_values(inputs.n)))})

    return models.names or Table.of(models.table(groups), 0).distinct("model")


def compare(
    table: Table, metrics: Sequence[str], adjust: str | None, *, is_relative: bool
) -> Chart:
    kind = "Relative difference" if is_relative else "Difference"
    metric = pl.col("metric") if "metric" in table.data.columns else pl.repeat(metrics[0], pl.len())
    table = table.with_columns(value=pl.col("difference"), metric=pl.lit(f"{kind} in ") + metric)
    baseline = ", ".join(table.distinct("baseline")) or "the baseline"
    details = {"p_value": "p-value"}
    if adjust:
        details["p_adjusted"] = f"Adjusted p-value ({ADJUSTMENTS[adjust]})"
    words = Words(
        f"{kind} in {', '.join(metrics)} from {baseline}",
        details,
        notes=["Only the p-values are adjusted"] if adjust else [],
        value=kind,
        is_share=is_relative,
    )
    if table.window is not None and table.positions[table.window] is not None:
        return lines(table.with_window_last(), words, [guide(y=0)])
    return dots(table, words, [guide(x=0)])


def leaderboard(table: Table, metric: str) -> Chart:
    """Rows name the models, so colour is free to mark the ties, and models can be many."""
    n_models = len(table.distinct("model"))
    require_few(n_models, MOST_ROWS, "models", "Use the table, and draw the best of them.")
    table = table.with_columns(metric=pl.repeat(metric, pl.len()), place=pl.int_range(pl.len()))
    details = {"rank": "Rank", "skill": "Skill"}
    if table.averaging:
        details["win_rate"] = "Win rate"
    if table.level:
        standing = pl.col("tied_with_best").replace_strict(
            {True: TIED, False: BEHIND}, return_dtype=pl.String
        )
        table, details["standing"] = table.with_columns(standing=standing), "Standing"
        scale = alt.Scale(domain=[TIED, BEHIND], range=[PALETTE[0], PALETTE[-1]])
        marking: Any = alt.Color("standing:N", title=None, scale=scale)
    else:
        table, marking = replace(table, data=table.data.drop("low", "high")), alt.value(PALETTE[0])
    words = Words(f"Models by {metric}, best first", details)
    rows = alt.Scale(type="band", paddingInner=0, paddingOuter=0)
    order = alt.EncodingSortField("place", op="min")
    base = alt.Chart().encode(
        alt.Y("model:N", title="Model", scale=rows, sort=order, axis=LANES),
        color=marking,
        tooltip=words.tooltips(table),
    )
    chart = dots_in_rows(table, words, base, 21 * n_models, len(table.key_names))
    return chart.resolve_scale(y="independent") if isinstance(chart, alt.FacetChart) else chart
