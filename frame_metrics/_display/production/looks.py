"""A colour and a shape for each verdict and alert, so that none is told by its colour alone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from frame_metrics._display.drawing.canvas import alt
from frame_metrics._display.drawing.encodings import PALETTE, legend_above, scale_of
from frame_metrics._display.signals import Signals, Tone

COLOURS: Mapping[Tone, str] = {"bad": PALETTE[5], "doubtful": "#767676", "good": PALETTE[2]}
# Vega's own cross is a plus.
CROSS = "M-1,-.5L-.5,-1L0,-.5L.5,-1L1,-.5L.5,0L1,.5L.5,1L0,.5L-.5,1L-1,.5L-.5,0Z"
SHAPES: Mapping[Tone, str] = {"bad": CROSS, "doubtful": "diamond", "good": "circle"}


def looks(signals: Signals, colour_channel: Any = alt.Color) -> tuple[Any, Any]:
    """The encodings of colour and of shape, which share one legend."""
    field, legend = f"{signals.column}:N", legend_above([*signals.tones], symbolOpacity=1)
    colours, shapes = (
        scale_of({word: by_tone[tone] for word, tone in signals.tones.items()})
        for by_tone in (COLOURS, SHAPES)
    )
    return (
        colour_channel(field, title=None, scale=colours, legend=legend),
        alt.Shape(field, title=None, scale=shapes, legend=legend),
    )
