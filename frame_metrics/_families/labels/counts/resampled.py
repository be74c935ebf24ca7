"""Counts in many resamples, without a cell for each pair of classes or each distinct score."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import ALWAYS, number, total
from frame_metrics._engines.contract import Pass
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.resampled.engine import OFFSET, ResampledEngine
from frame_metrics._engines.resampled.steps import sorted_runs
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.counts.at_target import OperatingPointOf
from frame_metrics._families.labels.counts.classes import STORED, ClassCountsOf, ClassTotals
from frame_metrics._families.labels.counts.pairs import CountsOf, labels_of_rows

_TOTALS = tuple(total(number(name), ALWAYS) for name in STORED)


@implements(ClassCountsOf, ResampledEngine, when=lambda request: type(request.counts) is CountsOf)
def class_totals(
    request: ClassCountsOf, evaluation: Evaluation, engine: ResampledEngine
) -> ClassTotals:
    assert isinstance(request.counts, CountsOf)
    inputs = request.counts.inputs
    rows, labels = engine.prepared(request, lambda: _by_class(engine.original, inputs))
    return drawn_totals(engine, rows, labels)


@implements(OperatingPointOf, ResampledEngine)
def operating_point(
    request: OperatingPointOf, evaluation: Evaluation, engine: ResampledEngine
) -> list[Floats]:
    rows = sorted_runs(request, request.scored, engine)
    return list(np.hstack(rows.on_steps(engine, lambda steps, _: request.of_steps(steps))))


def drawn_totals(
    engine: ResampledEngine, rows: Rows, labels: pl.Series, everything: Floats | None = None
) -> ClassTotals:
    """Sum, in each resample, rows that have a "class" and what they add to its three counts."""
    cells = engine.aggregate_over(rows, Pass(("class",), _TOTALS))
    tp, fp, fn = (cells.values[term] for term in _TOTALS)
    drawn = np.flatnonzero(tp + fp + fn > 0)
    group, label = cells.group[drawn], cells.keys[0].to_numpy()[drawn]
    counts = tp[drawn], fp[drawn], fn[drawn]
    return ClassTotals(engine.n_groups, group, label, labels, counts, everything)


def _by_class(rows: Rows, inputs: Inputs) -> tuple[Rows, pl.Series]:
    """Each row under its true class, and each mistake once more under the predicted one."""
    # Rows that are alike and are drawn together, as in a block of time, are added up first.
    sides = dict(zip(("actual", "predicted"), labels_of_rows(inputs, rows), strict=True))
    labelled = Rows.grouped({**rows.columns, **sides}, rows.group_codes, rows.n_groups)
    size = total(inputs.row_weight, inputs.used)
    cells = MemoryEngine(labelled).aggregate(Pass((*sides, OFFSET), (size,)))
    *pair, offsets = cells.keys
    codes, labels = factorize(pl.concat(pair))
    actual, predicted = np.split(codes, 2)
    weight, is_wrong = cells.values[size], actual != predicted
    mistakes = np.flatnonzero(is_wrong)
    origin = np.append(np.arange(len(weight)), mistakes)
    columns = {
        "class": np.append(actual, predicted[mistakes]),
        "tp": np.pad(weight * ~is_wrong, (0, len(mistakes))),
        "fn": np.pad(weight * is_wrong, (0, len(mistakes))),
        "fp": np.pad(weight[mistakes], (len(weight), 0)),
        OFFSET: offsets.gather(origin),
    }
    groups = cells.group[origin]
    return Rows.grouped(pl.DataFrame(columns).to_dict(), groups, rows.n_groups), labels
