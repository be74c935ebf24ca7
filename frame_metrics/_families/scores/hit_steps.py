"""The totals of rows without weights, from only the steps that have a positive."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints, Mask, reduce_runs
from frame_metrics._engines.ranked.ordering import Order, spans_of_steps
from frame_metrics._kernels.threads import in_threads


@dataclass(frozen=True)
class _Span:
    """The steps with a positive, in some consecutive places of an order."""

    groups: slice
    # The step at which each of those groups starts, and at which the last one ends.
    edges: Ints
    # For each group: what turns a place in the span into a place in the group.
    earlier_rows: Ints
    # Each step's last place in the span, its positives and its negatives. A scalar is for all.
    last: Ints
    hits: Array
    misses: Array

    @classmethod
    def of(cls, order: Order, positive: Mask, span: slice) -> _Span:
        groups, edges = order.groups_in(span)
        is_hit = positive.take(order.rows[span], mode="clip")
        starts_step = order.starts_step[span.start : span.stop + 1]
        last, hits, misses = np.flatnonzero(is_hit), np.array(1), np.array(0)
        if not starts_step.all():
            starts = np.flatnonzero(starts_step)
            if 8 * len(starts) < len(starts_step):
                hits = np.diff(np.searchsorted(last, starts))
            else:
                hits = np.bincount(np.cumsum(starts_step)[last] - 1)
            steps = np.flatnonzero(hits)
            last, hits = starts[steps + 1] - 1, hits[steps]
            misses = last + 1 - starts[steps] - hits
        earlier_rows = span.start - order.group_edges[groups]
        return cls(groups, np.searchsorted(last, edges), earlier_rows, last, hits, misses)

    @property
    def hits_by_group(self) -> Ints:
        return reduce_runs(np.add, self.hits, self.edges) if self.hits.ndim else np.diff(self.edges)

    def of_steps(self, by_group: Array) -> Array:
        return by_group if len(by_group) == 1 else np.repeat(by_group, np.diff(self.edges))


class HitSteps:
    """A `Ranking` that computes a total only when it is read."""

    def __init__(self, order: Order, positive: Mask) -> None:
        spans = spans_of_steps(order.starts_step, blocks=3)
        self._spans = in_threads(partial(_Span.of, order, positive), spans)
        positives = np.zeros(len(order.group_edges) - 1, np.int64)
        # By span and group: what turns a count of the span's positives into one of the group's.
        self._earlier_hits = []
        for span in self._spans:
            hits = span.hits_by_group
            self._earlier_hits.append(positives[span.groups] - (hits.cumsum() - hits))
            positives[span.groups] += hits
        self._sizes = positives, np.diff(order.group_edges) - positives
        self.positives, self.negatives = (size.astype(np.float64) for size in self._sizes)

    @cached_property
    def concordant(self) -> Floats:
        def twice_discordant(span: _Span, tp: Ints, flagged: Ints) -> Array:
            flagged -= tp
            return span.hits * (2 * flagged - span.misses)

        pairs = self._sizes[0] * self._sizes[1]
        return (2 * pairs - self._reduce(np.add, twice_discordant, np.int64)) / 2

    @cached_property
    def precision_sum(self) -> Floats:
        return self._reduce(np.add, lambda span, tp, flagged: span.hits * tp / flagged, np.float64)

    @cached_property
    def gap(self) -> Floats:
        def widest(span: _Span, tp: Ints, flagged: Ints) -> Array:
            """It is at the end of a step with positives, or just before that step."""
            positives, negatives = (span.of_steps(size[span.groups]) for size in self._sizes)
            after = tp * negatives - (flagged - tp) * positives
            return np.maximum(after, span.hits * negatives - span.misses * positives - after)

        return self._reduce(np.maximum, widest, np.float64)

    def _reduce(
        self, merge: np.ufunc, of_steps: Callable[[_Span, Ints, Ints], Array], dtype: type
    ) -> Array:
        """`of_steps` takes a span, and the positives and the rows down to each of its steps."""

        def of_span(index: int) -> Array:
            span = self._spans[index]
            tp = span.hits.cumsum() if span.hits.ndim else np.arange(1, len(span.last) + 1)
            tp += span.of_steps(self._earlier_hits[index])
            flagged = span.last + span.of_steps(span.earlier_rows + 1)
            return reduce_runs(merge, of_steps(span, tp, flagged), span.edges)

        totals: Array = np.zeros(len(self.positives), dtype)
        parts = in_threads(of_span, range(len(self._spans)))
        for span, part in zip(self._spans, parts, strict=True):
            totals[span.groups] = merge(totals[span.groups], part)
        return totals
