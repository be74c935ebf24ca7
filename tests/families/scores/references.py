"""Metrics of scores. Class scores come as a {label: score} mapping for each row."""

from bisect import bisect_left
from collections import defaultdict
from fractions import Fraction
from itertools import combinations, product

from tests.support.arithmetic import exact, ln, mean, ratio


def _has_classes(s):
    return bool(s) and isinstance(s[0], dict)


def _sides(y, s, label):
    rows = list(zip(y, s, strict=True))
    return [b for a, b in rows if a == label], [b for a, b in rows if a != label]


def _auc(positives, negatives):
    return mean(Fraction((a > b) + (a >= b), 2) for a, b in product(positives, negatives))


def _mean_precision(positives, negatives):
    def reaching(scores, cut):
        return sum(score >= cut for score in scores)

    return mean(
        ratio(reaching(positives, a), reaching(positives + negatives, a)) for a in positives
    )


def _against_the_rest(area, y, s, average):
    sides = {label: _sides(y, [row[label] for row in s], label) for label in s[0]}
    if average == "micro":
        return area(*([b for pair in sides.values() for b in pair[side]] for side in (0, 1)))
    areas = {label: area(*sides[label]) for label in set(y)}
    if None in areas.values():
        return None
    return mean(areas[label] for label in (y if average == "weighted" else areas))


def _against_each_other(y, s, average):
    def auc(one, other):
        rows = list(zip(y, s, strict=True))
        return _auc(*([b[one] for a, b in rows if a == label] for label in (one, other)))

    pairs = list(combinations(set(y), 2))
    sizes = [y.count(a) + y.count(b) if average == "weighted" else 1 for a, b in pairs]
    areas = [(auc(a, b) + auc(b, a)) / 2 for a, b in pairs]
    return ratio(sum(size * area for size, area in zip(sizes, areas, strict=True)), sum(sizes))


def roc_auc(y, s, pos_label=1, multi_class="ovr", average="macro"):
    if not _has_classes(s):
        return _auc(*_sides(y, s, pos_label))
    if multi_class == "ovo":
        return _against_each_other(y, s, average)
    return _against_the_rest(_auc, y, s, average)


def average_precision(y, s, pos_label=1, average="macro"):
    if _has_classes(s):
        return _against_the_rest(_mean_precision, y, s, average)
    return _mean_precision(*_sides(y, s, pos_label))


def gini(y, s, pos_label=1):
    """Somers' D: the pairs in the right order, less those in the wrong one."""
    return mean((a > b) - (a < b) for a, b in product(*_sides(y, s, pos_label)))


def ks(y, s, pos_label=1):
    positives, negatives = _sides(y, s, pos_label)
    if not positives or not negatives:
        return None
    gaps = (mean(a <= cut for a in positives) - mean(b <= cut for b in negatives) for cut in set(s))
    return max(map(abs, gaps))


def _as_classes(y, s, pos_label):
    if _has_classes(s):
        return [(a, {k: exact(v) for k, v in b.items()}) for a, b in zip(y, s, strict=True)]
    rows = zip(y, map(exact, s), strict=True)
    return [(a == pos_label, {True: b, False: 1 - b}) for a, b in rows]


def log_loss(y, s, pos_label=1):
    return mean(-ln(max(b[a], Fraction(1, 2**52))) for a, b in _as_classes(y, s, pos_label))


def brier(y, s, pos_label=1):
    return mean(
        sum((score - (label == a)) ** 2 for label, score in b.items()) / (2 if len(b) == 2 else 1)
        for a, b in _as_classes(y, s, pos_label)
    )


def ece(y, s, pos_label=1, bins=10):
    edges, gaps = [edge / bins for edge in range(1, bins)], defaultdict(int)
    for a, b in zip(y, s, strict=True):
        gaps[bisect_left(edges, b)] += (a == pos_label) - exact(b)
    return ratio(sum(map(abs, gaps.values())), len(y))


def observed_expected(y, s, pos_label=1):
    return ratio(y.count(pos_label), sum(map(exact, s)))


def top_k_accuracy(y, s, k=2):
    """The chance of a hit, were ties broken at random."""

    def credit(own, scores):
        return mean(i < k for i, score in enumerate(sorted(scores, reverse=True)) if score == own)

    return mean(credit(b[a], b.values()) for a, b in zip(y, s, strict=True))
