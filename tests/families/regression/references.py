"""Regression errors. An infinite prediction stays a float, and every other value is a fraction."""

import statistics
from fractions import Fraction
from math import inf

from tests.support.arithmetic import exact, ln, mean, one_minus, precise, ratio, sqrt


def _pairs(y, p):
    return [(exact(a), exact(b)) for a, b in zip(y, p, strict=True)]


def _errors(y, p):
    return [a - b for a, b in _pairs(y, p)]


def _covariance(y, p):
    centre_y, centre_p = mean(map(exact, y)), mean(map(exact, p))
    return mean((a - centre_y) * (b - centre_p) for a, b in _pairs(y, p))


def _variance(values):
    return inf if {inf, -inf} & set(values) else _covariance(values, values)


def me(y, p):
    return None if {inf, -inf} <= set(p) else mean(_errors(y, p))


def mean_truth(y, p):
    return mean(map(exact, y))


def mean_pred(y, p):
    return None if {inf, -inf} <= set(p) else mean(map(exact, p))


def mae(y, p):
    return mean(map(abs, _errors(y, p)))


def mse(y, p):
    return mean(e**2 for e in _errors(y, p))


def rmse(y, p):
    return sqrt(mse(y, p))


def msle(y, p):
    return mean((ln(1 + a) - ln(1 + b)) ** 2 for a, b in _pairs(y, p))


def rmsle(y, p):
    return sqrt(msle(y, p))


def mape(y, p, zeros="keep"):
    kept = [(a, b) for a, b in _pairs(y, p) if a != 0 or zeros == "keep"]
    return mean(0 if a == b else abs((a - b) / a) if a else inf for a, b in kept)


def smape(y, p):
    return mean(
        0 if a == b else 2 if abs(b) == inf else 2 * abs(a - b) / (abs(a) + abs(b))
        for a, b in _pairs(y, p)
    )


def wape(y, p):
    return ratio(mae(y, p), mean(abs(exact(a)) for a in y))


def median_ae(y, p):
    return statistics.median(map(abs, _errors(y, p))) if y else None


def max_error(y, p):
    return max(map(abs, _errors(y, p)), default=None)


def r2(y, p):
    return one_minus(ratio(mse(y, p), _variance(y)))


def explained_variance(y, p):
    return one_minus(ratio(_variance(_errors(y, p)), _variance(y)))


def ccc(y, p):
    if not y or _variance(p) == inf:
        return None
    return ratio(2 * _covariance(y, p), _variance(y) + _variance(p) + me(y, p) ** 2)


def pinball(y, p, quantile=0.5):
    slopes = {True: exact(quantile), False: exact(quantile) - 1}
    return mean(slopes[e > 0] and slopes[e > 0] * e for e in _errors(y, p))


def huber(y, p, delta=1.0):
    delta = exact(delta)
    sizes = map(abs, _errors(y, p))
    return mean(e**2 / 2 if e <= delta else delta * (e - delta / 2) for e in sizes)


def log_cosh(y, p):
    sizes = (precise(abs(e)) for e in _errors(y, p))
    return mean(e + ((1 + (-2 * e).exp()) / 2).ln() for e in sizes)


def _deviance(a, b, power):
    if b == inf:
        return precise(inf)
    if a == b:
        return precise(0)
    a, b, power = map(precise, (a, b, power))
    if power == 1:
        return 2 * ((a * ln(a / b) if a else 0) - a + b)
    if power == 2:
        return 2 * (ln(b / a) + a / b - 1)
    constant = max(a, 0) ** (2 - power) / ((1 - power) * (2 - power))
    return 2 * (constant - a * b ** (1 - power) / (1 - power) + b ** (2 - power) / (2 - power))


def tweedie_deviance(y, p, power=0):
    return mean(_deviance(a, b, power) for a, b in _pairs(y, p)) if power else mse(y, p)


def poisson_deviance(y, p):
    return tweedie_deviance(y, p, 1)


def gamma_deviance(y, p):
    return tweedie_deviance(y, p, 2)


def d2_tweedie(y, p, power=0):
    centre = mean(map(exact, y))
    if len(set(y)) < 2 or (power and centre <= 0):
        return None
    return 1 - tweedie_deviance(y, p, power) / tweedie_deviance(y, [centre] * len(y), power)


def d2_pinball(y, p, quantile=0.5):
    """The best constant prediction is among the truths, so all of them are tried."""
    baseline = min((pinball(y, [guess] * len(y), quantile) for guess in set(y)), default=None)
    return one_minus(ratio(pinball(y, p, quantile), baseline))


def d2_absolute_error(y, p):
    return d2_pinball(y, p, Fraction(1, 2))
