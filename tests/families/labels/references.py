"""Metrics of labels, by counting rows."""

from collections import Counter
from itertools import product

from tests.support.arithmetic import exact, mean, one_minus, precise, ratio, sqrt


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


def _of_counts(formula):
    def metric(y, p, threshold=None, pos_label=None, average="binary", **options):
        if average == "binary":
            return formula(*_counts(*_decided(y, p, threshold, pos_label), 1), **options)
        if threshold is not None:
            y, p = _decided(y, p, threshold, pos_label)
        tables = {label: _counts(y, p, label) for label in {*y, *p}}
        if average == "micro":
            return formula(*(sum(t[i] for t in tables.values()) for i in range(4)), **options)
        rates = {label: formula(*table, **options) or 0 for label, table in tables.items()}
        return mean(rates[label] for label in (y if average == "weighted" else rates))

    return metric


def _of_classes(formula):
    def metric(y, p, threshold=None, pos_label=None, **options):
        return formula(*_decided(y, p, threshold, pos_label), **options)

    return metric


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
def balanced_accuracy(y, p):
    return mean(ratio(_counts(y, p, label)[0], y.count(label)) for label in set(y))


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
