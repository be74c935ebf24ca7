"""Process-wide settings: the progress bar, the limits and the use of kernels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias, get_args

from frame_metrics._core.errors import MetricsError, require_choice, require_count, require_flag

KernelUse: TypeAlias = Literal["auto", "always", "never"]

# A group or a window takes as much memory, while it is scored, as this many cells of a result.
CELLS_A_GROUP = 50


@dataclass
class Settings:
    progress: bool = True
    max_pairwise_rows: int = 500_000
    max_cells: int = 200_000_000
    max_slices: int = 5_000_000
    max_draws: int = 25_000_000_000
    kernels: KernelUse = "auto"


# Not a context variable: a LazyFrame's work runs on polars' threads.
settings = Settings()


class config:
    """Change settings for the process, or for a `with` block.

    Args:
        progress: show a bar for work that lasts over two seconds. On at first.
        max_pairwise_rows: the most rows in a group for exact pairwise distances. 500,000 at first.
        max_cells: the most cells (rows times columns) in a result. 200 million at first.
        max_slices: the most slices that `worst_slices` may search. 5 million at first.
        max_draws: the most rows times resamples for intervals, beyond what one interval of the
            whole frame takes. 25 billion at first.
        kernels: when to use compiled code, which is faster but takes seconds to load. At first
            "auto": once it would have saved that time. Otherwise "always" or "never".

    Examples:
        >>> with fm.config(progress=False):
        ...     pl.DataFrame({"y": [1, 2], "p": [1, 3]}).metrics.mae("y", "p")
        0.5
    """

    __module__ = "frame_metrics"

    def __init__(
        self,
        *,
        progress: bool | None = None,
        max_pairwise_rows: int | None = None,
        max_cells: int | None = None,
        max_slices: int | None = None,
        max_draws: int | None = None,
        kernels: KernelUse | None = None,
    ) -> None:
        limits = {
            "max_pairwise_rows": max_pairwise_rows,
            "max_cells": max_cells,
            "max_slices": max_slices,
            "max_draws": max_draws,
        }
        changes: dict[str, object] = {
            name: limit for name, limit in limits.items() if limit is not None
        }
        for name, limit in changes.items():
            require_count(name, limit)
        if progress is not None:
            require_flag("progress", progress)
            changes["progress"] = progress
        if kernels is not None:
            require_choice("kernels", kernels, get_args(KernelUse))
            changes["kernels"] = kernels
        self._before = {name: getattr(settings, name) for name in changes}
        vars(settings).update(changes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        vars(settings).update(self._before)


def require_room(rows: int, columns: int, cause: str) -> None:
    """Refuse a result above the limit before anything of its size is built."""
    if rows * columns > settings.max_cells:
        raise MetricsError(
            f"the result would have {rows * columns:,} cells, above the limit of "
            f"{settings.max_cells:,}: {cause} To raise the limit, call fm.config(max_cells=...)."
        )


def require_draws(draws: float, work: str, way_out: str) -> None:
    """Refuse intervals before they start. `draws` is their cost beyond one of the whole frame."""
    if draws > settings.max_draws:
        raise MetricsError(
            f"{work} would take as long as {draws:,.0f} draws of a row, above the limit of "
            f"{settings.max_draws:,}. {way_out} To raise the limit, call fm.config(max_draws=...)."
        )
