"""How a report resamples, and how sure it must be of a finding."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._analysis.intervals.bootstrap import Bootstrap, as_bootstrap, policy_of
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import MetricsError
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.significance import Scores

# The models, the baseline, bias, segments, time and slices. Each has an equal share of the chance
# of a false finding, and divides that among its tests.
N_QUESTIONS = 6
# Above this many rows a report resamples less, to stay within seconds.
LARGE = 200_000
RESAMPLES_IF_LARGE = 200


@dataclass(frozen=True)
class Testing:
    # None where nothing can be tested.
    ci: Interval
    has_units: bool

    @property
    def level(self) -> float:
        assert self.ci is not None
        return as_bootstrap(self.ci).level

    @property
    def is_in_blocks(self) -> bool:
        return isinstance(self.ci, Bootstrap) and self.ci.order_by is not None

    @property
    def is_clustered(self) -> bool:
        return isinstance(self.ci, Bootstrap) and self.ci.cluster is not None

    @property
    def within_a_period(self) -> Testing:
        """A period has too few times for blocks. Its test allows for dependence in another way."""
        return replace(self, ci=self.level) if self.is_in_blocks else self

    def for_metrics(self, metrics: Sequence[MetricSpec]) -> Interval:
        """`ci`, unless a metric has no valid interval."""
        if not self.has_units:
            try:
                for metric in resolve(list(metrics)):
                    policy_of(metric)
            except MetricsError:
                return None
        return self.ci

    def supports(self, chance: float) -> bool:
        """Whether a p-value makes a finding. It must be corrected for its question's tests."""
        return bool(chance <= (1 - self.level) / N_QUESTIONS)

    def scores(self, answer: Answer, metric: MetricSpec) -> Scores:
        """A metric's scores in a table of one model. Without intervals, none is testable."""
        facts = facts_of(metric)
        value = answer.numbers(facts.name)
        low, high = (
            answer.numbers(end) if answer.has(end) else np.full(len(answer), np.nan)
            for end in (f"{facts.name}_low", f"{facts.name}_high")
        )
        is_dependent = self.is_in_blocks or self.is_clustered
        low = np.where(answer.is_total, np.nan, low)
        return Scores(facts, value, low, high, answer.sizes, self.level, is_dependent)

    @property
    def method(self) -> str:
        if self.ci is None:
            return "Nothing was tested, so any difference here may be chance."
        drawn = "units" if self.has_units else "rows"
        dependence = f"The {drawn} are taken to be independent."
        if self.is_in_blocks:
            dependence = f"The tests allow for {drawn} that are close in time being alike."
        elif self.is_clustered:
            dependence = f"The tests allow for the {drawn} of a cluster being alike."
        return (
            "A difference is claimed only where a test supports it. The tests are corrected for "
            "all the models, groups, periods and slices that were tried, to keep the chance of any "
            f"false claim within {100 * (1 - self.level):.4g}%. {dependence} Ranges in brackets "
            f"are {100 * self.level:.4g}% intervals, each for one number alone."
        )


def in_blocks(ci: float | Bootstrap, time: object, n_rows: int) -> Bootstrap:
    """A bootstrap in blocks of time, unless the caller has chosen clusters or blocks."""
    if not isinstance(ci, Bootstrap):
        ci = Bootstrap(ci, RESAMPLES_IF_LARGE) if n_rows > LARGE else Bootstrap(ci)
    return ci if ci.cluster is not None or ci.order_by is not None else replace(ci, order_by=time)
