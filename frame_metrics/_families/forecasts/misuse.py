"""Warnings for quantiles that are given in a way that would score them as something else."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import listing, warn, warn_of_no_effect
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._families.forecasts.forecast import has_quantiles
from frame_metrics._families.forecasts.quantiles import MEDIAN

# The part of a name that says which quantile a column holds. "p1" and "lr_0.1" name models.
_MARK = re.compile(
    r"""
    (?<![a-z0-9])
    (?: (?:q|p|pct|quantile|percentile) [-_ ]? (?:0?[._]\d+ | \d\d+(?:\.\d+)?)
      | (?:lo|low|lower|hi|high|upper) (?:[-_ ]?\d+(?:\.\d+)?)?
    ) (?![a-z0-9])
    | ^0?\.\d+$
    | \d+(?:\.\d+)?%
    """,
    re.IGNORECASE | re.VERBOSE,
)


def warn_of_misread_quantiles(metric: ChosenMetric, models: Sequence[Inputs]) -> None:
    quantile = metric.options.get("quantile", MEDIAN)
    if quantile != MEDIAN and all(map(has_quantiles, models)):
        warn_of_no_effect("quantile", f"{metric.name} takes the mean over all of fm.quantiles(...)")
    if names := _quantiles_of_one_model(models):
        warn(
            f"{listing(names)} look like quantiles of one model, but {metric.name} scores each as "
            f"a separate model, at the {quantile} quantile. To score them together, pass "
            "fm.quantiles({quantile: column, ...})."
        )


def _quantiles_of_one_model(models: Sequence[Inputs]) -> list[str]:
    """The names of plain columns that differ only in the mark of a quantile."""
    by_stem = defaultdict(list)
    columns = (inputs.given(PREDICTION) for inputs in models)
    for name in dict.fromkeys(str(given.name) for given in columns if isinstance(given, Column)):
        stem, marks = _MARK.subn("", name)
        if marks:
            by_stem[stem].append(name)
    return next((names for names in by_stem.values() if len(names) > 1), [])
