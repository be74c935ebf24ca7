"""Charts of models against each other: differences from a baseline, and a leaderboard."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.p_values import ADJUSTMENTS
from frame_metrics._display.drawing.canvas import Chart, alt
from frame_metrics._display.drawing.encodings import PALETTE, legend_above
from frame_metrics._display.drawing.labels import abridged
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.reading.table import Table, require_few
from frame_metrics._display.scores.axis import Measure
from frame_metrics._display.scores.dots import LANE, MOST_ROWS, dots, dots_in_rows, lanes
from frame_metrics._display.scores.lines import lines
from frame_metrics._display.scores.words import Words
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._tables.models import Models

TIED, BEHIND = "Best, or tied with it", "Behind the best"


def names_of(models: Models) -> Sequence[str]:
    """All models, in the order of their colours. In long form they are read from the frame."""

    def groups(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        return pl.DataFrame({GROUP: np.arange(len(evaluation.group_values(inputs.n)))})

    return models.names or Table.of(models.table(groups), 0).distinct("model")


def compare(table: Table, adjust: str | None = None, *, is_relative: bool) -> Chart:
    kind = "Relative difference" if is_relative else "Difference"

    def measure(facts: MetricFacts) -> Measure:
        # Whether more of a bias is better depends on the side of zero that the baseline is on.
        better = facts.better if facts.target is None else ""
        return Measure(f"{kind} in {facts.name}", better, is_relative or facts.is_share, marked=[0])

    metrics = table.distinct("metric") or list(table.facts)
    table = table.with_columns(value=pl.col("difference")).with_window_last()
    names = abridged([*table.distinct("baseline"), *table.distinct("model")])
    baseline = ", ".join(names[name] for name in table.distinct("baseline")) or "the baseline"
    method = f" ({ADJUSTMENTS[adjust]})" if adjust else ""
    details = {"p_value": "p-value", "p_adjusted": f"Adjusted p-value{method}"}
    title = f"{kind} in {', '.join(metrics)} from {baseline}"
    words = Words(title, details, value=kind, measure=measure)
    if not is_relative and any(table.facts_of(name).is_share for name in metrics):
        words = words.noting("Shares differ by percentage points")
    if "p_adjusted" in table.data.columns:
        words = words.noting("Only the p-values are adjusted")
    return lines(table, words) if table.runs_over_time else dots(table, words)


def leaderboard(table: Table) -> Chart:
    """Each model is named on its row, so there can be many, and colour marks the ties."""
    n_models = len(table.distinct("model"))
    require_few(n_models, MOST_ROWS, "models", "Use the table, and draw the best of them.")
    table = table.with_columns(place=pl.col("rank").fill_null(float("inf")).rank("ordinal"))
    details = {"rank": "Rank", "skill": "Skill", "standing": "Standing"}
    if _has_any(table, "win_rate"):
        details["win_rate"] = "Win rate"
    if not table.level and not _has_any(table, "low"):
        table = table.without("low", "high")
    marking: Any = alt.value(PALETTE[0])
    if table.level or _has_any(table, "tied_with_best"):
        standing = pl.col("tied_with_best").replace_strict(
            {True: TIED, False: BEHIND}, return_dtype=pl.String
        )
        table = table.with_columns(standing=standing)
        scale = alt.Scale(domain=[TIED, BEHIND], range=[PALETTE[0], PALETTE[-1]])
        legend = legend_above([TIED, BEHIND])
        marking = alt.Color("standing:N", title=None, scale=scale, legend=legend)
    metric = ", ".join(table.distinct("metric") or table.facts)
    words = Words(f"Models by {metric}, best first", details)
    rows = lanes("model", "Model").sort(field="place", op="min")
    base = alt.Chart().encode(rows, color=marking)
    chart = dots_in_rows(table, words, base, LANE * n_models, len(table.key_names))
    # Each facet has its models in the order of its ranks.
    return chart.resolve_scale(y="independent") if isinstance(chart, alt.FacetChart) else chart


def _has_any(table: Table, column: str) -> bool:
    return column in table.data.columns and table.data[column].is_not_null().any()
