"""`.metrics.plot`, put together from its parts."""

from __future__ import annotations

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.plots.classifiers import ClassifierPlots
from frame_metrics._accessor.plots.rows import RowPlots
from frame_metrics._accessor.plots.scores import ScorePlots
from frame_metrics._accessor.plots.shifts import ShiftPlots


class Plots(ScorePlots, ShiftPlots, ClassifierPlots, RowPlots):
    """Charts of one frame. Models are colours, and groups are facets."""


class PlotMethods(OnFrame[Frame, Score]):
    @property
    def plot(self) -> Plots:
        """Altair charts, each with the arguments of the table of its name."""
        return Plots(self, self._frame)
