"""Many classes' counts in many resamples, without a cell for each pair of classes."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.terms import ALWAYS, number, total, where
from frame_metrics._engines.contract import Pass
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.resampled.engine import OFFSET, ResampledEngine
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.class_counts import ClassCountsOf, ClassTotals
from frame_metrics._families.labels.counts import CountsOf
from frame_metrics._families.labels.rules import as_labels, common_dtype

_TOTALS = tuple(total(number(name), ALWAYS) for name in ("tp", "fp", "fn"))


@implements(ClassCountsOf, ResampledEngine, when=lambda request: type(request.counts) is CountsOf)
def class_totals(
    request: ClassCountsOf, evaluation: Evaluation, engine: ResampledEngine
) -> ClassTotals:
    assert isinstance(request.counts, CountsOf)
    inputs = request.counts.inputs
    rows = engine.prepared(request, lambda: _by_class(engine.original, inputs))
    cells = engine.aggregate_over(rows, Pass(("class",), _TOTALS))
    tp, fp, fn = (cells.values[term] for term in _TOTALS)
    drawn = np.flatnonzero(tp + fp + fn > 0)
    return ClassTotals(engine.n_groups, cells.group[drawn], tp[drawn], fp[drawn], fn[drawn])


def _by_class(rows: Rows, inputs: Inputs) -> Rows:
    """Each row under its true class, and each mistake once more under the predicted one."""
    dtype = common_dtype(inputs.truth, inputs.pred)
    labels = [as_labels(rows.columns[own.alias], dtype) for own in (inputs.truth, inputs.pred)]
    actual, predicted = np.split(factorize(pl.concat(labels))[0], 2)
    weight, is_wrong = rows.floats(where(inputs.used, inputs.row_weight, 0)), actual != predicted
    mistakes = np.flatnonzero(is_wrong)
    origin = np.append(np.arange(rows.length), mistakes)
    columns = {
        "class": np.append(actual, predicted[mistakes]),
        "tp": np.pad(weight * ~is_wrong, (0, len(mistakes))),
        "fn": np.pad(weight * is_wrong, (0, len(mistakes))),
        "fp": np.pad(weight[mistakes], (rows.length, 0)),
        OFFSET: rows.columns[OFFSET].gather(origin),
    }
    return Rows.grouped(pl.DataFrame(columns).to_dict(), rows.group_codes[origin], rows.n_groups)
