"""Multilabel arrays as scikit-learn takes them: a matrix of 0 and 1, with a column for each tag."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._accessor.array_columns import is_array, is_sparse, lists_tags, split_columns
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.given_tags import COLLECTIONS, as_lists
from frame_metrics._declaration.definition import Definition
from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Role


def with_matrices_as_tags(
    definition: Definition, given: Mapping[Role, Any], options: Options
) -> tuple[Mapping[Role, object], Options]:
    """The tags are the columns' numbers. As in scikit-learn, every one of them counts."""
    holds_scores = definition.family.matrix_holds_scores
    if holds_scores is None:
        return given, options
    if isinstance(given[TRUTH], list | tuple) and lists_tags(given[TRUTH]):
        return _with_lists_of_tags(given), options
    if (width := width_of(given[TRUTH])) < 2:
        return given, options
    from frame_metrics._families.labels.tags.given import label_set
    from frame_metrics._families.scores.class_scores import class_scores

    def as_tags(name: str, matrix: Any) -> object:
        if is_sparse(matrix):
            return _listed(name, matrix)
        return label_set(dict(enumerate(split_columns(name, _as_flags(matrix)))))

    truth, pred = given[TRUTH], given[PREDICTION]
    taken: object
    if width_of(pred) != width:
        raise MetricsError(
            f"truth has {width} columns, one for each tag, so the prediction needs as many."
        )
    if holds_scores(options):
        scores = pred.toarray() if is_sparse(pred) else pred
        taken = class_scores(dict(enumerate(split_columns("pred", scores))))
    else:
        taken = as_tags("pred", pred)
    if "average" in definition.options:
        counts_tags = options.get("average", "binary") != "binary"
    else:
        counts_tags = is_sparse(truth) and options.get("pos_label") is None
    if counts_tags and "labels" in definition.options and options.get("labels") is None:
        options = {**options, "labels": range(width)}
    return {TRUTH: as_tags("truth", truth), PREDICTION: taken}, options


def _with_lists_of_tags(given: Mapping[Role, Any]) -> dict[Role, object]:
    """Beside a truth of tags, lists that happen to be equally long are tags too."""
    return {
        role: as_lists(rows, role.name) if _holds_collections(rows) else rows
        for role, rows in given.items()
    }


def _holds_collections(values: object) -> bool:
    return isinstance(values, list | tuple) and all(
        row is None or isinstance(row, COLLECTIONS) for row in values
    )


def width_of(values: Any) -> int:
    """The number of columns of a matrix, and 0 for anything else."""
    if isinstance(values, list | tuple):
        is_matrix = bool(values) and is_array(values[0]) and not lists_tags(values)
        return len(values[0]) if is_matrix else 0
    shape: Any = getattr(values, "shape", ())
    return int(shape[1]) if len(shape) == 2 else 0


def _as_flags(matrix: Any) -> Any:
    """As bytes in column order, which is far quicker to take apart. Other values stay as given."""
    if type(matrix) is not np.ndarray or matrix.dtype.kind not in "biuf":
        return matrix
    flags = matrix.astype(np.bool_)
    if matrix.dtype.kind == "i":
        # Without their signs, negative numbers are the greatest.
        are_flags = matrix.view(matrix.dtype.str.replace("i", "u")).max(initial=0) <= 1
    else:
        are_flags = np.array_equal(flags, matrix)
    return np.asfortranarray(flags) if are_flags else matrix


def _listed(name: str, matrix: Any) -> pl.Series:
    import pyarrow as pa

    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if len(odd := rows.data[rows.data != 1]):
        raise MetricsError(f"{name} holds {odd[0]}, but a matrix of tags holds 0 or 1.")
    return pl.Series(pa.LargeListArray.from_arrays(rows.indptr.astype(np.int64), rows.indices))
