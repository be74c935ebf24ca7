"""Rows cut down to what a chart can hold: a seeded sample, or means along a column."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._display.table import MOST_MARKS, Table, as_position, as_text
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.checks import finite, require_numbers
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._families.labels.rules import require_labels
from frame_metrics._tables.models import Models

MOST_STEPS = 400


def sample_of_errors(models: Models, x: Column | None) -> Table:
    """`truth`, `pred` and `x` of some rows, and the size `n` of their group."""

    def reduce(rows: Rows, inputs: Inputs) -> pl.DataFrame:
        chosen = _chosen(rows, inputs, models)
        return chosen.with_columns(_errors(rows, inputs, x, chosen["row"].to_numpy())).drop("row")

    return _reduced(_along(models, x), reduce, _error_checks)


def means_along(models: Models, x: Column) -> Table:
    """The mean `truth` and `pred` at each `x`, or in bins of neighbouring values if it has many."""

    def reduce(rows: Rows, inputs: Inputs) -> pl.DataFrame:
        used = np.flatnonzero(rows.values(inputs.used))
        most = min(_budget(rows, 2 * len(models.inputs)), MOST_STEPS)
        codes, values = rows.coded(x.alias)
        steps = codes[used] if len(values) <= most else codes[used] * np.int64(most) // len(values)
        frame = pl.DataFrame({GROUP: rows.group_codes[used], "step": steps})
        means = (
            frame.with_columns(_errors(rows, inputs, x, used))
            .group_by(GROUP, "step")
            .agg(pl.col("truth", "pred").mean(), pl.col("x").min(), n=pl.len())
        )
        return means.sort(GROUP, "step").select(pl.exclude("step"), is_binned=len(values) > most)

    return _reduced(_along(models, x), reduce, _error_checks)


def sample_of_points(models: Models) -> Table:
    """`x`, `y`, `cluster` and `truth` of some rows. More features are projected on a plane."""
    if len(models.inputs[0].features) < 2:
        raise MetricsError("a scatter of clusters needs at least two features. Give another.")

    def reduce(rows: Rows, inputs: Inputs) -> pl.DataFrame:
        chosen = _chosen(rows, inputs, models)
        places = chosen["row"].to_numpy()
        points = np.column_stack([_numbers(rows, own, places) for own in inputs.features])
        if points.shape[1] > 2:
            points = _planes(points, _model_codes(rows, models)[places])
        labels = {"cluster": inputs.pred, "truth": inputs.given(TRUTH)}
        for name, column in labels.items():
            if isinstance(column, Column):
                require_labels(column)
                codes, values = rows.coded(column.alias)
                chosen = chosen.with_columns(ranked_labels(values, codes[places], name))
        return chosen.drop("row").with_columns(x=points[:, 0], y=points[:, 1])

    return _reduced(models, reduce, lambda inputs: _finite(inputs, inputs.features))


def sample_note(table: Table) -> str:
    """What to tell the reader of a table of sampled rows."""
    sizes = table.data.group_by(table.series).agg(pl.col("n").first(), shown=pl.len())
    shown, total = sizes.group_by("model").agg(pl.col("shown", "n").sum()).max().row(0)[1:]
    return f"A random sample: {shown:,} of {total:,} rows" if shown != total else ""


def ranked_labels(labels: pl.Series, codes: Ints, name: str) -> list[pl.Series]:
    """Labels as text, and their order by value, in which 10 comes after 9."""
    if labels.dtype.is_float() and (labels.fill_nan(0) % 1 == 0).all():
        # Whole numbers with a gap among them, as pandas holds them.
        labels = labels.cast(pl.Int64, strict=False)
    ranks = pl.Series(f"{name}_rank", codes, pl.Int64)
    return [as_text(labels.gather(ranks)).alias(name), ranks]


def table_of(models: Models, compute: Callable[[Evaluation, Inputs], pl.DataFrame]) -> Table:
    """A table whose own columns cannot clash with the caller's keys, such as `by="x"`."""

    def marked(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        return compute(evaluation, inputs).rename(
            lambda name: name if name == GROUP else f"<{name}>"
        )

    table = Table.of(models.table(marked), len(models.selection.keys))
    return replace(table, data=table.data.rename(lambda name: name.strip("<>")))


def _reduced(
    models: Models,
    reduce: Callable[[Rows, Inputs], pl.DataFrame],
    checks: Callable[[Inputs], Sequence[Check]],
) -> Table:
    def compute(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        evaluation.schedule(checks=[*inputs.checks, *checks(inputs)])
        return reduce(evaluation.rows("a chart of single rows"), inputs)

    return table_of(models, compute)


def _along(models: Models, x: Column | None) -> Models:
    if x is None:
        return models
    if x.dtype not in (pl.Date, pl.Datetime):
        require_numbers(x, "an axis that holds no dates")
    return models.with_inputs(lambda inputs: inputs.including(x))


def _error_checks(inputs: Inputs) -> list[Check]:
    axes = [column for column in inputs.others if column.kind == "numbers"]
    return _finite(inputs, [inputs.truth, inputs.pred, *axes])


def _finite(inputs: Inputs, columns: Sequence[Column]) -> list[Check]:
    for column in columns:
        require_numbers(column, "this chart")
    return [finite(column, inputs.complete, "a point of a chart") for column in columns]


def _budget(rows: Rows, marks_per_row: int) -> int:
    return max(MOST_MARKS // (max(rows.n_groups, 1) * marks_per_row), 1)


def _chosen(rows: Rows, inputs: Inputs, models: Models) -> pl.DataFrame:
    """At most so many rows of each group. Models get the same rows, as far as they have them."""
    most = _budget(rows, len(models.inputs))
    used = np.flatnonzero(rows.values(inputs.used))
    groups = rows.group_codes[used]
    sizes = np.bincount(groups)[groups]
    lots = _lots(rows, models)[used]
    # Only rows whose lot has any real chance need sorting.
    likely = np.flatnonzero(lots * sizes < 2 * most + 50)
    frame = pl.DataFrame({GROUP: groups[likely], "row": used[likely], "n": sizes[likely]})
    place = pl.lit(pl.Series(lots[likely])).alias("lot")
    drawn = frame.with_columns(place).filter(pl.col("lot").rank("ordinal").over(GROUP) <= most)
    return drawn.drop("lot").sort(GROUP, "row")


def _lots(rows: Rows, models: Models) -> Floats:
    """A random number for each row. In long form, the nth rows of all models share one."""
    lots = np.random.default_rng(0).random(rows.length)
    if models.selection.model is None:
        return lots
    codes = pl.DataFrame({"model": _model_codes(rows, models)})
    return lots[codes.select(pl.int_range(pl.len()).over("model")).to_series().to_numpy()]


def _model_codes(rows: Rows, models: Models) -> Ints:
    model = models.selection.model
    return np.zeros(rows.length, np.int64) if model is None else rows.coded(model.alias)[0]


def _errors(rows: Rows, inputs: Inputs, x: Column | None, places: Ints) -> list[pl.Series]:
    columns = [
        _numbers(rows, inputs.truth, places).alias("truth"),
        _numbers(rows, inputs.pred, places).alias("pred"),
    ]
    if x is not None:
        columns.append(as_position(rows.columns[x.alias].gather(places)).alias("x"))
    return columns


def _numbers(rows: Rows, column: Column, places: Ints) -> pl.Series:
    return rows.columns[column.alias].gather(places).cast(pl.Float64)


def _planes(points: np.ndarray, model_codes: Ints) -> np.ndarray:
    """Each model's points on their own plane, in long form as in wide."""
    projected = np.zeros((len(points), 2))
    for code in np.unique(model_codes):
        projected[model_codes == code] = _principal_plane(points[model_codes == code])
    return projected


def _principal_plane(points: np.ndarray) -> np.ndarray:
    if len(points) < 2:
        return np.zeros((len(points), 2))
    centred = points - points.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2][:2]
    # An axis may point either way: fix it, so that facets are not mirrored.
    signs = np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])
    return np.asarray(centred @ axes.T * signs)
