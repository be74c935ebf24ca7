"""No table records `relative=True`, but its numbers tell, even after rounding."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.errors import MetricsError
from frame_metrics._declaration.definition import Direction, as_loss
from frame_metrics._display.metric_facts import MetricFacts


def has_relative_differences(comparison: pl.DataFrame) -> bool:
    """Of a table of `compare`, whose rows must all be of one sort."""
    numbers = _numbers(comparison, "value", "baseline_value", "difference")
    numbers = numbers[:, _can_tell(numbers)]
    misses, fits = _fit(numbers, _rounding_errors(numbers))
    if (fits & ~fits[::-1]).any(axis=1).all():
        raise MetricsError(
            "this table has both relative and absolute differences, which cannot share a column "
            "or an axis. Show the results with and without relative=True apart."
        )
    return _are_relative(misses, fits)


def relative_shortfalls(checks: pl.DataFrame, facts: MetricFacts) -> Mask:
    """Which rows of `check` have a relative `worse_by`. They seem to be of one requirement.

    A row that cannot tell, as one without a value, goes with the others.
    """
    numbers = _numbers(checks, "value", "reference", "worse_by")
    can_tell = _can_tell(numbers)
    value, base, gap = numbers = numbers[:, can_tell]
    errors = _rounding_errors(numbers)
    misses, fits = np.full((2, len(gap)), np.inf), np.zeros((2, len(gap)), np.bool_)
    for direction in _directions(facts):
        ours, theirs = as_loss(value, direction), as_loss(base, direction)
        with np.errstate(invalid="ignore"):
            # Whether more is worse depends on the requirement, so only the size counts.
            found = _fit(np.array([ours, theirs, np.copysign(gap, ours - theirs)]), errors)
        is_open = ~fits.any(axis=0)
        misses = np.where(is_open, np.fmin(misses, found[0]), misses)
        fits |= found[1] & is_open
    is_relative = np.full(len(can_tell), _are_relative(misses, fits))
    is_relative[can_tell] = np.where(fits[0] != fits[1], fits[0], is_relative[can_tell])
    return is_relative


def _directions(facts: MetricFacts) -> list[Direction]:
    """The ways in which a shortfall may have been measured, the likeliest first.

    A bar takes the plain difference. A margin of a metric such as a bias takes that of the two
    distances from its best value.
    """
    if not facts.is_known:
        return ["minimize", "zero", "one"]
    return ["minimize"] if facts.target is None else [facts.direction, "minimize"]


def _numbers(table: pl.DataFrame, value: str, base: str, gap: str) -> Floats:
    return table.select(value, base, gap).cast(pl.Float64).to_numpy().T


def _can_tell(numbers: Floats) -> Mask:
    return np.asarray(np.isfinite(numbers).all(axis=0) & numbers[1:].all(axis=0))


def _rounding_errors(numbers: Floats) -> Floats:
    """How far rounding can have moved each number: to some decimals, or to a Float32."""
    decimals = [places for places in range(7) if np.array_equal(numbers, numbers.round(places))]
    return np.maximum(0.5 * 10.0 ** -decimals[0] if decimals else 0, 1e-6 * np.abs(numbers))


@np.errstate(all="ignore")
def _fit(numbers: Floats, errors: Floats) -> tuple[Floats, Mask]:
    """How far each gap is from a relative and from an absolute one, and if only by rounding."""
    (value, base, gap), (value_error, base_error, gap_error) = numbers, errors
    misses = np.abs([gap - (value - base) / np.abs(base), gap - (value - base)])
    slack = value_error + base_error
    allowed = np.array([(slack + np.abs(gap) * base_error) / np.abs(base), slack]) + gap_error
    return misses, np.isfinite(misses) & (misses <= allowed)


def _are_relative(misses: Floats, fits: Mask) -> bool:
    """A row that fits only one sort decides. Without such a row, the nearer sort wins."""
    is_relative, is_absolute = (rows.any() for rows in fits & ~fits[::-1])
    return bool(is_relative if is_relative or is_absolute else misses[0].sum() < misses[1].sum())
