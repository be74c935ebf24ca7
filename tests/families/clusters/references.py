"""Clusters against classes, from every pair of rows and from entropies."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import comb

from tests.support.arithmetic import exact, ln, mean, one_minus, precise, ratio, sqrt


def _entropy(*columns):
    n = len(columns[0])
    return sum(k * ln(Fraction(n, k)) / n for k in Counter(zip(*columns, strict=True)).values())


def _pair_table(y, c):
    """The pairs of rows that are joined by both, by the classes alone, the clusters, or neither."""
    pairs = combinations(zip(y, c, strict=True), 2)
    table = Counter((a[0] == b[0], a[1] == b[1]) for a, b in pairs)
    return table[True, True], table[True, False], table[False, True], table[False, False]


def _is_identical(y, c):
    return len(set(y)) == len(set(c)) == len(set(zip(y, c, strict=True)))


def mutual_info(y, c):
    n, cells = len(y), Counter(zip(y, c, strict=True))
    terms = (k * ln(Fraction(n * k, y.count(a) * c.count(b))) for (a, b), k in cells.items())
    return ratio(sum(terms), n)


def homogeneity(y, c):
    return 1 if len(set(y)) == 1 else ratio(mutual_info(y, c), _entropy(y))


def completeness(y, c):
    return homogeneity(c, y)


def v_measure(y, c, beta=1.0):
    if not y:
        return None
    pure, whole, beta = homogeneity(y, c), completeness(y, c), precise(exact(beta))
    return ratio((1 + beta) * pure * whole, beta * pure + whole) or 0


def _mean_entropy(y, c, method):
    a, b = _entropy(y), _entropy(c)
    if method == "geometric":
        return sqrt(a * b)
    return {"arithmetic": (a + b) / 2, "min": min(a, b), "max": max(a, b)}[method]


def normalized_mutual_info(y, c, average_method="arithmetic"):
    if _is_identical(y, c):
        return 1 if y else None
    return ratio(mutual_info(y, c), _mean_entropy(y, c, average_method)) or 0


def adjusted_mutual_info(y, c, average_method="arithmetic"):
    if _is_identical(y, c):
        return 1 if y else None
    n = len(y)
    # With one part, or a part for each row, every shuffle gives the same information.
    if {len(set(y)), len(set(c))} & {1, n}:
        return 0
    expected = sum(
        precise(Fraction(k * comb(a, k) * comb(n - a, b - k), n * comb(n, b)))
        * ln(Fraction(n * k, a * b))
        for a, b in product(Counter(y).values(), Counter(c).values())
        for k in range(1, min(a, b) + 1)
    )
    return (mutual_info(y, c) - expected) / (_mean_entropy(y, c, average_method) - expected)


def rand(y, c):
    both, classes, clusters, neither = _pair_table(y, c)
    return ratio(both + neither, both + classes + clusters + neither)


def adjusted_rand(y, c):
    if len(y) < 2 or _is_identical(y, c):
        return rand(y, c)
    both, classes, clusters, _ = _pair_table(y, c)
    a, b = (ratio(both + alone, comb(len(y), 2)) for alone in (classes, clusters))
    return one_minus((1 - rand(y, c)) / (a * (1 - b) + b * (1 - a)))


def fowlkes_mallows(y, c):
    both, classes, clusters, _ = _pair_table(y, c)
    return ratio(both, sqrt((both + classes) * (both + clusters)))


def purity(y, c):
    cells = Counter(zip(y, c, strict=True))
    named = {cluster: max(set(y), key=lambda a: cells[a, cluster]) for cluster in set(c)}
    return mean(named[b] == a for a, b in zip(y, c, strict=True))
