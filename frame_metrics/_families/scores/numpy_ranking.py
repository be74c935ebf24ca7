"""A ranking's totals and steps in NumPy. `kernels/ranking.py` computes the same with numba."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats, Ints, Mask, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import Term, number, where
from frame_metrics._engines.rows import Rows
from frame_metrics._families.labels.confusion import COUNTS
from frame_metrics._families.scores.ordering import Order, spans_of_steps
from frame_metrics._kernels.threads import in_threads


def unweighted_totals(order: Order, positive: Mask) -> Floats:
    """For each group: positives, negatives, concordant pairs, precision sum and greatest gap.

    Only the steps that have a positive add to any of these, so the others are never built.
    """
    edges, spans = order.group_edges, spans_of_steps(order.starts_step)
    # For each span, the places of its positives.
    hit_places = in_threads(lambda span: np.flatnonzero(positive.take(order.rows[span])), spans)
    hits_before_span = np.cumsum([0, *map(len, hit_places)])
    hits_before_group = np.full(len(edges), hits_before_span[-1])
    for span, places, before in zip(spans, hit_places, hits_before_span, strict=False):
        starting = slice(*np.searchsorted(edges, [span.start, span.stop]))
        hits_before_group[starting] = before + np.searchsorted(places, edges[starting] - span.start)
    positives = np.diff(hits_before_group)
    negatives = np.diff(edges) - positives

    def measure(index: int) -> tuple[slice, Floats]:
        span = spans[index]
        start, end, hits = _steps_with_hits(
            order.starts_step[span.start : span.stop + 1], hit_places[index]
        )
        first, last = np.searchsorted(edges, [span.start, span.stop - 1], side="right") - 1
        groups = slice(first, last + 1)
        cuts = np.searchsorted(start, edges[first : last + 2] - span.start)
        steps_of_group = np.diff(cuts)

        def of_step(values: Ints) -> Ints:
            return np.repeat(values, steps_of_group)

        tp = hits.cumsum() + of_step(hits_before_span[index] - hits_before_group[groups])
        fp = end + of_step(span.start - edges[groups]) - tp
        misses = end - start - hits
        all_positives, all_negatives = of_step(positives[groups]), of_step(negatives[groups])
        # The gap is widest at the end of a step with positives, or just before it.
        gap = tp * all_negatives - fp * all_positives
        gap = np.maximum(gap, hits * all_negatives - misses * all_positives - gap)
        found, filled = np.zeros((3, len(steps_of_group))), np.flatnonzero(steps_of_group)
        found[0, filled] = (
            np.add.reduceat(hits * (2 * (all_negatives - fp) + misses), cuts[filled]) / 2
        )
        found[1, filled] = np.add.reduceat(hits * tp / (tp + fp), cuts[filled])
        found[2, filled] = np.maximum.reduceat(gap, cuts[filled])
        return groups, found

    totals = np.zeros((5, len(positives)))
    totals[:2] = positives, negatives
    for groups, found in in_threads(measure, range(len(spans))):
        totals[2:4, groups] += found[:2]
        totals[4, groups] = np.maximum(totals[4, groups], found[2])
    return totals


def _steps_with_hits(starts_step: Mask, hit_places: Ints) -> tuple[Ints, Ints, Ints]:
    """Where each step that has a positive starts and ends, and how many it has."""
    if starts_step.all():
        return hit_places, hit_places + 1, np.ones(len(hit_places), np.int64)
    edges = np.flatnonzero(starts_step)
    hits = np.bincount(np.cumsum(starts_step)[hit_places] - 1)
    steps = np.flatnonzero(hits)
    return edges[steps], edges[steps + 1], hits[steps]


def totals_of_steps(steps: dict[str, Array], n_groups: int) -> Floats:
    """The same totals for any weights, from `all_steps`."""
    group, hits, misses, tp, fp, fn, tn = (steps[n] for n in (GROUP, "hits", "misses", *COUNTS))
    gap = np.zeros(n_groups)
    np.maximum.at(gap, group, np.abs(tp * tn - fp * fn))
    terms = hits, misses, hits * (tn + misses / 2), hits * tp / (tp + fp)
    return np.array([*(sum_by(group, term, n_groups) for term in terms), gap])


def all_steps(
    order: Order, positive: Mask, scores: Floats, weights: Floats | None
) -> dict[str, Array]:
    """GROUP, threshold, the four counts, and the `hits` and `misses` at each distinct score."""
    edges = np.flatnonzero(order.starts_step)
    first, is_hit = edges[:-1], positive.take(order.rows)
    group_edges = np.searchsorted(edges, order.group_edges)
    group = np.repeat(np.arange(len(group_edges) - 1), np.diff(group_edges))
    if weights is None:
        hits_before = np.append(0, is_hit.cumsum())[edges]
        (hits, tp, fn), (misses, fp, tn) = (
            _counted(before, group_edges) for before in (hits_before, edges - hits_before)
        )
    else:
        ordered, within = weights.take(order.rows), group if len(group_edges) > 2 else None
        hits, misses = (np.add.reduceat(ordered * side, first) for side in (is_hit, ~is_hit))
        (tp, fn), (fp, tn) = _above_and_below(hits, within), _above_and_below(misses, within)
    keys = {GROUP: group, "threshold": scores.take(order.rows[first]) + 0.0}
    return {**keys, "hits": hits, "misses": misses, "tp": tp, "fp": fp, "fn": fn, "tn": tn}


def _counted(before: Ints, group_edges: Ints) -> tuple[Array, Array, Array]:
    """From a running count: the count in each step, down to it in its group, and below it."""
    at_edges, sizes = before[group_edges], np.diff(group_edges)
    above = before[1:] - np.repeat(at_edges[:-1], sizes)
    return np.diff(before), above, np.repeat(at_edges[1:], sizes) - before[1:]


def _above_and_below(weights: Floats, group: Ints | None) -> tuple[Floats, Floats]:
    """The running sums down to each step, and from the next one on.

    Each is summed separately, since a difference of sums would lose small weights.
    """
    if group is None:
        return weights.cumsum(), np.append(weights[:0:-1].cumsum()[::-1], 0)[: len(weights)]
    weight = pl.col("weight")
    sums = pl.DataFrame({GROUP: group, "weight": weights}).select(
        above=weight.cum_sum().over(GROUP),
        below=weight.cum_sum(reverse=True).shift(-1, fill_value=0).over(GROUP),
    )
    return sums["above"].to_numpy(), sums["below"].to_numpy()


def rises(steps: pl.DataFrame) -> tuple[Ints, Array, Array]:
    """From a table of steps: each one's group, and by how much tp and fp rise at it."""
    group = steps[GROUP].to_numpy().astype(np.int64)
    is_later = np.diff(group, prepend=-1) == 0
    tp, fp = steps["tp"].to_numpy(), steps["fp"].to_numpy()
    return group, tp - np.roll(tp, 1) * is_later, fp - np.roll(fp, 1) * is_later


def partial_area(steps: pl.DataFrame, n_groups: int, max_fpr: float) -> Floats:
    """The area under the ROC curve up to a false positive rate."""
    group, hits, misses = rises(steps)
    counts = steps.select("tp", "fp", "tn", hits=hits, misses=misses).cast(pl.Float64)
    most_fp = (number("fp") + number("tn")) * max_fpr
    area = area_of_step(number("hits"), number("misses"), number("tp"), number("fp"), most_fp)
    return sum_by(group, Rows(counts.to_dict()).floats(area), n_groups)


def area_of_step(hits: Term, misses: Term, tp: Term, fp: Term, most_fp: Term) -> Term:
    """A step's area up to `most_fp`, in pairs of rows. Tied scores make a straight line."""
    room = most_fp - (fp - misses)
    width = where(room < misses, room, misses)
    return where(width > 0, width * (tp - hits + hits * width / misses / 2), 0)
