"""The clusters of the rows that the bootstrap makes up."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from frame_metrics._declaration.unseen import TrueClasses, predicted_columns
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import Inputs


def commonest_clusters(
    rows: Rows, classes: TrueClasses, all_inputs: Sequence[Inputs]
) -> pl.DataFrame:
    """For each class, the cluster that holds most of its rows."""
    coded = {column.alias: rows.coded(column.alias) for column in predicted_columns(all_inputs)}
    codes = pl.DataFrame({alias: codes for alias, (codes, _) in coded.items()})
    found = classes.typical(codes, pl.col(*coded).mode().min())
    return found.with_columns(
        clusters.gather(found[alias]).alias(alias) for alias, (_, clusters) in coded.items()
    )
