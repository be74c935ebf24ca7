"""How far metrics differ between the groups of a sensitive column."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from frame_metrics._analysis.intervals.request import Interval, intervals_for
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, quote, require_count, warn
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.arrangement import codes_of
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._hosts.select import select
from frame_metrics._hosts.selection import refuse_clashes
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models, take_models

ENDS = ("min_group", "max_group")
# The most groups that a warning names.
MOST_NAMED = 8

DISPARITY = TableKind(
    "disparity",
    "[model] metric [n_groups n_unscored] min max difference "
    "[difference_low difference_high ratio min_group max_group]",
    labels=["model", "metric"],
    answers=ENDS,
    scores=["min", "max"],
    rivals=["min", "max"],
    spreads=["difference"],
)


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
    ci: Interval,
    min_rows: int | None,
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
    audit = _Audit(models, metrics, len(outer), ci, min_rows)
    stand_ins = {f"<across {place}>": name for place, name in enumerate(names[len(outer) :])}
    for place, stand_in in enumerate(stand_ins, len(outer)):
        selection.keys[place] = replace(selection.keys[place], name=stand_in)

    def compute(evaluation: Evaluation) -> pl.DataFrame:
        table = audit.table(evaluation)
        thrice = [table.with_columns(pl.col(end).alias(GROUP)) for end in (GROUP, *ENDS)]
        order = np.arange(3 * table.height).reshape(3, -1).T.ravel()
        return pl.concat(thrice).drop(ENDS)[order]

    table = selection.table(compute)
    gather = _gather_pandas if isinstance(table, pd.DataFrame) else _gather_polars
    return gather(table, stand_ins)


class _Audit:
    """A *segment* is the groups that are compared: those of one `by` key and one model."""

    def __init__(
        self,
        models: Models,
        metrics: Sequence[ChosenMetric],
        n_outer_keys: int,
        ci: Interval,
        min_rows: int | None,
    ) -> None:
        if min_rows is not None:
            require_count("min_rows", min_rows)
        self._models, self._metrics, self._n_outer_keys = models, metrics, n_outer_keys
        self._min_rows, self._shows_counts = min_rows or 0, ci is not None or min_rows is not None
        self._bound = models.bound(metrics)
        keys = *models.selection.keys, models.selection.model
        self._key_names = [key.name for key in keys if key]
        self._intervals = intervals_for(models, metrics, ci)

    def table(self, groups: Evaluation) -> pl.DataFrame:
        """A row for each segment, model and metric. Its ends are the places of groups."""
        plans = [metric.plan for of_model in self._bound for metric in of_model]
        values = dict(zip(plans, run_plans(groups, plans), strict=True))
        n_keys = len(self._models.selection.keys)
        kept = (*groups.keys[: self._n_outer_keys], *groups.keys[n_keys:])
        segments = np.zeros(groups.n_groups, np.int64)
        if kept:
            codes = codes_of(groups.key_table, list(kept))
            # A segment has the number of its first group.
            segments = np.unique(codes, return_index=True)[1][codes]
        tables, names = [], self._models.names
        for place, of_model in enumerate(self._bound):
            whose = f" of the model {quote(names[place])}" if names else ""
            rows = []
            for metric, bound in zip(self._metrics, of_model, strict=True):
                subject = metric.name + whose
                scores = self._scores(groups, segments, metric, bound, values[bound.plan], subject)
                rows.append(self._ends(metric.name, scores, bool(kept)))
            tables.append(pl.concat(rows).sort(GROUP, maintain_order=True))
        return self._models.stack(tables)

    def _scores(
        self,
        groups: Evaluation,
        segments: Ints,
        metric: ChosenMetric,
        bound: BoundMetric,
        values: Floats,
        subject: str,
    ) -> pl.DataFrame:
        """Each group's value, null if it is left out, and the interval of its segment's gap."""
        inputs = bound.plan.inputs
        n = groups.group_values(inputs.n)
        # A count is 0 in a group whose rows are all missing, but that group is at neither end.
        values = np.where(n >= max(self._min_rows, 1), values, np.nan)
        # A window without any rows has groups only because the other windows do.
        has_rows = np.isin(segments, segments[n + groups.group_values(inputs.n_missing) > 0])
        unanswered = np.isnan(values) & (n >= self._min_rows) & has_rows
        # The group that a model never selects has no precision, and may be the one it wrongs most.
        # But without any answer the result is null, and hides nothing.
        if unanswered.any() and not np.isnan(values).all():
            causes = filter(None, [metric.definition.no_answer, "all rows are missing"])
            warn(
                f"{subject} has no answer for {self._named(groups, unanswered)}, as when "
                f"{' or '.join(causes)}. The disparity is that of the other groups. To see every "
                "group, use evaluate with by=."
            )
        columns = {GROUP: segments, "place": np.arange(len(values)), "value": values}
        if self._intervals:
            from frame_metrics._analysis.intervals.widest_gap import widest_gaps

            found = widest_gaps(self._intervals, groups, metric, bound, values, segments)
            gap, of_groups, is_compared = found
            columns |= {"low": gap.low, "high": gap.high}
            if (unbounded := is_compared & np.isnan(of_groups.low)).any():
                advice = "Leave small groups out with min_rows=."
                reasons = " ".join([*of_groups.reasons(unbounded)[:1], advice])
                warn(
                    f"{subject} has no interval for {self._named(groups, unbounded)}, so that of "
                    f"the difference is wide or null. {reasons[0].upper()}{reasons[1:]}"
                )
        return pl.DataFrame(columns, nan_to_null=True)

    def _named(self, groups: Evaluation, which: Mask) -> str:
        def name(keys: tuple[Any, ...]) -> str:
            if len(keys) == 1:
                return _shown(keys[0])
            pairs = zip(self._key_names, keys, strict=True)
            return f"({', '.join(f'{column} = {_shown(key)}' for column, key in pairs)})"

        places = np.flatnonzero(which)
        rest = f" and {len(places) - MOST_NAMED:,} more" if len(places) > MOST_NAMED else ""
        return ", ".join(map(name, groups.key_values(groups=places[:MOST_NAMED]))) + rest

    def _ends(self, metric: str, scores: pl.DataFrame, is_grouped: bool) -> pl.DataFrame:
        value, place = pl.col("value"), pl.col("place")
        low, high = value.min(), value.max()
        has_two = value.count() > 1
        counts = {
            "n_groups": value.count().cast(pl.Int64),
            "n_unscored": value.null_count().cast(pl.Int64),
        }
        interval = {f"difference_{end}": pl.col(end).min() for end in ("low", "high")}
        ends = {
            **(counts if self._shows_counts else {}),
            "min": low,
            "max": high,
            "difference": pl.when(has_two).then(high - low).fill_nan(None),
            **(interval if self._intervals else {}),
            "ratio": pl.when(has_two & (low >= 0)).then(low / high).fill_nan(None),
            "min_group": place.filter(value == low).min(),
            "max_group": place.filter(value == high).min(),
        }
        if is_grouped:
            table = scores.group_by(GROUP).agg(**ends)
        else:
            table = scores.select(pl.col(GROUP).min(), **ends)
        return table.insert_column(1, pl.lit(metric).alias("metric"))


def _shown(key: object) -> str:
    if isinstance(key, tuple):
        return f"({', '.join(map(_shown, key))})"
    if isinstance(key, datetime):
        # pandas holds dates as midnights.
        return str(key).removesuffix(" 00:00:00")
    return "null" if key is None else quote(key)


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
