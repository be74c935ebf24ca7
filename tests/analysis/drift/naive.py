"""The drift of one column in one group, from lists of its values."""

from collections import Counter
from math import ceil, log

from scipy import stats


def _psi(now, then):
    a, b = Counter(now), Counter(then)
    shares = [((a[key] or 0.5) / len(now), (b[key] or 0.5) / len(then)) for key in a | b]
    return sum((p - q) * log(p / q) for p, q in shares)


def _binner(known, bins):
    if known and isinstance(known[0], str | bool):
        seen = set(known)
        return lambda value: value if value in seen else "<unseen>"
    ordered = sorted(known)
    edges = [ordered[ceil(len(known) * j / bins) - 1] for j in range(1, bins)] if known else []
    return lambda x: ("at", x) if edges.count(x) > 1 else sum(edge < x for edge in edges)


def drift(now, then, bins=10):
    own, known = ([value for value in side if value is not None] for side in (now, then))
    found = {"n": len(now), "n_reference": len(then), "psi": None, "distance": None}
    found["missing_share"] = now.count(None) / len(now) if now else None
    found["reference_missing_share"] = then.count(None) / len(then) if then else None
    if now and then:
        bin_of = _binner(known, bins)
        found["psi"] = _psi(*([x if x is None else bin_of(x) for x in s] for s in (now, then)))
    if own and known and isinstance(own[0], str | bool):
        a, b = Counter(own), Counter(known)
        table = [[side[key] for key in a | b] for side in (a, b)]
        found["distance"] = sum(abs(a[k] / len(own) - b[k] / len(known)) for k in a | b) / 2
        found["p_value"] = stats.chi2_contingency(table, correction=False).pvalue
    elif own and known:
        # As ranks, since SciPy 1.13 takes infinities of both signs for a NaN.
        rank = {value: place for place, value in enumerate(sorted({*own, *known}))}
        sides = ([rank[value] for value in side] for side in (own, known))
        found["distance"] = stats.ks_2samp(*sides, method="asymp").statistic
    return found
