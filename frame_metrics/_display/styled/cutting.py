"""What a table keeps when it is too long or too wide."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, islice

import polars as pl

from frame_metrics._display.reading.columns import holds_numbers
from frame_metrics._display.reading.stored import Stored
from frame_metrics._display.styled.sheet import MOST_COLUMNS

CONFUSIONS = "The matrix is too wide, so its confusions are listed, the commonest first."


def kept(count: int, most: int, worst: Sequence[int], urgent: Sequence[int] = ()) -> list[int]:
    """The places of at most so many items, in order.

    The `urgent` get all the room that they need, and the `worst` up to a quarter.
    """
    wanted = chain(urgent, worst[: max(most // 4, 1)], islice(range(count), most))
    return sorted(islice(dict.fromkeys(wanted), most))


def which_are_kept(worst: Sequence[object]) -> str:
    return "the first and the worst" if worst else "the first"


def commonest_confusions(stored: Stored) -> Stored | None:
    """The cells off the diagonal of a confusion matrix that is too wide, the largest first."""
    if stored.kind.name != "confusion_matrix" or not holds_numbers(stored["count"]):
        return None
    actual, predicted = map(stored.frame.texts, ("actual", "predicted"))
    if predicted.n_unique() + len(stored.keys) + stored.has("model") < MOST_COLUMNS:
        return None
    counts = stored["count"].cast(pl.Float64).fill_nan(None)
    cells = pl.DataFrame({"count": counts, "is_error": actual != predicted}).with_row_index()
    errors = cells.filter("is_error", pl.col("count") > 0)
    return stored.rows(
        errors.sort("count", descending=True, maintain_order=True)["index"].to_list()
    )
