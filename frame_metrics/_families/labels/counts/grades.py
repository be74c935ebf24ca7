"""Labels as the grades of a scale, where a mistake has a size: the steps between two grades."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.errors import MetricsError, listing, warn
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.counts.pairs import Counts, CountsOf, label_pairs
from frame_metrics._families.labels.predictions import predicted_column
from frame_metrics._families.labels.rules import require_same_kind


@dataclass(frozen=True)
class GradedCountsOf:
    """The counts, coded by the steps of a scale if it has any grades."""

    inputs: Inputs
    grades: tuple[Hashable, ...]

    def compute(self, evaluation: Evaluation) -> Counts:
        counts = evaluation.summary(CountsOf(self.inputs))
        if not self.grades:
            return counts
        scale = pl.Series(list(self.grades), dtype=pl.Object)
        return replace(counts.relabelled(scale), is_scale=True)


@dataclass(frozen=True)
class GradeScale(Check):
    """The grades from `labels=` or from ordered dtypes, and the check that all labels have one."""

    looks_further = True

    inputs: Inputs
    grades: tuple[Hashable, ...]
    is_given: bool

    @classmethod
    def of(cls, inputs: Inputs, given: tuple[Hashable, ...] | None) -> GradeScale:
        if given is not None:
            for grade in given:
                require_same_kind(inputs.truth, grade, "one of labels")
            return cls(inputs, given, is_given=True)
        of_truth, of_pred = inputs.truth.grades, predicted_column(inputs).grades
        declared = of_pred if set(of_pred) > set(of_truth) else of_truth
        return cls(inputs, declared, is_given=False)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        used = self._labels_by_group(evaluation)
        seen = used["label"].unique().sort().to_list()
        columns = f"{self.inputs.truth} and {predicted_column(self.inputs)}"
        way_out = "Pass every grade in order, as labels=[...]."
        if not self.is_given and len(seen) > 2 and _orders_conflict(self.inputs):
            raise MetricsError(
                f"{columns} declare their grades in different orders: "
                f"{listing(self.inputs.truth.grades)} and "
                f"{listing(predicted_column(self.inputs).grades)}. {way_out}"
            )
        if self.grades:
            if strays := [label for label in seen if label not in self.grades]:
                raise MetricsError(
                    f"{columns} hold {listing(strays)}, not among {listing(self.grades)}. {way_out}"
                )
        elif self.inputs.truth.kind == "text" and len(seen) > 2:
            raise MetricsError(
                f"the penalty needs the order of the grades, and the text in {columns} has none: "
                f"{listing(seen)}. {way_out}"
            )
        elif self.inputs.truth.kind == "numbers" and (uneven := _unevenly_spaced(used)):
            warn(
                f"the penalty takes the labels {listing(uneven)} in {columns} to be one step "
                f"apart, since no row of their group has a grade between them. {way_out}"
            )

    def _labels_by_group(self, evaluation: Evaluation) -> pl.DataFrame:
        """Each group's labels. They are read off the counts' cells, so they cost no pass."""
        group, actual, predicted, _ = label_pairs(self.inputs, evaluation)
        both = pl.concat([actual, predicted])
        return pl.DataFrame({"group": np.tile(group, 2), "label": both}).unique()


def _orders_conflict(inputs: Inputs) -> bool:
    """Whether the two columns rank the grades that they share differently."""
    of_truth, of_pred = inputs.truth.grades, predicted_column(inputs).grades
    shared = set(of_truth) & set(of_pred)
    return [grade for grade in of_truth if grade in shared] != [
        grade for grade in of_pred if grade in shared
    ]


def _unevenly_spaced(used: pl.DataFrame) -> list[Any]:
    """The labels of the first group in which the steps between neighbours differ, if any."""
    steps = pl.col("label").cast(pl.Float64).diff()
    uneven = used.sort("group", "label").filter((steps.max() > steps.min()).over("group"))
    return uneven.filter(pl.col("group") == pl.col("group").min())["label"].to_list()
