"""A slice as a key for `by`, so that it can be scored again."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import polars as pl

from frame_metrics._analysis.slices.conditions import COMPARISONS, Conditions
from frame_metrics._analysis.slices.search import Slice
from frame_metrics._analysis.slices.subject import Arguments
from frame_metrics._analysis.slices.table import SliceTable
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.columns import Column
from frame_metrics._hosts.given_values import holds_values
from frame_metrics._report.subject import Subject

# The arguments of every search in a report.
DEPTH, MIN_ROWS, TOP = 2, 50, 5


@dataclass(frozen=True)
class SliceKeys:
    subject: Subject
    features: Sequence[Any]
    metric: MetricSpec

    @cached_property
    def _search(self) -> tuple[dict[str, Slice], dict[Column, Any]]:
        """The table of `worst_slices` has only texts, so its search is repeated for the bounds."""
        subject, given = self.subject, self.subject.arguments([self.metric])
        options = {name: given.get(name) for name in ("threshold", "pos_label")}
        (chosen,) = resolve([self.metric], subject.pred, **options)
        weight, model = given.get("weight"), given.get("model")
        arguments = Arguments(
            subject.truth, subject.pred, list(self.features), None, weight, "drop", model
        )
        taken = arguments.take(subject.columns.frame)
        slices = SliceTable(taken.models, chosen, taken.features, DEPTH, MIN_ROWS, TOP).slices()
        return slices, dict(zip(taken.features, self.features, strict=True))

    def of(self, text: str) -> tuple[pl.Expr, int]:
        """Whether a row is in the slice with this text, and how many slices were tested."""
        slices, specs = self._search
        parts = [
            part
            for feature, condition in slices[text].conditions
            for part in self._comparisons(specs[feature.column], feature, condition)
        ]
        inside = reduce(operator.and_, (expression for expression, _ in parts))
        source = " & ".join(f"({code})" for _, code in parts) if len(parts) > 1 else parts[0][1]
        key = self.subject.calls.source.written(
            inside.fill_null(False).alias("in_slice"),
            f'({source}).fill_null(False).alias("in_slice")',
        )
        return key, slices[text].n_tested

    def _comparisons(
        self, spec: object, feature: Conditions, condition: int
    ) -> list[tuple[pl.Expr, str]]:
        """The comparisons that make up one condition, each as an expression and as source."""
        source = self.subject.calls.source
        if holds_values(spec):
            values = self.subject.columns.values(spec)
            column, text = pl.lit(values), f"pl.lit(pl.Series({source.of(spec)}))"
        else:
            column = source.column(spec)
            text = source.of(column)
        if feature.levels.dtype.is_float():
            column, text = column.fill_nan(None), f"{text}.fill_nan(None)"
        levels = {sign: feature.levels[place] for sign, place in feature.bounds(condition).items()}
        return [
            (COMPARISONS[sign](column, level), f"{text} {sign} {source.of(level)}")
            for sign, level in levels.items()
        ] or [(column.is_null(), f"{text}.is_null()")]
