"""The way from `.metrics` to its charts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frame_metrics._accessor.base import Frame, OnFrame, Score

if TYPE_CHECKING:
    from frame_metrics._accessor.plots.namespace import Plots


class PlotMethods(OnFrame[Frame, Score]):
    @property
    def plot(self) -> Plots:
        """Altair charts, each with the arguments of the table of its name."""
        from frame_metrics._accessor.plots.namespace import Plots

        return Plots(self, self._frame)
