"""DeLong's standard error of an AUC, and of the difference of two on the same rows."""

from __future__ import annotations

from statistics import NormalDist

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, Ints, sum_by
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.metric import Metric
from frame_metrics._columns import GROUP
from frame_metrics._engines.rows import Rows
from frame_metrics._summaries.plan import Plan, needs
from frame_metrics._summaries.ranking import COUNTS, RankingOf, ScoredRows

# How far each of these moves when the AUC moves by 1.
_SLOPES = {DEFINITIONS["roc_auc"]: 1, DEFINITIONS["gini"]: 2}
# A class's variance means little with fewer rows.
FEWEST_IN_A_CLASS = 5


def is_binary_auc(metric: Metric, plan: Plan) -> bool:
    return metric._definition in _SLOPES and not plan.sample.classes


def standard_error(rows: Rows, metric: Metric, plan: Plan) -> Floats:
    steps = _scored(rows, plan).steps()
    group = steps[GROUP].to_numpy().astype(np.int64)
    tp, fp, fn, tn = (steps[name].to_numpy() for name in COUNTS)
    is_later = np.diff(group, prepend=-1) == 0
    hits, misses = (count - np.roll(count, 1) * is_later for count in (tp, fp))
    with np.errstate(all="ignore"):
        sides = ((tn + misses / 2) / (fp + tn), hits), ((tp - hits / 2) / (tp + fn), misses)
    return _from_placements(metric, group, rows.n_groups, *sides)


def paired_standard_error(rows: Rows, metric: Metric, plan: Plan, baseline: Plan) -> Floats:
    own, other = _scored(rows, plan), _scored(rows, baseline)
    group = np.zeros(len(own.scores), np.int64) if own.groups is None else own.groups
    table = pl.DataFrame(
        {GROUP: group, "positive": own.positive, "own": own.scores, "other": other.scores}
    ).filter(True if own.used is None else own.used)

    def below(score: str) -> pl.Expr:
        """The rows of the other class with a lower score. A tie counts half."""
        rank = pl.col(score).rank()
        return rank.over(GROUP) - rank.over(GROUP, "positive")

    others = pl.len().over(GROUP) - pl.len().over(GROUP, "positive")
    moved = table.select((below("own") - below("other")) / others).to_series().to_numpy()
    positive = table["positive"].to_numpy()
    sides = (moved, positive), (moved, ~positive)
    return _from_placements(metric, table[GROUP].to_numpy(), rows.n_groups, *sides)


def normal_interval(value: Floats, error: Floats, level: float) -> tuple[Floats, Floats]:
    reach = NormalDist().inv_cdf((1 + level) / 2) * np.where(error > 0, error, np.nan)
    return value - reach, value + reach


def _scored(rows: Rows, plan: Plan) -> ScoredRows:
    (formula,) = needs(plan.value).summaries
    ranking: RankingOf = formula.summary  # type: ignore[attr-defined]
    return ranking.scored(rows.in_memory("DeLong's interval"))


@np.errstate(all="ignore")
def _from_placements(
    metric: Metric, group: Ints, n_groups: int, *sides: tuple[np.ndarray, np.ndarray]
) -> Floats:
    """Each side is a class: its rows' shares of the other class beaten, and their numbers."""
    variance = np.zeros(n_groups)
    for placements, times in sides:
        count = sum_by(group, times, n_groups)
        mean = sum_by(group, times * placements, n_groups) / count
        squares = sum_by(group, times * (placements - mean[group]) ** 2, n_groups)
        variance += np.where(count >= FEWEST_IN_A_CLASS, squares / (count - 1) / count, np.nan)
    # Equal placements leave a trace of rounding, far below the effect of one pair of rows.
    return _SLOPES[metric._definition] * np.sqrt(np.where(variance < 1e-28, 0, variance))
