"""How far metrics differ between the groups of a sensitive column."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, listing, quote, warn
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.arrangement import codes_of
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._hosts.select import select
from frame_metrics._hosts.selection import refuse_clashes
from frame_metrics._tables.models import take_models

ENDS = ("min_group", "max_group")


def disparity(
    frame: object,
    truth: object,
    pred: object,
    across: object,
    metrics: Sequence[ChosenMetric],
    by: object,
    weight: object,
    missing: str,
    model: object,
) -> Any:
    """Score the groups of `by` and `across` together, then find the ends within each of `by`.

    Only a host can give keys their dtype back, and it does so for one group a row. So each row of
    the result goes to it three times: for its `by` keys, its lowest group and its highest.
    """
    selection = select(frame)
    outer = [] if by is None else selection.expand(by)
    inner = [] if across is None else selection.expand(across)
    if not inner:
        raise MetricsError("across holds no column. Name the one whose groups are to be compared.")
    if not metrics:
        raise MetricsError("metrics is empty. Name at least one of fm.list_metrics().")
    selection.group_by([*outer, *inner])
    selection.split_models(model)
    names = [key.name for key in selection.keys]
    refuse_clashes(names, ())
    refuse_clashes(names[: len(outer)], ENDS)
    models = take_models(selection, {TRUTH: truth, PREDICTION: pred}, weight, missing)
    plans = models.plans(metrics)
    stand_ins = {f"<across {place}>": name for place, name in enumerate(names[len(outer) :])}
    for place, stand_in in enumerate(stand_ins, len(outer)):
        selection.keys[place] = replace(selection.keys[place], name=stand_in)

    def compute(evaluation: Evaluation) -> pl.DataFrame:
        everything = [plan for own in plans for plan in own]
        values = dict(zip(everything, run_plans(evaluation, everything), strict=True))
        kept = (*evaluation.keys[: len(outer)], *evaluation.keys[len(names) :])
        segments = _segments(evaluation, kept)
        answers = {plan: _answers(evaluation, plan, values[plan]) for plan in everything}
        for place, own in enumerate(plans):
            name = models.names[place] if models.names else None
            for metric, plan in zip(metrics, own, strict=True):
                _warn_of_groups_left_out(evaluation, answers[plan], metric, name)
        tables = [
            pl.concat(
                _ends(metric.name, answers[plan], segments, bool(kept))
                for metric, plan in zip(metrics, own, strict=True)
            ).sort(GROUP, maintain_order=True)
            for own in plans
        ]
        table = models.stack(tables)
        thrice = [table.with_columns(pl.col(end).alias(GROUP)) for end in (GROUP, *ENDS)]
        order = np.arange(3 * table.height).reshape(3, -1).T.ravel()
        return pl.concat(thrice).drop(ENDS)[order]

    table = selection.table(compute)
    gather = _gather_pandas if isinstance(table, pd.DataFrame) else _gather_polars
    return gather(table, stand_ins)


def _segments(evaluation: Evaluation, keys: Sequence[str]) -> Ints:
    """For each group, the first group that shares some of its keys."""
    if not keys:
        return np.zeros(evaluation.n_groups, np.int64)
    codes = codes_of(evaluation.key_table, list(keys))
    return np.unique(codes, return_index=True)[1][codes]


def _answers(evaluation: Evaluation, plan: Plan, values: Floats) -> Floats:
    # A count is 0 in a group whose rows are all missing, but that group is at neither end.
    return np.where(evaluation.group_values(plan.inputs.n) > 0, values, np.nan)


def _warn_of_groups_left_out(
    evaluation: Evaluation, values: Floats, metric: ChosenMetric, model: str | None
) -> None:
    """The group that a model never selects has no precision, and may be the one it wrongs most."""
    unanswered = np.flatnonzero(np.isnan(values))
    # Without any answer the result is null, and hides nothing.
    if len(unanswered) in (0, len(values)):
        return
    keys = evaluation.key_values()
    groups = [keys[group][0] if len(evaluation.keys) == 1 else keys[group] for group in unanswered]
    subject = metric.name if model is None else f"{metric.name} of the model {quote(model)}"
    causes = " or ".join(filter(None, [metric.definition.no_answer, "all rows are missing"]))
    warn(
        f"{subject} has no answer for {listing(groups)}, as when {causes}. The disparity is "
        "that of the other groups. To see every group, use evaluate with by=."
    )


def _ends(metric: str, values: Floats, segments: Ints, is_grouped: bool) -> pl.DataFrame:
    scores = pl.DataFrame(
        {GROUP: segments, "place": np.arange(len(values)), "value": values}, nan_to_null=True
    )
    value, place = pl.col("value"), pl.col("place")
    low, high = value.min(), value.max()
    has_two = value.count() > 1
    ends = {
        "min": low,
        "max": high,
        "difference": pl.when(has_two).then(high - low).fill_nan(None),
        "ratio": pl.when(has_two & (low >= 0)).then(low / high).fill_nan(None),
        "min_group": place.filter(value == low).min(),
        "max_group": place.filter(value == high).min(),
    }
    if is_grouped:
        table = scores.group_by(GROUP).agg(**ends)
    else:
        table = scores.select(pl.col(GROUP).min(), **ends)
    return table.insert_column(1, pl.lit(metric).alias("metric"))


def _gather_polars(table: Any, across: dict[str, Hashable]) -> Any:
    keys = [pl.col(stand_in).alias(str(name)) for stand_in, name in across.items()]
    group = keys[0] if len(keys) == 1 else pl.struct(keys)
    ends = {
        end: pl.when(pl.col("min").is_not_null()).then(group.shift(-place))
        for place, end in enumerate(ENDS, 1)
    }
    return table.with_columns(**ends).drop(*across).gather_every(3)


def _gather_pandas(table: Any, across: dict[str, Hashable]) -> Any:
    keys = table[list(across)]
    if len(across) == 1:
        groups = keys.iloc[:, 0]
    else:
        groups = pd.Series(list(keys.itertuples(index=False, name=None)), dtype=object)
        groups = groups.where(table["min"].notna(), None)
    ends = {end: groups.iloc[place::3].reset_index(drop=True) for place, end in enumerate(ENDS, 1)}
    return table.drop(columns=list(across)).iloc[::3].reset_index(drop=True).assign(**ends)
