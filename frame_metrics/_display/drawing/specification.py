"""A chart as Vega-Lite, whichever theme and data transformer the caller has enabled."""

from __future__ import annotations

from typing import Any


def specification(chart: Any) -> dict[str, Any]:
    """Written as Altair writes a part of a larger chart, so no theme or VegaFusion applies.

    Altair does not document the keys of `context`. Its public way is to switch the theme and the
    transformer, which would also change the charts that other threads are drawing.
    """
    datasets: dict[str, Any] = {}
    context = {"top_level": False, "pre_transform": False, "datasets": datasets}
    spec = chart.to_dict(validate=False, context=context)
    return spec | {"datasets": datasets} if datasets else spec
