"""What a gate asks of a model: a margin around the baseline, or a fixed bar."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import MetricsError, quote, require_number, warn
from frame_metrics._declaration.definition import ChosenMetric

MARGIN, AT_LEAST, AT_MOST = "margin", "at_least", "at_most"
_EXAMPLES = {MARGIN: '{"mae": 0.01}', AT_LEAST: '{"recall": 0.8}', AT_MOST: '{"mae": 12}'}


@dataclass(frozen=True)
class Requirement:
    # The argument that asked for it: MARGIN, AT_LEAST or AT_MOST.
    kind: str
    metric: ChosenMetric
    limit: float

    @property
    def margin(self) -> float:
        """How much worse than its reference a model may be."""
        return self.limit if self.kind == MARGIN else 0.0


def requirements_of(
    given: Mapping[str, Mapping[MetricSpec, float] | None], pred: object, **options: Any
) -> list[Requirement]:
    """From the three arguments by name, and the options that all their metrics share."""
    asked = []
    for kind, limits in given.items():
        if not isinstance(limits, Mapping | None):
            raise MetricsError(
                f"{kind} maps each metric to a number, as in {kind}={_EXAMPLES[kind]}, and cannot "
                f"be {quote(limits)}."
            )
        asked += [(kind, spec, limit) for spec, limit in (limits or {}).items()]
    if not asked:
        raise MetricsError(
            f"check has nothing to check. Pass baseline= with margin={_EXAMPLES[MARGIN]}, or a "
            f"fixed bar, as in at_least={_EXAMPLES[AT_LEAST]}."
        )
    specs = list(dict.fromkeys(spec for _, spec, _ in asked))
    chosen = dict(zip(specs, resolve(specs, pred, **options), strict=True))
    found = []
    for kind, spec, limit in asked:
        require_number(f"{kind} of {chosen[spec].name}", limit)
        found.append(Requirement(kind, chosen[spec], float(limit)))
    for requirement in found:
        _require_sense(requirement, {one.kind for one in found if one.metric is requirement.metric})
    return found


def _require_sense(requirement: Requirement, kinds_of_metric: set[str]) -> None:
    kind, name = requirement.kind, requirement.metric.name
    direction, (low, high) = requirement.metric.definition.direction, requirement.metric.range
    if kind == MARGIN:
        if direction == "none":
            raise MetricsError(
                f"{name} has no better side, so no model is worse by it. Bound it with at_least= "
                "and at_most=."
            )
        return
    if not low <= requirement.limit <= high:
        raise MetricsError(
            f"{name} lies between {low:g} and {high:g}, so {kind} cannot be "
            f"{requirement.limit:g}. A share is given as a fraction, such as 0.8."
        )
    usual = {"minimize": AT_MOST, "maximize": AT_LEAST}.get(direction, kind)
    if (best := requirement.metric.definition.best) is not None:
        (other,) = {AT_LEAST, AT_MOST} - {kind}
        if other not in kinds_of_metric:
            warn(f"{name} is best at {best:g}, so {kind}= bounds only one side. Add {other}=.")
    elif usual not in kinds_of_metric:
        better = "lower" if direction == "minimize" else "higher"
        warn(f"{name} is better when {better}, so {kind}= passes the worst models. Use {usual}=.")
