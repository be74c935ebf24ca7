"""The table of `check`: pair the models, measure each requirement, and judge it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.comparing.pairing import Layout, Pairing
from frame_metrics._analysis.comparing.shared_rows import SharedRows
from frame_metrics._analysis.comparing.shared_units import SharedUnits
from frame_metrics._analysis.gates.rules import MARGIN, Requirement
from frame_metrics._analysis.gates.shortfalls import AgainstBaseline, Shortfall, against_bar
from frame_metrics._analysis.gates.verdicts import FEWEST_ROWS, VERDICTS, judge
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import (
    MetricsError,
    require_flag,
    require_number,
    warn_of_no_effect,
)
from frame_metrics._declaration.ends import warn_if_all_withheld
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column
from frame_metrics._tables.totals import with_totals

CHECK = TableKind(
    "check",
    "[is_total] model metric [n n_skipped] value reference worse_by [low high] verdict "
    "[rows_needed]",
    labels=["model", "metric"],
    # A metric may have a margin and two bars.
    most_alike=3,
    answers=["verdict"],
    scores=["value", "reference"],
    rivals=["value", "reference"],
    differences=["worse_by"],
    estimate="worse_by",
    on_request=["rows_needed"],
)


class Gate:
    def __init__(
        self,
        models: Models,
        requirements: Sequence[Requirement],
        baseline: Any,
        pair_on: object,
        ci: float | Bootstrap,
        max_skipped: float,
        relative: bool,
    ) -> None:
        require_flag("relative", relative)
        require_number("max_skipped", max_skipped, 0, 1)
        has_margin = any(requirement.kind == MARGIN for requirement in requirements)
        if has_margin and baseline is None:
            raise MetricsError(
                "margin= says how much worse than the model in use a model may be, so it needs "
                "baseline=. For a fixed bar, use at_least= or at_most=."
            )
        if relative and not has_margin:
            warn_of_no_effect("relative", "it is for margin=, and a bar is in the metric's unit")
        if pair_on is not None and baseline is None:
            warn_of_no_effect("pair_on", "without baseline=, no two models are compared")
            pair_on = None
        if models.selection.model is None:
            models = models.named()
            if baseline is not None:
                models, baseline = models.beside(baseline)
        self._selection, self._requirements = models.selection, requirements
        self._baseline: Hashable = baseline
        self._max_skipped, self._relative = max_skipped, relative
        self._metrics = list(dict.fromkeys(requirement.metric for requirement in requirements))
        self._pairing = Pairing(
            models, self._metrics, pair_on, "check", is_tested=True, has_rivals=baseline is not None
        )
        self._intervals = ScoreIntervals(models, self._metrics, ci)

    def result(self) -> Any:
        def compute(groups: Evaluation) -> pl.DataFrame:
            return with_totals(self._selection, True, partial(self._tabulate, groups), groups)

        return self._selection.table(compute)

    def _tabulate(self, segments: Evaluation, shown: Evaluation, is_last: bool) -> pl.DataFrame:
        """`shown` is the `segments` themselves, or their total."""
        layout = replace(self._pairing.layout(shown, self._intervals.columns), counts_skips=True)
        baseline = None if self._baseline is None else layout.place_of(self._baseline)
        found = sorted(self._measured(layout, baseline), key=lambda measured: measured[0])
        corrected = self._intervals.corrected(len(found) * self._n_groups(segments, layout))
        groups, tables = pl.DataFrame({GROUP: layout.shown_as}), []
        for place, requirement, shortfall in found:
            skipped, due = self._skipped(layout, requirement, place, baseline)
            skips_too_many = skipped > self._max_skipped * due
            judged = judge(
                shortfall, requirement.margin, skips_too_many, self._intervals, corrected
            )
            if is_last and not np.isfinite(judged.ends.low).any():
                is_answered = ~np.isnan(shortfall.worse_by) & (shortfall.n >= FEWEST_ROWS)
                subject = f"the check of {requirement.metric.name}"
                warn_if_all_withheld(subject, [judged.ends], [is_answered])
            names = {"model": layout.names[place]} if layout.names else {}
            names["metric"] = requirement.metric.name
            columns = [
                pl.Series("n", shortfall.n),
                pl.Series("n_skipped", skipped.astype(np.int64)),
                as_column("value", shortfall.value),
                as_column("reference", shortfall.reference),
                as_column("worse_by", shortfall.worse_by + 0),
                as_column("low", judged.ends.low),
                as_column("high", judged.ends.high),
                pl.Series("verdict", VERDICTS).gather(judged.verdict),
                as_column("rows_needed", judged.rows_needed).cast(pl.Int64),
            ]
            labelled = groups.with_columns(**{name: pl.lit(text) for name, text in names.items()})
            tables.append(labelled.hstack(columns))
        table = pl.concat(tables).sort(GROUP, maintain_order=True)
        # A frame in long form that has no rows has no models either.
        return table if layout.names or baseline is None else table.clear()

    def _measured(
        self, layout: Layout, baseline: int | None
    ) -> Iterator[tuple[int, Requirement, Shortfall]]:
        """Each with the place of its model."""
        for requirement in self._requirements:
            models = layout.by_metric[self._metrics.index(requirement.metric)]
            if requirement.kind == MARGIN:
                assert baseline is not None
                (lineups,) = replace(layout, by_metric=[models]).against(baseline)
                for paired in lineups:
                    lineup = AgainstBaseline(requirement.metric, paired, relative=self._relative)
                    yield from ((at, requirement, one) for at, one in lineup.shortfalls().items())
                continue
            places = models.places if isinstance(models, SharedUnits) else range(len(models))
            for place in (place for place in places if place != baseline):
                yield place, requirement, against_bar(requirement, layout.alone(models, place))

    def _skipped(
        self, layout: Layout, requirement: Requirement, place: int, baseline: int | None
    ) -> tuple[Floats, Floats]:
        models = layout.by_metric[self._metrics.index(requirement.metric)]
        if not isinstance(models, SharedUnits):
            return SharedRows(layout.groups, models).count_skipped(place, baseline)
        assert baseline is not None
        return models.count_skipped(place, baseline)

    def _n_groups(self, segments: Evaluation, layout: Layout) -> int:
        """How many groups the whole result has, with its total."""
        arrangement, keys = layout.arrangement, [key.alias for key in self._selection.keys]
        # In long form without a baseline, each model makes groups of its own.
        models = tuple(key for key in layout.groups.keys if key == arrangement.model)
        levels = dict.fromkeys([(*keys, *models), models])
        return max(sum(arrangement.groups(segments.finest, level).n_groups for level in levels), 1)
