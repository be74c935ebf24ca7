"""The cases of this family in the common tests."""

import polars as pl

from tests.catalog.family import Family


def variants(definition):
    # Whole grades are counted, and any others are ordered.
    yield ("score", "logit"), {"k": 4}


def with_few_relevant(case, rows):
    """So that a random order mostly has none at its top."""
    return rows.with_columns(pl.col("relevance") * (pl.int_range(pl.len()) % 3 == 2))


FAMILY = Family(
    columns=("relevance", "score"),
    remote_columns=("label", {"one": "s", "two": "r"}),
    resampled_columns=None,
    # In a whole list, every relevant item that has a score is found.
    needs={name: {"k": 2} for name in ("hit_rate", "precision_at_k", "recall_at_k")},
    option_values={"k": [1, 9, 3], "gain": ["exponential"]},
    variants=variants,
    telling_rows=with_few_relevant,
    scores_lists=True,
    reads_gaps=True,
    scales=("tiny", "fine offset"),
)
