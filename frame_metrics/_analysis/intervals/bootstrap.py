"""`fm.Bootstrap`, and the choice between it and a metric's formula."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from frame_metrics._core.errors import MetricsError, require_count, require_number
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.intervals import ClosedForm, NoInterval, Resample
from frame_metrics._hosts.selection import Selection

if TYPE_CHECKING:
    from frame_metrics._analysis.intervals.resampler import Resampler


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


def resampler_for(selection: Selection, bootstrap: Bootstrap, n_models: int = 1) -> Resampler:
    from frame_metrics._analysis.intervals.resampler import Resampler

    cluster = [selection.key(spec) for spec in _specs(selection, "cluster", bootstrap.cluster)]
    times = [selection.time_key(spec) for spec in _specs(selection, "order_by", bootstrap.order_by)]
    block = None if bootstrap.block is None else int(bootstrap.block)
    noun = "units" if selection.units else "rows"
    return Resampler(
        int(bootstrap.resamples),
        int(bootstrap.seed),
        cluster,
        times,
        block,
        noun,
        n_models,
    )


def _specs(selection: Selection, argument: str, given: object) -> list[Any]:
    specs = [] if given is None else selection.expand(given)
    if not specs and given is not None:
        raise MetricsError(f"{argument}={given} matches no column.")
    return specs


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


def method_for(
    policy: Resample | ClosedForm, models: Sequence[BoundMetric], ci: float | Bootstrap
) -> Resample | ClosedForm:
    """The formula, if there is one and it holds for all these models, or else the bootstrap."""
    if isinstance(policy, Resample):
        return policy
    is_plain = not isinstance(ci, Bootstrap) and models[0].inputs.weight is None
    return policy if is_plain and all(map(policy.applies, models)) else policy.otherwise
