"""Altair's charts, in a form that a notebook shows without a network and without being trusted.

Altair's default renderer fetches Vega from the web. To enable another would change the caller's
other charts too, so each class of chart has a subclass that shows itself.
"""

from __future__ import annotations

import base64
import struct
from typing import Any, TypeVar

try:
    import altair as alt
except ImportError as error:
    raise ImportError(
        'charts need Altair: pip install altair vl-convert-python, or pip install ".[plot]" in a '
        "clone of frame_metrics."
    ) from error

__all__ = ["alt"]

AnyChart = TypeVar("AnyChart")

# JupyterLab and VS Code draw this themselves, with tooltips, if the notebook is trusted. They take
# Vega-Lite too, but would compile it with an older release than Altair's.
VEGA = "application/vnd.vega.v5+json"
PICTURE = "image/png"
# A picture has twice the page's pixels each way, for dense screens, unless it then takes more.
MOST_SHARP_BYTES = 300_000


def shown_offline(chart: AnyChart) -> AnyChart:
    """The same chart, changed to the subclass of its class."""
    # Altair would store a plain assignment as a property of the chart.
    object.__setattr__(chart, "__class__", _SUBCLASSES.get(type(chart), type(chart)))
    return chart


def _outputs(vega: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A chart as Vega and as a picture, of which the front end picks one, and their metadata."""
    import vl_convert

    for scale in (2, 1):
        png = vl_convert.vega_to_png(vega, scale=scale)
        if len(png) <= MOST_SHARP_BYTES:
            break
    (width,) = struct.unpack_from(">I", png, offset=16)  # In the PNG's header.
    # A dark JupyterLab would turn the text white, and leave it on the chart's white background.
    usermeta = vega.setdefault("usermeta", {})
    usermeta["embedOptions"] = {"theme": None, "renderer": "svg"} | usermeta.get("embedOptions", {})
    data = {VEGA: vega, PICTURE: base64.b64encode(png).decode()}
    return data, {PICTURE: {"width": width // scale}}


class _ShownOffline:
    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> Any:
        plain: Any = super()
        if alt.renderers.active != "default" or alt.renderers.options:
            return plain._repr_mimebundle_(*args, **kwargs)
        return _outputs(plain.to_dict(format="vega"))

    # Altair's other methods copy a chart, and so keep its class.
    def __or__(self, other: Any) -> Any:
        return shown_offline(super().__or__(other))  # type: ignore[misc]

    def __and__(self, other: Any) -> Any:
        return shown_offline(super().__and__(other))  # type: ignore[misc]


# They keep Altair's names, which its messages quote.
class LayerChart(_ShownOffline, alt.LayerChart): ...


class FacetChart(_ShownOffline, alt.FacetChart): ...


class ConcatChart(_ShownOffline, alt.ConcatChart): ...


class HConcatChart(_ShownOffline, alt.HConcatChart): ...


class VConcatChart(_ShownOffline, alt.VConcatChart): ...


_SUBCLASSES: dict[type, type] = {
    subclass.__bases__[1]: subclass for subclass in _ShownOffline.__subclasses__()
}
