"""Where scikit-learn has the metric, the two agree, also under fractional weights."""

import inspect

import numpy as np
import polars as pl
import pytest

from tests.catalog.cases import CASES, FAMILIES, despite_warnings
from tests.catalog.data import ordinary
from tests.support.agreement import assert_values
from tests.support.hosts import HOSTS, call

TWINS = {name: twin for family in FAMILIES.values() for name, twin in family.twins.items()}
THEIR_NAMES = {"quantile": "alpha", "penalty": "weights", "distance": "metric"}
# At a zero truth, their mape divides by epsilon.
ROWS = ordinary(300, 7).filter(pl.col("y") != 0)


def has_twin(case):
    only_ours = {"threshold", "at", "pos_label", "zeros", "noise"}
    if case.name not in TWINS or only_ours & set(case.options):
        return False
    if case.family == "forecasts" and isinstance(case.second, dict):
        return False
    is_averaged = "average" in case.options
    if is_averaged and ("likelihood" in case.name or case.name == "youden_j"):
        return False
    return case.options.get("quantile") not in (0, 1) and case.options.get("k", 2) < 4


@despite_warnings
@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("case", [*filter(has_twin, CASES)], ids=str)
def test_agreement(case):
    rows, twin = ROWS, TWINS[case.name]
    options = {THEIR_NAMES.get(name, name): value for name, value in case.options.items()}
    second = case.second
    if isinstance(second, dict):
        second = [second[label] for label in sorted(second)]
        options = {"multi_class": "ovr"} | options if case.name == "roc_auc" else options
    if case.name == "top_k_accuracy":
        # scikit-learn breaks ties by the order of the labels.
        rng = np.random.default_rng(0)
        rows = rows.with_columns(rows[name] + rng.random(rows.height) / 1e6 for name in second)
    arrays = rows[case.first].to_numpy(), rows[second].to_numpy()
    if case.family == "labels" and isinstance(case.second, dict):
        arrays = arrays[0], np.array(sorted(case.second))[arrays[1].argmax(axis=1)]
    expected = {None: twin(*arrays, **options)}
    if "sample_weight" in inspect.signature(twin).parameters and "ovo" not in options.values():
        expected["share"] = twin(*arrays, sample_weight=rows["share"].to_numpy(), **options)
    rows = rows.with_columns(g=0)
    for weight, value in expected.items():
        # test_references.py holds the hosts equal, though only under whole weights.
        for host in HOSTS if weight else HOSTS[:1]:
            table = call(
                host, rows, case.name, *case.arguments, by="g", weight=weight, **case.options
            )
            assert_values(table[case.name], [value], f"{host}, weight={weight}")
