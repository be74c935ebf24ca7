"""`fm.Bootstrap`, and the interval method that a metric declares."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from frame_metrics._core.errors import MetricsError, require_count, require_number
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.intervals import ClosedForm, NoInterval, Resample


@dataclass(frozen=True)
class Bootstrap:
    """Pass this as `ci=` to force the bootstrap, or to resample clusters or blocks of time.

    Args:
        level: the share of intervals that should hold the true value.
        resamples: how many to draw.
        seed: fixes the result for the same rows in the same order.
        cluster: a key or a list of keys, such as a day or a customer, whose rows are not
            independent and so are drawn together.
        order_by: the time, as a key or a list of keys, if rows close in time are not independent.
            Blocks of neighbouring times are drawn together, each time with all its rows.
        block: how many distinct times make a block. By default the data decide, for each group.

    Examples:
        >>> df = pl.DataFrame({"day": [*range(50)] * 2, "y": range(100), "p": 0})
        >>> df.metrics.mae("y", "p", ci=fm.Bootstrap(0.9, cluster="day")).columns
        ['n', 'n_missing', 'mae', 'mae_low', 'mae_high']
        >>> df.metrics.mae("y", "p", ci=fm.Bootstrap(order_by="day", block=5)).columns
        ['n', 'n_missing', 'mae', 'mae_low', 'mae_high']
    """

    __module__ = "frame_metrics"

    level: float = 0.95
    resamples: int = 1000
    seed: int = 0
    cluster: Any = None
    order_by: Any = field(default=None, kw_only=True)
    block: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        require_number("the level of an interval", self.level, 0, 1, exclusive=True)
        require_count("resamples", self.resamples, 2)
        require_count("seed", self.seed, 0)
        if self.block is not None:
            require_count("block", self.block)
            if self.order_by is None:
                raise MetricsError(
                    "block= counts neighbouring times, so it needs order_by=, the column of times."
                )
        if self.order_by is not None and self.cluster is not None:
            raise MetricsError(
                "order_by= and cluster= cannot be combined. order_by= alone already keeps all "
                "rows of a time together, and cluster= alone all times of a cluster."
            )
        object.__setattr__(self, "level", float(self.level))


def as_bootstrap(ci: float | Bootstrap) -> Bootstrap:
    return ci if isinstance(ci, Bootstrap) else Bootstrap(ci)


def has_interval(metric: ChosenMetric) -> bool:
    policy = metric.definition.interval
    return not isinstance(policy, NoInterval) or policy.unless(metric.options) is not None


def policy_of(metric: ChosenMetric) -> Resample | ClosedForm:
    policy = metric.definition.interval
    if isinstance(policy, NoInterval):
        if valid := policy.unless(metric.options):
            return valid.within(metric.range)
        raise MetricsError(
            f"{metric.name} has no valid interval: {policy.reason} "
            "Its average over units, with per=, has one."
        )
    return policy.within(metric.range)
