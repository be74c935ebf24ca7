"""Which rows of a result are its worst, so that a table or a chart that is cut can keep them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._display.reading.columns import holds_numbers
from frame_metrics._display.reading.stored import Stored

# Tiny groups have the most extreme scores by chance, so those of each of these sizes and above are
# also ranked among themselves.
SIZES = (0, 10, 100)
# A smaller class can be missed by chance.
LEAST_CLASS_ROWS = 10
# Where a table's rows are not judged by a metric, the column in which more is worse.
SEVERITIES = {"diagnose": "gain", "drift": "psi", "disparity": "difference", "check": "worse_by"}


def worst_rows(stored: Stored, facts: Callable[[str], MetricFacts] = facts_of) -> list[int]:
    """The rows that can be judged, worst first. Each metric, model and size has its turn.

    `facts` gives those of a metric by its name, and of "value" where the table names none.
    """
    size = next(filter(stored.has, ("n_units", "n", "support")), None)
    sizes = _numbers(stored, size) if size else np.zeros(len(stored))
    # Models are ranked against each other only where nothing else tells the rows apart.
    has_groups = stored.keys or any(map(stored.has, {*stored.kind.labels} - {"model", "metric"}))
    series = [*filter(stored.has, ["metric", "model"] if has_groups else ["metric"])]
    rows = pl.DataFrame({name: stored.frame.texts(name) for name in series} | {"size": sizes})
    rows = rows.with_row_index().with_columns(is_group=_is_group(stored), series=0)
    turns = [
        rows.with_columns(loss=losses)
        .filter("is_group", pl.col("loss").is_not_nan(), pl.col("size").fill_nan(0) >= least)
        .sort("loss", "size", descending=True, maintain_order=True)
        .select("index", turn=pl.int_range(pl.len()).over("series", *series))
        for losses in _losses(stored, facts)
        for least in SIZES
    ]
    if not turns:
        return []
    in_turn = pl.concat(turns).sort("turn", maintain_order=True)
    return in_turn["index"].unique(maintain_order=True).to_list()


def _is_group(stored: Stored) -> pl.Series:
    """Totals and averages are none."""
    if stored.kind.name == "classification_report":
        return stored.frame.texts("kind") == "class"
    return stored.keys_kept == len(stored.keys)


def _losses(stored: Stored, facts: Callable[[str], MetricFacts]) -> Iterator[Floats]:
    kind = stored.kind
    if severity := SEVERITIES.get(kind.name):
        yield _numbers(stored, severity)
    elif kind.name == "explain_change":
        yield np.abs([_numbers(stored, name) for name in kind.differences]).sum(axis=0)
    elif kind.scores:
        names = stored.frame.texts("metric") if stored.has("metric") else ["value"] * len(stored)
        # A score is held against one other. Several others are limits, which nothing is to beat.
        rivals = kind.rivals if len(kind.rivals) <= 2 else kind.rivals[:1]
        losses, metrics = np.full(len(stored), np.nan), np.asarray(names)
        for name in dict.fromkeys(names):
            rows = metrics == name
            first, *other = (_loss(_numbers(stored, one)[rows], facts(name)) for one in rivals)
            with np.errstate(invalid="ignore"):
                losses[rows] = first - sum(other)
        yield losses
    elif not kind.places:
        for name in ["silhouette"] if kind.name == "cluster_summary" else stored.metrics:
            yield _loss(_numbers(stored, name), facts(name))


def _loss(values: Floats, facts: MetricFacts) -> Floats:
    return facts.as_loss(values) if facts.better else np.full(len(values), np.nan)


def _numbers(stored: Stored, name: str) -> Floats:
    if not stored.has(name) or not holds_numbers(stored[name]):
        return np.full(len(stored), np.nan)
    return stored[name].rename("").cast(pl.Float64).to_numpy()
