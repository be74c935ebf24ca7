"""`fm.Bootstrap`, and which metrics may be resampled."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.definition import GEOMETRY
from frame_metrics._catalog.metric import Metric
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._errors import MetricsError, require_count, require_number
from frame_metrics._hosts.selection import Selection
from frame_metrics._resampling.draws import Units
from frame_metrics._resampling.scores import Resampled, Resampler
from frame_metrics._resampling.unseen import UnseenRows
from frame_metrics._summaries.plan import Plan
from frame_metrics._summaries.ranking import COUNTS
from frame_metrics._terms import ONE, total

_UNSOUND = {
    DEFINITIONS["max_error"]: (
        "no resample can exceed the greatest error seen, so the interval would miss every greater "
        "one. Use median_ae or rmse."
    ),
    DEFINITIONS["mase"]: (
        "its scale comes from neighbours in time, which resampling pulls apart. Use mae, with "
        "fm.Bootstrap(cluster=...) to resample whole periods."
    ),
}
_UNSOUND_GEOMETRY = (
    "the clusters were fitted to these rows, and a row drawn twice is at distance 0 from itself. "
    "To see how stable the score is, cluster several subsamples anew and score each."
)


@dataclass(frozen=True)
class Bootstrap:
    """Pass this as `ci=` to force the bootstrap, or to resample whole clusters of rows.

    Args:
        level: the share of intervals that should hold the true value.
        resamples: how many to draw.
        seed: fixes the result for the same rows in the same order.
        cluster: a key or a list of keys, such as a day or a customer, whose rows are not
            independent and so are drawn together.

    Examples:
        >>> df = pl.DataFrame({"day": [*range(50)] * 2, "y": range(100), "p": 0})
        >>> df.metrics.mae("y", "p", ci=fm.Bootstrap(0.9, cluster="day")).columns
        ['n', 'n_missing', 'mae', 'mae_low', 'mae_high']
    """

    __module__ = "frame_metrics"

    level: float = 0.95
    resamples: int = 1000
    seed: int = 0
    cluster: Any = None

    def __post_init__(self) -> None:
        require_number("the level of an interval", self.level, 0, 1, exclusive=True)
        require_count("resamples", self.resamples, 2)
        require_count("seed", self.seed, 0)
        object.__setattr__(self, "level", float(self.level))


def as_bootstrap(ci: float | Bootstrap) -> Bootstrap:
    return ci if isinstance(ci, Bootstrap) else Bootstrap(ci)


def resampler_for(selection: Selection, bootstrap: Bootstrap) -> Resampler:
    specs = [] if bootstrap.cluster is None else selection.expand(bootstrap.cluster)
    if not specs and bootstrap.cluster is not None:
        raise MetricsError(f"cluster={bootstrap.cluster} matches no column.")
    cluster = [selection.key(spec) for spec in specs]
    return Resampler(int(bootstrap.resamples), int(bootstrap.seed), cluster)


def require_resamplable(metric: Metric) -> None:
    definition = metric._definition
    if reason := _UNSOUND_GEOMETRY if definition.family is GEOMETRY else _UNSOUND.get(definition):
        raise MetricsError(f"{metric.name} has no valid interval: {reason}")


def is_count(metric: Metric) -> bool:
    return any(metric._definition is DEFINITIONS[name] for name in COUNTS)


def resampled_scores(
    resampler: Resampler,
    rows: MemoryRows,
    units: Units,
    metrics: Sequence[Metric],
    plans: Sequence[Plan],
    unseen: UnseenRows | None,
) -> Iterator[Resampled]:
    """Resamples differ in size, so each one's counts are scaled to the group's number of rows."""
    used = total(ONE, plans[0].sample.used)
    counts = [is_count(metric) for metric in metrics]
    shares = [
        replace(p, value=p.value / used) if c else p for p, c in zip(plans, counts, strict=True)
    ]
    for part in resampler.scores(rows, units, shares, unseen):
        for scores, effects in compress(zip(part.scores, part.unseen_effects, strict=True), counts):
            sizes = rows.total(used)[part.groups]
            scores *= sizes[:, None]
            effects *= sizes[:, None, None]
        yield part
