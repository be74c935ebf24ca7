"""Metrics of scores. Class scores come as a {label: score} mapping for each row."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import combinations, pairwise, product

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


def _partial_auc(positives, negatives, max_fpr):
    """Trapezoids under the corners of the curve, the last one cut short."""
    if not positives or not negatives:
        return None
    limit, area = exact(max_fpr), 0
    cuts = sorted({*positives, *negatives}, reverse=True)
    corners = [[mean(b >= cut for b in side) for side in (negatives, positives)] for cut in cuts]
    for (x0, y0), (x1, y1) in pairwise([(0, 0), *corners]):
        if x0 < (end := min(x1, limit)):
            area += (end - x0) * (2 * y0 + (y1 - y0) * (end - x0) / (x1 - x0)) / 2
    return (1 + (area - limit**2 / 2) / (limit - limit**2 / 2)) / 2


def roc_auc(y, s, pos_label=1, multi_class="ovr", average="macro", max_fpr=None):
    area = _auc if max_fpr is None else partial(_partial_auc, max_fpr=max_fpr)
    if not _has_classes(s):
        return area(*_sides(y, s, pos_label))
    if multi_class == "ovo":
        return _against_each_other(y, s, average)
    return _against_the_rest(area, y, s, average)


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


def _skill(loss, y, s, pos_label):
    if _has_classes(s):
        shares = {label: mean(a == label for a in y) for label in s[0]}
    else:
        shares = mean(a == pos_label for a in y)
    if len({a for a, _ in _as_classes(y, s, pos_label)}) < 2:
        return None
    return 1 - loss(y, s, pos_label) / loss(y, [shares] * len(y), pos_label)


def d2_log_loss(y, s, pos_label=1):
    return _skill(log_loss, y, s, pos_label)


def d2_brier(y, s, pos_label=1):
    return _skill(brier, y, s, pos_label)


def hinge_loss(y, s, pos_label=1):
    def margin(a, b):
        if isinstance(b, dict):
            return exact(b[a]) - max(exact(score) for label, score in b.items() if label != a)
        return exact(b) if a == pos_label else -exact(b)

    return mean(max(0, 1 - margin(a, b)) for a, b in zip(y, s, strict=True))


def _quantile_bins(s, bins):
    """A tie goes to the first bin that it fills, or else to the bin of its first row."""
    ordered, last = sorted(s), len(s) - 1

    def bin_of(score):
        first, final = bisect_left(ordered, score), bisect_right(ordered, score) - 1
        if first == 0:
            return 0
        filled = [k for k in range(bins) if first * bins <= k * last <= final * bins - last]
        reached = [k for k in range(bins) if first * bins <= (k + 1) * last]
        return (filled or reached)[0]

    return [bin_of(score) for score in s]


def ece(y, s, pos_label=1, bins=10, strategy="uniform"):
    if _has_classes(s):
        hits = [max(b, key=b.get) == a for a, b in zip(y, s, strict=True)]
        return ece(hits, [max(b.values()) for b in s], True, bins, strategy)
    edges, gaps = [edge / bins for edge in range(1, bins)], defaultdict(int)
    places = (
        [bisect_left(edges, b) for b in s] if strategy == "uniform" else _quantile_bins(s, bins)
    )
    for a, b, place in zip(y, s, places, strict=True):
        gaps[place] += (a == pos_label) - exact(b)
    return ratio(sum(map(abs, gaps.values())), len(y))


def _logits(y, s, pos_label):
    """Those of the positives and of the negatives. There are none if a certainty is wrong."""
    positives, negatives = _sides(y, s, pos_label)
    if 0 in positives or 1 in negatives:
        return [], []
    return [
        [ln(exact(b) / (1 - exact(b))) for b in side if 0 < b < 1]
        for side in (positives, negatives)
    ]


def _likeliest_line(positives, negatives, fits_slope):
    """By short Newton steps, which must end where the likelihood is flat."""
    points = Counter([(1, x) for x in positives] + [(0, x) for x in negatives])
    a, b = (0, 0) if fits_slope else (-mean(positives + negatives), 1)
    for _ in range(200):
        fitted = [(n, hit, x, 1 / (1 + (-a - b * x).exp())) for (hit, x), n in points.items()]
        g0, g1 = (sum(n * (hit - p) * (x if k else 1) for n, hit, x, p in fitted) for k in (0, 1))
        h0, h1, h2 = (
            sum(n * p * (1 - p) * (x**k if k else 1) for n, _, x, p in fitted) for k in (0, 1, 2)
        )
        rise = (h0 * g1 - h1 * g0) / (h0 * h2 - h1 * h1) if fits_slope else Decimal(0)
        shift = (g0 - h1 * rise) / h0
        reach = max(1, *(abs(shift + rise * x) / (2 + abs(a + b * x) / 2) for _, x in points))
        a, b = a + shift / reach, b + rise / reach
        if abs(shift) + abs(rise) < 1e-15:
            return a, b
    raise AssertionError("the reference did not converge")


def calibration_slope(y, s, pos_label=1):
    positives, negatives = _logits(y, s, pos_label)
    pairs = list(product(positives, negatives))
    if all(a >= b for a, b in pairs) or all(a <= b for a, b in pairs):
        return None
    return _likeliest_line(positives, negatives, True)[1]


def calibration_intercept(y, s, pos_label=1):
    positives, negatives = _logits(y, s, pos_label)
    return _likeliest_line(positives, negatives, False)[0] if positives and negatives else None


def observed_expected(y, s, pos_label=1):
    return ratio(y.count(pos_label), sum(map(exact, s)))


def top_k_accuracy(y, s, k=2):
    """The chance of a hit, were ties broken at random."""

    def credit(true, scores):
        return mean(i < k for i, score in enumerate(sorted(scores, reverse=True)) if score == true)

    return mean(credit(b[a], b.values()) for a, b in zip(y, s, strict=True))
