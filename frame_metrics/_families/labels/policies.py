"""The interval methods, slice tests and aims from which label metrics choose."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import polars as pl

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import Term, matches
from frame_metrics._declaration.aims import LikeliestLabel
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.options import Options
from frame_metrics._declaration.slices import (
    NoSlices,
    RowParts,
    SliceTest,
    averaged_over_classes,
    parts_of_mean,
)
from frame_metrics._declaration.wilson import Wilson
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.plan import of_each_row
from frame_metrics._families.labels.averages import is_binary
from frame_metrics._families.labels.confusion import Confusion
from frame_metrics._families.labels.counts.pairs import counts_of_label, labels_of_rows
from frame_metrics._families.labels.planners import decided_rows, is_yes_or_no, scores_all_tags
from frame_metrics._families.labels.predictions import predicts
from frame_metrics._families.labels.tags.given import is_multilabel
from frame_metrics._families.labels.unseen import unseen_flagged_rows, unseen_rows

BOOTSTRAP = Resample(unseen=unseen_rows, is_right_or_wrong=True)
NOT_A_RATE = NoSlices(instead="recall or precision")


def wilson(among: Callable[[Confusion], Term] | None = None) -> Wilson:
    """Wilson's interval for a share of the rows `among`, or of all. Averages are resampled."""
    return Wilson(among=among, when=_is_fixed_share, otherwise=BOOTSTRAP)


def _is_fixed_share(options: Options) -> bool:
    """With `at=`, the threshold varies with the sample, which Wilson's interval would ignore."""
    return is_binary(options) and options["at"] is None


SHARE_FLAGGED = Wilson(
    when=_is_fixed_share, otherwise=replace(BOOTSTRAP, unseen=unseen_flagged_rows)
)


class _WilsonUnlessTags(Wilson):
    def applies(self, metric: BoundMetric) -> bool:
        return super().applies(metric) and not scores_all_tags(metric)


# The tags of one row are not independent trials, so sets of tags are resampled.
SHARE_OF_DECISIONS = _WilsonUnlessTags(when=_is_fixed_share, otherwise=BOOTSTRAP)


@dataclass(frozen=True)
class Rate(SliceTest):
    """A quotient of counts, whose denominator is `among`."""

    among: Callable[..., Term]

    def require_testable(self, metric: BoundMetric, shown_as: str) -> None:
        if metric.options["at"] is not None:
            raise MetricsError(
                f"no slice can be tested by {shown_as} with at=, since each slice would have its "
                "own threshold. Choose one with best_threshold, and pass it as threshold=."
            )
        if scores_all_tags(metric):
            raise MetricsError(
                f"no slice can be tested by {shown_as} of sets of tags. Search for one with "
                "pos_label=."
            )
        if not is_binary(metric.options):
            raise averaged_over_classes(shown_as, instead="accuracy or log_loss")

    def denominator_of(self, metric: BoundMetric) -> Term | None:
        is_ratio = _is_fixed_share(metric.options) and not scores_all_tags(metric)
        return metric.with_function(self.among).plan.value if is_ratio else None

    def evidence(self, metric: BoundMetric, rows: Rows) -> RowParts:
        inputs, pos_label = metric.inputs, metric.options["pos_label"]
        if metric.options["threshold"] is not None or is_multilabel(inputs):
            positive, flagged, _ = decided_rows(metric)
            counts = Confusion.of_rows(inputs, positive, flagged)
        else:
            counts = counts_of_label(inputs, 1 if pos_label is None else pos_label)
        denominator = metric.with_function(self.among).function(counts)
        return parts_of_mean(
            of_each_row(rows, metric.function(counts)), of_each_row(rows, denominator)
        )


class ShareCorrect(Rate):
    """The share of rows whose two labels are equal, among any number of classes."""

    def evidence(self, metric: BoundMetric, rows: Rows) -> RowParts:
        if is_yes_or_no(metric.options):
            return super().evidence(metric, rows)
        truth, pred = labels_of_rows(metric.inputs, rows)
        is_correct = (truth == pred).cast(pl.Float64).to_numpy()
        return parts_of_mean(is_correct, rows.floats(metric.inputs.row_weight))


def at_the_likeliest_label(metric: BoundMetric, rows: Rows) -> LikeliestLabel:
    inputs, pos_label = metric.inputs, metric.options["pos_label"]
    if not is_yes_or_no(metric.options):
        return LikeliestLabel(*labels_of_rows(inputs, rows))
    if metric.options["threshold"] is not None or is_multilabel(inputs):
        sides = decided_rows(metric)[:2]
    else:
        sides = matches(inputs.truth.alias, pos_label), predicts(inputs, pos_label)
    answers = pl.Series(["negative", "positive"])
    return LikeliestLabel(*(answers.gather(rows.values(side).astype(int)) for side in sides))
