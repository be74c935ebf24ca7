"""`fm.require`, which turns the table of `check` into an assertion."""

from __future__ import annotations

from typing import Any, Literal

from frame_metrics._core.errors import require_choice


def require(table: Any, undecided: Literal["fail", "pass"] = "fail") -> None:
    """Raise an `AssertionError` unless every row of a table of `check` passes.

    Args:
        table: a result of `check`, or some of its rows, from pandas, polars or a file.
        undecided: with "pass", only a verdict of "fail" raises, or a total without any row.

    Examples:
        >>> df = pl.DataFrame({"y": range(100), "old": 0, "new": 50})
        >>> fm.require(df.metrics.check("y", "new", baseline="old", margin={"mae": 1}))
    """
    # pytest then ends its traceback at the caller's line.
    __tracebackhide__ = True
    from frame_metrics._display.gate_log import objections

    require_choice("undecided", undecided, ("fail", "pass"))
    if message := objections(table, accepted={"pass", *["undecided"] * (undecided == "pass")}):
        raise AssertionError(message)


require.__module__ = "frame_metrics"
