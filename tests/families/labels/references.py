"""Metrics of labels, by counting rows."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import inf

from tests.support.arithmetic import exact, mean, one_minus, precise, ratio, sqrt


def _threshold_at(y, scores, at, pos_label):
    """Try every threshold. None if no threshold meets the target."""
    ((name, target),) = at.items()
    target, met = Fraction(str(target)), []
    for cut in {*scores, inf}:
        tp, fp, fn, tn = _counts(*_decided(y, scores, cut, pos_label), True)
        part, whole = {
            "fpr": (fp, fp + tn),
            "selection_rate": (tp + fp, len(y)),
            "precision": (tp, tp + fp),
            "specificity": (tn, fp + tn),
            "recall": (tp, tp + fn),
        }[name]
        is_limit = name in ("fpr", "selection_rate")
        if whole and (part <= target * whole if is_limit else part >= target * whole):
            met.append(cut)
    return (max if name == "recall" else min)(met, default=None)


def _of_any_prediction(metric):
    """Also of scores at an operating point, and of a score for each class."""

    def general(y, p, at=None, **options):
        if p and isinstance(p[0], dict):
            p = [max(scores, key=scores.get) for scores in p]
        if at is not None:
            options["threshold"] = _threshold_at(y, p, at, options.get("pos_label"))
            if options["threshold"] is None:
                return None
        return metric(y, p, **options)

    return general


def _decided(y, p, threshold, pos_label):
    """Both columns as Booleans, where a threshold or a positive label makes them so."""
    if threshold is None and pos_label is None:
        return y, p
    positive = 1 if pos_label is None else pos_label
    if threshold is None:
        return [a == positive for a in y], [b == positive for b in p]
    cuts = threshold if isinstance(threshold, list) else [threshold] * len(p)
    return [a == positive for a in y], [b >= cut for b, cut in zip(p, cuts, strict=True)]


def _counts(y, p, label):
    cells = Counter((a == label, b == label) for a, b in zip(y, p, strict=True))
    return cells[True, True], cells[False, True], cells[True, False], cells[False, False]


def _in_average(formula, table, options):
    """No answer counts as 0, but as 1 for a class with mistakes where 0 is the best."""
    if (value := formula(*table, **options)) is not None:
        return value
    _, fp, fn, _ = table
    return int(fp + fn > 0 and formula(1, 0, 0, 1, **options) == 0)


def _of_counts(formula):
    def metric(y, p, threshold=None, pos_label=None, average="binary", labels=None, **options):
        if average == "binary":
            return formula(*_counts(*_decided(y, p, threshold, pos_label), 1), **options)
        if threshold is not None:
            y, p = _decided(y, p, threshold, pos_label)
        tables = {label: _counts(y, p, label) for label in labels or {*y, *p}}
        if average == "micro":
            return formula(*(sum(t[i] for t in tables.values()) for i in range(4)), **options)
        rates = {label: _in_average(formula, table, options) for label, table in tables.items()}
        if not y:
            return None
        return mean(
            rates[label] for label in (y if average == "weighted" else rates) if label in rates
        )

    return _of_any_prediction(metric)


def _of_classes(formula):
    def metric(y, p, threshold=None, pos_label=None, **options):
        return formula(*_decided(y, p, threshold, pos_label), **options)

    return _of_any_prediction(metric)


tp = _of_counts(lambda tp, fp, fn, tn: tp)
fp = _of_counts(lambda tp, fp, fn, tn: fp)
fn = _of_counts(lambda tp, fp, fn, tn: fn)
tn = _of_counts(lambda tp, fp, fn, tn: tn)
precision = _of_counts(lambda tp, fp, fn, tn: ratio(tp, tp + fp))
recall = _of_counts(lambda tp, fp, fn, tn: ratio(tp, tp + fn))
specificity = _of_counts(lambda tp, fp, fn, tn: ratio(tn, tn + fp))
npv = _of_counts(lambda tp, fp, fn, tn: ratio(tn, tn + fn))
fdr = _of_counts(lambda tp, fp, fn, tn: ratio(fp, tp + fp))
fpr = _of_counts(lambda tp, fp, fn, tn: ratio(fp, fp + tn))
fnr = _of_counts(lambda tp, fp, fn, tn: ratio(fn, fn + tp))
f1 = _of_counts(lambda tp, fp, fn, tn: ratio(2 * tp, 2 * tp + fp + fn))
jaccard = _of_counts(lambda tp, fp, fn, tn: ratio(tp, tp + fp + fn))
selection_rate = _of_counts(lambda tp, fp, fn, tn: ratio(tp + fp, tp + fp + fn + tn))


@_of_counts
def fbeta(tp, fp, fn, tn, beta):
    square = exact(beta) ** 2
    return ratio((1 + square) * tp, (1 + square) * tp + fp + square * fn)


@_of_counts
def youden_j(tp, fp, fn, tn):
    return ratio(tp, tp + fn) + ratio(tn, tn + fp) - 1 if tp + fn and tn + fp else None


@_of_counts
def positive_likelihood_ratio(tp, fp, fn, tn):
    return ratio(ratio(tp, tp + fn), ratio(fp, fp + tn))


@_of_counts
def negative_likelihood_ratio(tp, fp, fn, tn):
    return ratio(ratio(fn, tp + fn), ratio(tn, fp + tn))


@_of_classes
def accuracy(y, p):
    return mean(a == b for a, b in zip(y, p, strict=True))


@_of_classes
def hamming_loss(y, p):
    return mean(a != b for a, b in zip(y, p, strict=True))


@_of_classes
def balanced_accuracy(y, p, adjusted=False):
    score = mean(ratio(_counts(y, p, label)[0], y.count(label)) for label in set(y))
    if not adjusted or score is None:
        return score
    chance = Fraction(1, len(set(y)))
    return ratio(score - chance, 1 - chance)


def net_benefit(y, p, threshold, pos_label=None):
    cut = exact(threshold)
    decided = zip(*_decided(y, p, threshold, pos_label), strict=True)
    return mean((1 if a else -cut / (1 - cut)) if b else 0 for a, b in decided)


@_of_classes
def mcc(y, p):
    def covariance(u, v):
        """Of the one-hot codes, times n²."""
        agreeing = sum(a == b for a, b in zip(u, v, strict=True))
        return len(u) * agreeing - sum(u.count(label) * v.count(label) for label in set(u))

    return ratio(precise(covariance(y, p)), sqrt(covariance(y, y) * covariance(p, p)))


@_of_classes
def kappa(y, p, penalty=None, labels=None):
    rank = {label: place for place, label in enumerate(labels or sorted({*y, *p}))}
    power = {None: 0, "linear": 1, "quadratic": 2}[penalty]

    def cost(pairs):
        return mean(0 if a == b else abs(rank[a] - rank[b]) ** power for a, b in pairs)

    return one_minus(ratio(cost(zip(y, p, strict=True)), cost(product(y, p))))
