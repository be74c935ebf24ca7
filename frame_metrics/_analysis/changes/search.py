"""Which shapes stand out from the swing of a series.

A period's score has the noise of its rows, and a swing that those share, which may last: an AR(1)
series. A shape is tested by the likelihood ratio of the series with it and without it, each with
the swing that suits it best. So a change never counts towards the swing that it is held against.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, stdtr

from frame_metrics._analysis.changes.series import Series
from frame_metrics._analysis.changes.shapes import Shape, Shapes
from frame_metrics._core.arrays import Floats

# The swings that are tried: their variance over that of the noise, and the correlation of
# neighbouring periods. The first is no swing at all.
SWINGS = ((0, 0), *product((0.15, 0.5, 1.5, 5, 20, 500), (0, 0.35, 0.6, 0.8, 0.9, 0.97)))
MOST_CHANGES = 6
# The search goes on past so many shapes that do not stand out, since large changes hide each other.
LOOK_AHEAD = 2
# These three were set by simulation. The likelihood ratio is this much larger than a chi-square,
# because the swing is fitted too.
INFLATION = 1.15
# What a period's rows share, such as a storm, has the tails of Student's t with this freedom.
FREEDOM_OF_A_SWING = 5
# A lasting change is no swing if it is this many times both the noise and a period's usual move.
FAR_BEYOND = 5
# A change lasts if it, and the rest, each have this many periods. A shorter one must be larger.
LASTING = 6


class Change(NamedTuple):
    shape: Shape
    # The log of its p-value, corrected for all the shapes that were tried on its series.
    log_p: float


def changes_in(series: Series, cycle: int, chance: float) -> list[Change]:
    """Those whose p-value is at most `chance`. `cycle` is the length of a rhythm to set aside."""
    search, bar = _Search(series, cycle), math.log(chance)
    path: list[Change] = []
    kept, evidence = 0, 0.0
    while len(path) < min(kept + LOOK_AHEAD + 1, MOST_CHANGES):
        if (change := search.best([shape for shape, _ in path])) is None:
            break
        path.append(change)
        # Shapes are kept together if what some have to spare makes up for what the others lack.
        if (evidence := evidence + bar - change.log_p) >= 0:
            kept, evidence = len(path), 0.0
    found = path[:kept]
    while len(found) > 1:
        # Each was chosen without knowing the later ones.
        for place in range(len(found)):
            others = [shape for shape, _ in found[:place] + found[place + 1 :]]
            found[place] = search.best(others) or Change(found[place].shape, 0.0)
        weakest = max(range(len(found)), key=lambda place: found[place].log_p)
        if found[weakest].log_p <= bar:
            return found
        del found[weakest]
    return path[:1] if found and path[0].log_p <= bar else []


class _Search:
    """Arrays have a first axis for the SWINGS. All fits are generalised least squares."""

    def __init__(self, series: Series, cycle: int) -> None:
        self._series, self._shapes = series, Shapes(series.places)
        unit = self._unit = math.sqrt(np.median(series.noise))
        self._values = (series.values - np.median(series.values)) / unit
        lags = np.abs(np.subtract.outer(series.places, series.places))
        of_rows = (np.diag(series.noise) + series.biases.T @ series.biases) / unit**2
        covariance = np.array([of_rows + size * rho**lags for size, rho in SWINGS])
        self._precision = np.linalg.inv(covariance)
        self._log_volume = np.linalg.slogdet(covariance)[1]
        phases = series.places % (cycle if len(series.places) >= 2 * cycle else 1)
        self._levels = np.equal.outer(np.unique(phases), phases).astype(float)

    def best(self, known: Sequence[Shape]) -> Change | None:
        """The shape that stands out most besides some known ones, if there is room for one."""
        shapes, values = self._shapes, self._values
        basis = _basis([self._levels, *(np.vstack([s.profile, s.leeway]) for s in known)])
        freedom = len(values) - len(basis)
        if freedom < (3 if known else 1):
            return None
        precision, log_volume = self._without(basis)
        weighted = precision @ values
        misfit = weighted @ values
        signal, information = self._projections(precision, weighted)
        gain = signal**2 / information
        with_shape = _deviance(misfit[:, None] - gain, log_volume[:, None], freedom)
        ratios = _deviance(misfit, log_volume, freedom).min() - with_shape.min(axis=0)
        merit = np.where(np.isinf(information[0]), -np.inf, ratios + 2 * np.log(shapes.shares))
        if any(shape.kind == "trend" for shape in known):
            merit[len(shapes.first) :] = -np.inf
        index = int(merit.argmax())
        if merit[index] == -np.inf:
            return None
        shape, swing = shapes[index], with_shape[:, index].argmin()

        chi_square = max(ratios[index], 0) * max(freedom - 2, 0) / freedom / INFLATION
        spread = max((misfit[swing] - gain[swing, index]) / max(freedom - 1, 1), 1)
        shared = 1 - information[swing, index] / spread / information[0, index]
        by_tails = _heavy_tail(gain[swing, index] / spread, shared, _length(shape), freedom)
        log_p = max(_log_tail(chi_square), by_tails)
        effect = signal[0, index] / information[0, index]
        log_p = min(log_p, self._if_doubled(shape, basis, abs(effect), information[0, index]))
        return Change(shape, min(log_p - math.log(shapes.shares[index]), 0.0))

    def _without(self, basis: Floats) -> tuple[Floats, Floats]:
        """The precision of what a basis leaves of the series, and the log of its determinant."""
        weighted = basis @ self._precision
        inner = weighted @ basis.T
        fitted = weighted.transpose(0, 2, 1) @ np.linalg.solve(inner, weighted)
        return self._precision - fitted, self._log_volume + np.linalg.slogdet(inner)[1]

    def _projections(self, precision: Floats, weighted: Floats) -> tuple[Floats, Floats]:
        """For each shape x: x'Py and x'Px. The second is infinite if the basis has the shape."""
        first, stop, curves = self._shapes.first - 1, self._shapes.stop - 1, self._shapes.curves
        sums, corners = weighted.cumsum(axis=1), precision.cumsum(axis=1).cumsum(axis=2)
        of_runs = corners[:, stop, stop] - 2 * corners[:, first, stop] + corners[:, first, first]
        signal = np.hstack([sums[:, stop] - sums[:, first], weighted @ curves.T])
        information = np.hstack([of_runs, (curves @ precision * curves).sum(axis=2)])
        is_new = (information > 1e-10 * np.trace(self._precision, 0, 1, 2)[:, None]).all(axis=0)
        return signal, np.where(is_new, information, np.inf)

    def _if_doubled(self, shape: Shape, basis: Floats, effect: float, information: float) -> float:
        """The log p-value of a lasting change that doubles a score, as if the swing did not last.

        A long enough swing can mimic any shape, but to the model's owner it is a change even so.
        """
        fifth = max(len(self._values) // 5, 1)
        rise = shape.profile[-fifth:].mean() - shape.profile[:fifth].mean()
        size = effect * (rise if shape.kind == "trend" else 1)
        needed = self._series.doubling / self._unit * math.sqrt(max(LASTING / _length(shape), 1))
        if size < needed or effect**2 * information < FAR_BEYOND**2:
            return 0.0
        known = _basis([basis, shape.profile])
        moves = np.abs(np.diff(self._values - self._values @ known.T @ known))
        # Half of the differences of two normal values lie within 0.95 of their standard deviation.
        variance = max((np.median(moves) / 0.95) ** 2 * len(moves) / max(len(moves) - 1, 1), 1)
        if size**2 < FAR_BEYOND**2 * (variance - 1) * max(LASTING / _length(shape), 1):
            return 0.0
        return _log_tail(effect**2 * information / variance / INFLATION)


def _basis(rows: Sequence[Floats]) -> Floats:
    """Orthonormal rows that span the same."""
    _, sizes, directions = np.linalg.svd(np.vstack(rows), full_matrices=False)
    found: Floats = directions[sizes > 1e-8]
    return found


def _deviance(misfit: Floats, log_volume: Floats, freedom: int) -> Floats:
    """-2 log likelihood. The variance is scaled to fit, but never below the measured noise."""
    spread = np.maximum(misfit / freedom, 1)
    found: Floats = log_volume + freedom * np.log(spread) + np.maximum(misfit, 0) / spread
    return found


def _length(shape: Shape) -> int:
    """How many periods the shorter side has."""
    inside = shape.profile.sum()
    return max(round(min(inside, len(shape.profile) - inside)), 1)


def _log_tail(chi_square: float) -> float:
    return float(math.log(2) + log_ndtr(-math.sqrt(chi_square)))


def _heavy_tail(t_squared: float, shared: float, length: int, freedom: int) -> float:
    """The log p-value of Student's test, whose tails are heavier the more the swing matters."""
    of_swing = max(shared, 0) ** 2 / (FREEDOM_OF_A_SWING * length)
    p_value = 2 * stdtr(1 / (1 / freedom + of_swing), -math.sqrt(t_squared))
    return math.log(max(p_value, 1e-300))
