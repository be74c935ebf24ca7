"""`.metrics.plot`, put together from its parts. Type checkers read the stub beside this file."""

from __future__ import annotations

from frame_metrics._accessor.plots.classifiers import ClassifierPlots
from frame_metrics._accessor.plots.production import ProductionPlots
from frame_metrics._accessor.plots.rows import RowPlots
from frame_metrics._accessor.plots.scores import ScorePlots
from frame_metrics._accessor.plots.shifts import ShiftPlots


class Plots(ScorePlots, ShiftPlots, ProductionPlots, ClassifierPlots, RowPlots):
    """Charts of one frame. Models are colours, and groups are facets."""
