"""The drift of one column in one group, from lists of its values, as the manual defines it."""

from bisect import bisect_left
from collections import Counter
from fractions import Fraction
from math import ceil, log, sqrt
from typing import NamedTuple

from scipy import stats


class Bin(NamedTuple):
    """`x` of this side's `n` rows and `y` of the reference's `m`."""

    x: int
    n: int
    y: int
    m: int
    clumping: float = 1

    @property
    def pooled(self):
        return (self.x + self.y) / (self.n + self.m)

    @property
    def expected(self):
        return Fraction(min(self.n, self.m) * (self.x + self.y), self.n + self.m)

    def statistic(self, name, correction=False):
        if self.pooled == 1:
            return 0
        table = [[self.x, self.n - self.x], [self.y, self.m - self.y]]
        table = [[count / self.clumping for count in row] for row in table]
        return stats.chi2_contingency(table, correction, name).statistic

    def stands_out(self, n_tests):
        if self.statistic("pearson") <= 9:
            return False
        return stats.chi2.sf(self.statistic("log-likelihood", True), 1) * n_tests < 0.002

    def is_thin(self, n_tests):
        rows = Fraction(max(self.x * self.m, self.y * self.n), self.n + self.m)
        return rows / self.clumping < 20 and not self.stands_out(n_tests)

    def term(self):
        pearson = self.statistic("pearson") * (1 - self.pooled)
        if pearson <= 2.5 or self.expected / self.clumping >= 20:
            return pearson
        return min(pearson, max(2.5, self.statistic("log-likelihood") * (1 - self.pooled)))


def _credible(bins, candidates):
    thin = [each.is_thin(1 if candidates == 2 else candidates) for each in bins]
    found = sum(each.term() for each, is_thin in zip(bins, thin, strict=True) if is_thin)
    by_chance = sum(thin) + 2 * sqrt(2 * sum(thin))
    kept = sqrt(1 - by_chance / found) if found > by_chance else 0
    return [
        [
            b.pooled + kept * (share - b.pooled) if is_thin else share
            for share in (b.x / b.n, b.y / b.m)
        ]
        for b, is_thin in zip(bins, thin, strict=True)
    ]


def _filled(shares, n, m):
    return [(p or min(0.5 / n, q), q or min(0.5 / m, p)) for p, q in shares]


def _counted(now, then):
    a, b = Counter(now), Counter(then)
    return {key: Bin(a[key], len(now), b[key], len(then)) for key in a | b}


def _bins_of_numbers(now, then, bins):
    counts, common = Counter(then), set()
    for _ in range(3):
        rest = sum(value not in common for value in then)
        common |= {value for value, count in counts.items() if count >= max(5, rest / 10)}
    rest = sorted(value for value in then if value not in common)
    size = min(bins, max(4, len(now) * len(rest) // (len(now) + len(then)) // 20))
    edges = [rest[ceil(Fraction(len(rest) * j, size)) - 1] for j in range(1, size) if rest]
    sides = ([("at", x) if x in common else bisect_left(edges, x) for x in s] for s in (now, then))
    found = [*_counted(*sides).values()]
    return found, len(found)


def _bins_of_categories(now, then):
    categories, n, m = [*_counted(now, then).values()], len(now), len(then)
    if len(categories) <= 10:
        return categories, len(categories)
    bins, rare = [], []
    for each in categories:
        (bins if each.expected >= 1 or each.stands_out(len(categories)) else rare).append(each)
    new, singles = sum(b.x for b in rare if b.y == 0), sum(b.y == 1 for b in rare)
    known = sum(b.x for b in rare) - new, sum(b.y for b in rare) - singles
    clumping = min(2, 1 + 3 * n / (n + m))
    bins += [Bin(x, n, y, m, clumping) for x, y in ((new, singles), known) if x or y]
    return bins, len(categories)


def drift(now, then, bins=10):
    values, known = ([value for value in side if value is not None] for side in (now, then))
    found = {"n": len(now), "n_reference": len(then), "psi": None, "distance": None}
    found["missing_share"] = now.count(None) / len(now) if now else None
    found["reference_missing_share"] = then.count(None) / len(then) if then else None
    if not (now and then):
        return found | {"p_value": None}
    gaps = _counted(*([value is None for value in side] for side in (now, then)))
    shares = _filled(_credible([*gaps.values()], 2), len(now), len(then))
    shares = dict(zip(gaps, shares, strict=True))
    if values and known:
        is_text = isinstance(values[0], str | bool)
        made, candidates = (
            _bins_of_categories(values, known) if is_text else _bins_of_numbers(values, known, bins)
        )
        credible, (a, b) = _credible(made, candidates), shares.pop(False)
        filled = _filled(credible, len(values), len(known))
        shares |= {("bin", place): (a * p, b * q) for place, (p, q) in enumerate(filled)}
        if is_text:
            exact = [(each.x / each.n, each.y / each.m) for each in made]
            found["distance"] = sum(abs(p - q) for p, q in (exact, credible)[candidates > 10]) / 2
        else:
            # As ranks, since SciPy 1.13 takes infinities of both signs for a NaN.
            rank = {value: place for place, value in enumerate(sorted({*values, *known}))}
            sides = ([rank[value] for value in side] for side in (values, known))
            found["distance"] = stats.ks_2samp(*sides, method="asymp").statistic
    found["psi"] = sum((p - q) * log(p / q) for p, q in shares.values())
    return found
