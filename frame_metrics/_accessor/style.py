"""`fm.style`, which turns a result into a table to hand over."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from frame_metrics._core.forks import refuse_unsafe_fork

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    from great_tables import GT

    from frame_metrics._catalog.metric import Metric
    from frame_metrics._declaration.definition import Direction


def style(
    table: pd.DataFrame | pl.DataFrame | pl.LazyFrame,
    *,
    directions: Mapping[str, Direction] | None = None,
    metric: str | Metric | None = None,
) -> GT:
    """Any result as a Great Tables table, with the models side by side and the best one marked.

    It needs the extra `plot`. A table is cut to 200 rows and 30 columns, which include the worst,
    and then says so.

    Args:
        table: a result, also one that was read back from a file, or any other frame.
        directions: which way is better, by the name of a metric: "minimize", "maximize", "zero",
            "one" or "none". The library's own metrics need none.
        metric: the metric of a table that does not record it, as those of `compare`,
            `leaderboard`, `worst_slices` and `explain_change` do not.

    Examples:
        >>> df = pl.DataFrame({"y": [1, 2, 4], "old": [2, 2, 1], "new": [1, 2, 3]})
        >>> table = fm.style(df.metrics.evaluate("y", ["old", "new"], ["mae", "rmse"]))
        >>> "lower is better" in table.as_raw_html()
        True
    """
    refuse_unsafe_fork()
    from frame_metrics._display.reading.recognition import recognise
    from frame_metrics._display.styled.cutting import CONFUSIONS, commonest_confusions
    from frame_metrics._display.styled.grid import as_grid
    from frame_metrics._display.styled.listed import Listing
    from frame_metrics._display.styled.metrics import Metrics
    from frame_metrics._display.styled.render import render
    from frame_metrics._display.styled.side_by_side import side_by_side

    metrics, stored = Metrics(directions, metric), recognise(table)
    if (confusions := commonest_confusions(stored)) is not None:
        sheet = Listing(confusions, metrics).sheet()
        return render(
            replace(sheet, notes=[CONFUSIONS, *sheet.notes], empty_note="There is no confusion.")
        )
    grid = as_grid(stored, metrics)
    return render(side_by_side(grid, metrics) if grid else Listing(stored, metrics).sheet())


style.__module__ = "frame_metrics"
