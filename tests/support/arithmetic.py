"""Arithmetic that does not round, or only in the sixtieth digit."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import cache


def exact(value):
    return value if value in (math.inf, -math.inf) else Fraction(value)


def precise(value):
    if isinstance(value, Fraction):
        return Decimal(value.numerator) / value.denominator
    return Decimal(value)


@cache
def ln(value):
    return precise(value).ln()


@cache
def sqrt(value):
    return None if value is None else precise(value).sqrt()


def ratio(top, bottom):
    if top is None or not bottom:
        return None
    return (
        Fraction(top, bottom) if isinstance(top, int) and isinstance(bottom, int) else top / bottom
    )


def mean(values):
    values = list(values)
    return ratio(sum(values), len(values))


def one_minus(value):
    return None if value is None else 1 - value
