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
        if self.pooled in (0, 1):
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


def _credible(bins, candidates, p_value):
    n_tests = 1 if candidates == 2 else candidates
    shares = [[each.x / each.n, each.y / each.m] for each in bins]
    out = [each for each in bins if each.stands_out(n_tests)]
    n, m = bins[0].n - sum(each.x for each in out), bins[0].m - sum(each.y for each in out)
    thin = {i: b._replace(n=n, m=m) for i, b in enumerate(bins) if b.is_thin(n_tests)}
    if not (n and m and thin):
        return shares
    found = sum(each.term() for each in thin.values())
    if p_value < 0.05 and not out:
        found = max(found, stats.chi2.isf(p_value, len(thin)))
    by_chance = len(thin) + 2 * sqrt(2 * len(thin))
    kept = sqrt(1 - by_chance / found) if found > by_chance else 0
    for place, b in thin.items():
        shares[place] = [
            (kept * count + (1 - kept) * b.pooled * left) / rows
            for count, left, rows in ((b.x, n, bins[0].n), (b.y, m, bins[0].m))
        ]
    return shares


def _filled(shares, n, m):
    return [(max(p, min(0.5 / n, q)), max(q, min(0.5 / m, p))) for p, q in shares]


def _adjusted(p_values):
    return min(1, min(p_values) * len(p_values))


def _p_value_of_bins(bins, candidates):
    if len(bins) == 1:
        return 1
    terms = [each.term() for each in bins if each.expected >= 1]
    freedom = min(len(terms), len(bins) - 1)
    of_all = stats.chi2.sf(sum(terms), freedom) if freedom else 1
    if all(each.expected / each.clumping >= 20 for each in bins):
        return of_all
    n_tests = 1 if candidates == 2 else candidates
    unusual = [each for each in bins if each.statistic("pearson") > log(n_tests)]
    largest = max((each.statistic("log-likelihood", True) for each in unusual), default=0)
    of_each = min(1, stats.chi2.sf(largest, 1) * n_tests)
    return of_each if len(bins) == 2 else _adjusted([of_all, of_each])


def _kolmogorov_smirnov(now, then):
    # As ranks, since SciPy 1.13 takes infinities of both signs for a NaN.
    rank = {value: place for place, value in enumerate(sorted({*now, *then}))}
    sides = ([rank[value] for value in side] for side in (now, then))
    distance, n, m = stats.ks_2samp(*sides, method="asymp").statistic, len(now), len(then)
    size = n * m / (n + m)
    z = distance * sqrt(size)
    z += (1 / (6 * sqrt(size)) + (z - 1) / (4 * size)) * abs(n - m) / (n + m)
    return distance, stats.kstwobign.sf(z) if distance else 1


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
    return found, bool(common)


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
    of_gaps = _p_value_of_bins([*gaps.values()], 2)
    p_values = [of_gaps] if True in gaps else []
    shares = _filled(_credible([*gaps.values()], 2, of_gaps), len(now), len(then))
    shares = dict(zip(gaps, shares, strict=True))
    if values and known:
        is_text = isinstance(values[0], str | bool)
        if is_text:
            made, candidates = _bins_of_categories(values, known)
            tests = [_p_value_of_bins(made, candidates)]
        else:
            made, has_ties = _bins_of_numbers(values, known, bins)
            candidates = len(made)
            found["distance"], of_distance = _kolmogorov_smirnov(values, known)
            tests = [_p_value_of_bins(made, candidates)] if has_ties else []
            tests += [] if has_ties and candidates == 2 else [of_distance]
        p_values.append(_adjusted(tests))
        credible, (a, b) = _credible(made, candidates, p_values[-1]), shares.pop(False)
        filled = _filled(credible, len(values), len(known))
        shares |= {("bin", place): (a * p, b * q) for place, (p, q) in enumerate(filled)}
        if is_text:
            exact = [(each.x / each.n, each.y / each.m) for each in made]
            found["distance"] = sum(abs(p - q) for p, q in (exact, credible)[candidates > 10]) / 2
    found["psi"] = sum((p - q) * log(p / q) for p, q in shares.values())
    return found | {"p_value": _adjusted(p_values)}
