"""Which shapes stand out from the swing of a series.

A period's score has the noise of its rows, and a swing that those share, which may last: an AR(1)
series. A shape is tested by the likelihood ratio of the series with it and without it, each with
the swing that suits it best. So a change never counts towards the swing that it is held against.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, stdtr

from frame_metrics._analysis.changes.series import Series
from frame_metrics._analysis.changes.shapes import Shape, Shapes
from frame_metrics._analysis.changes.timeline import Calendar
from frame_metrics._core.arrays import Floats, Ints

# The swings that are tried: their variance over that of the noise, and the correlation of
# neighbouring periods.
SIZES, CORRELATIONS = (0.15, 0.5, 1.5, 5, 20, 500), (0, 0.35, 0.6, 0.8, 0.9)
MOST_CHANGES = 6
# A further change is sought only if the known ones leave so many degrees of freedom.
FEWEST_LEFT = 6
# The search goes on past so many shapes that do not stand out, since large changes hide each other.
LOOK_AHEAD = 2
# Of the chance of a false finding, what a typical shape gets.
USUAL_SHARE = 0.01
# These were set by simulation. The likelihood ratio is this much larger than a chi-square,
# because the swing is fitted too, and more for a short shape, because swings are often skewed.
INFLATION, INFLATION_OF_WILD = 1.15, 0.5
# What a period's rows share, such as a storm, has the tails of Student's t with this freedom.
FREEDOM_OF_A_SWING = 8
# A lasting change is no swing if it is this many times both the noise and a period's usual move.
FAR_BEYOND = 4
# A change lasts if both it and the rest have this share of the periods, and this many. A shorter
# one must be larger, by up to twice on the scale of the series.
LASTING, FEWEST_LASTING = 0.25, 6
# A score that has truly doubled is measured as a little less in half of all cases.
NEARLY = 0.9


class Change(NamedTuple):
    shape: Shape
    # The log of its p-value, corrected for all the shapes that were tried on its series.
    log_p: float


def changes_in(series: Series, calendar: Calendar, chance: float) -> list[Change]:
    """Those whose p-value is at most `chance`."""
    search, bar = _Search(series, calendar), math.log(chance)
    found = _one_by_one(search, bar)
    while len(found) > 1:
        # Each was chosen without knowing the later ones.
        for place in range(len(found)):
            others = found[:place] + found[place + 1 :]
            found[place] = search.best(others) or Change(found[place].shape, 0.0)
        weakest = max(found, key=lambda change: change.log_p)
        if weakest.log_p > bar:
            found = [change for change in found if change is not weakest]
        elif fewer := _with_two_as_one(search, found, bar):
            found = fewer
        else:
            return found
    alone = search.best([]) if found else None
    return [alone] if alone and alone.log_p <= bar else []


def _one_by_one(search: _Search, bar: float) -> list[Change]:
    path: list[Change] = []
    kept, spare = 0, 0.0
    while len(path) < min(kept + LOOK_AHEAD + 1, MOST_CHANGES) and (change := search.best(path)):
        path.append(change)
        # Shapes are kept together if what some have to spare makes up for what the others lack.
        if (spare := spare + bar - change.log_p) >= 0:
            kept, spare = len(path), 0.0
    return path[:kept]


def _with_two_as_one(search: _Search, found: list[Change], bar: float) -> list[Change] | None:
    """If one shape fits about as well as two, as a stretch does beside a step up and one down."""
    # A shape has to lower the deviance by about this much to be found.
    worst = search.deviances(found).min() - 2 * (bar + math.log(USUAL_SHARE))
    for pair in combinations(range(len(found)), 2):
        others = [change for place, change in enumerate(found) if place not in pair]
        both = search.best(others)
        if both and both.log_p <= bar and search.deviances([*others, both]).min() <= worst:
            return [*others, both]
    return None


class _Swing(NamedTuple):
    covariance: Floats
    # That of neighbouring periods.
    correlation: float
    # How many values it takes: one for each period, or one for each day.
    n_values: int


class _Fit(NamedTuple):
    """How well one shape fits."""

    # Twice the log of the likelihood ratio.
    ratio: float
    # Its size over its standard error, squared, and the swing's share of that variance.
    t_squared: float
    of_swing: float
    # The swing that suits the series best without it.
    rival: _Swing


class _Search:
    """Arrays have a first axis for the swings. All fits are generalised least squares."""

    def __init__(self, series: Series, calendar: Calendar) -> None:
        self._series, self._shapes = series, Shapes(series.places)
        unit = self._unit = math.sqrt(np.median(series.noise))
        self._values = (series.values - np.median(series.values)) / unit
        self._level = np.ones(len(series.places))
        # Each phase has a level. Large ones are taken to be rare, so that of two Tuesdays that
        # differ, the one that stands out from the other days is blamed.
        phases = _phases(series, calendar)
        self._freedom = len(phases) - len(np.unique(phases)) + 1
        rhythm = np.equal.outer(phases, phases) * series.doubling**2 * phases.any()
        known = np.diag(series.noise) + series.biases.T @ series.biases + rhythm
        self._swings = list(_swings(series, calendar))
        covariance = known / unit**2 + np.array([swing.covariance for swing in self._swings])
        self._precision = np.linalg.inv(covariance)
        self._log_volume = np.linalg.slogdet(covariance)[1]
        # The swing that suits the series if it has no change.
        self._unexplained = self._swings[self.deviances([]).argmin()]

    def best(self, changes: Sequence[Change]) -> Change | None:
        """The shape that stands out most besides some changes, if there is room for one."""
        shapes, values, known = self._shapes, self._values, [shape for shape, _ in changes]
        basis = _basis([self._level, *(np.vstack([s.profile, s.leeway]) for s in known)])
        freedom = self._freedom - len(basis)
        if freedom < (FEWEST_LEFT if known else 1):
            return None
        precision, log_volume = self._without(basis)
        weighted = precision @ values
        misfit = weighted @ values
        signal, information = self._projections(precision, weighted)
        gain = signal**2 / information
        with_shape = _deviance(misfit[:, None] - gain, log_volume[:, None], freedom)
        deviances = _deviance(misfit, log_volume, freedom)
        ratios = deviances.min() - with_shape.min(axis=0)
        merit = np.where(np.isinf(information[0]), -np.inf, ratios + 2 * np.log(shapes.shares))
        if any(shape.kind == "trend" for shape in known):
            merit[shapes.first_trend :] = -np.inf
        index = int(merit.argmax())
        if merit[index] == -np.inf:
            return None
        shape, swing = shapes[index], with_shape[:, index].argmin()
        spread = max((misfit[swing] - gain[swing, index]) / max(freedom - 1, 1), 1)
        fit = _Fit(
            ratio=max(ratios[index], 0),
            t_squared=gain[swing, index] / spread,
            of_swing=max(1 - information[swing, index] / spread / information[0, index], 0),
            rival=self._swings[deviances.argmin()],
        )
        effect = abs(signal[0, index]) / information[0, index]
        log_p = min(
            self._beyond_the_swing(shape, fit, len(basis)),
            self._if_doubled(shape, basis, effect, information[0, index]),
        )
        # Each further change gets less of the chance, since the known ones were fitted too.
        share = shapes.shares[index] / (1 + len(known)) ** 2
        return Change(shape, min(log_p - math.log(share), 0.0))

    def deviances(self, changes: Sequence[Change]) -> Floats:
        """How badly some changes fit the series together, with each swing."""
        precision, _ = self._without(_basis([self._level, *(s.profile for s, _ in changes)]))
        misfit = precision @ self._values @ self._values
        return _deviance(misfit, self._log_volume, self._freedom)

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
        # As one product. BLAS would wake its threads for each of many, which is slow on busy cores.
        bent = (precision.reshape(-1, curves.shape[1]) @ curves.T).reshape(
            *weighted.shape, len(curves)
        )
        information = np.hstack([of_runs, np.einsum("stc,ct->sc", bent, curves)])
        is_new = (information > 1e-10 * np.trace(self._precision, 0, 1, 2)[:, None]).all(axis=0)
        return signal, np.where(is_new, information, np.inf)

    def _beyond_the_swing(self, shape: Shape, fit: _Fit, n_fitted: int) -> float:
        """The log p-value of the likelihood ratio, or of Student's test if that is greater.

        The more of its variance is the swing's, and the fewer swings it spans, the likelier a
        shape is to be one wild swing. Both tests then ask for more.
        """
        count, length, freedom = len(self._values), _length(shape), self._freedom - n_fitted
        n_values = min(fit.rival.n_values, self._unexplained.n_values)
        if n_values < count and length >= 0.75 * count / n_values:
            # Only the other days show how much days differ, however many periods they have.
            freedom = max(min(freedom, n_values - n_fitted), 1)
        wildness = math.sqrt(fit.of_swing)
        inflation = INFLATION + INFLATION_OF_WILD * wildness * (length < LASTING * count)
        chi_square = fit.ratio * max(freedom - 2, 0) / freedom / inflation
        n_swings = 1 + (length - 1) * (1 - fit.rival.correlation)
        tails = 1 / (1 / freedom + wildness / (FREEDOM_OF_A_SWING * n_swings))
        return max(_log_tail(chi_square), _log_student(fit.t_squared, tails))

    def _if_doubled(self, shape: Shape, basis: Floats, effect: float, information: float) -> float:
        """The log p-value of a lasting change that doubles a score, as if no swing could last.

        A long enough swing can mimic any shape, but to the model's owner it is a change even so.
        """
        count = len(self._values)
        inside, outside = shape.profile > 0, shape.profile == 0
        if shape.kind == "trend":
            outside = np.arange(count) < max(count // 5, 1)
            inside = outside[::-1]
        rise = shape.profile[inside].mean() - shape.profile[outside].mean()
        # The scores themselves must show it, or two large shapes could all but cancel.
        seen = abs(np.median(self._values[inside]) - np.median(self._values[outside]))
        shortness = np.clip(max(FEWEST_LASTING, LASTING * count) / _length(shape), 1, 4)
        size = min(effect * rise, seen) / math.sqrt(shortness)
        if not self._series.freedom or size * self._unit < NEARLY * self._series.doubling:
            return 0.0
        known = _basis([basis, shape.profile])
        is_free = (known**2).sum(axis=0) < 0.99
        moves = np.abs(np.diff((self._values - self._values @ known.T @ known)[is_free]))
        # The variance of independent normal values that would move as far on average.
        variance = max(math.pi / 4 * moves.mean() ** 2, 1) if len(moves) else 1
        t_squared = effect**2 * information / variance
        if min(t_squared, size**2 / max(variance - 1, 1e-9)) < FAR_BEYOND**2:
            return 0.0
        return _log_student(t_squared, self._series.freedom)


def _swings(series: Series, calendar: Calendar) -> Iterator[_Swing]:
    """The first is no swing at all."""
    lags = np.abs(np.subtract.outer(series.places, series.places))
    yield _Swing(np.zeros(lags.shape), 0, len(lags))
    for size, correlation in product(SIZES, CORRELATIONS):
        yield _Swing(size * correlation**lags, correlation, len(lags))
    if calendar.day is not None:
        # What the rows of a day share jumps at midnight, and would pass for a step.
        days = calendar.day[series.places]
        for size, correlation in product(SIZES, CORRELATIONS[::3]):
            covariance = size * correlation ** np.abs(np.subtract.outer(days, days))
            yield _Swing(covariance, CORRELATIONS[-1], len(np.unique(days)))


def _phases(series: Series, calendar: Calendar) -> Ints:
    """Each period's weekday or time of day, if those come twice, and otherwise 0."""
    if calendar.phase is not None:
        phases = calendar.phase[series.places]
        if len(phases) >= 2 * len(np.unique(phases)):
            return phases
    return np.zeros_like(series.places)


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


def _log_student(t_squared: float, freedom: float) -> float:
    return math.log(max(2 * stdtr(freedom, -math.sqrt(t_squared)), 1e-300))
