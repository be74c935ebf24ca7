"""Every metric of the catalog with the columns that it reads, and what its reference gives."""

from dataclasses import dataclass, field

import numpy as np
import pytest

import frame_metrics as fm
from frame_metrics._catalog.definition import DEFINITIONS
from tests.catalog.references import reference

CLASS_COLUMNS = {"a": "of_a", "b": "of_b", "c": "of_c", "d": "of_d"}
COLUMNS = {
    "regression": ("y", "p"),
    "labels": ("is_true", "is_flagged"),
    "scores": ("is_true", "score"),
    "clusters": ("kind", "cluster"),
    "geometry": (["x1", "x2"], "cluster"),
}
POSITIVE = ("y_above_0", "p_above_0")
MULTICLASS = ("kind", "guess")
CLASS_SCORES = ("kind", CLASS_COLUMNS)
# The common rows have gaps in time and text for grades. These warnings have tests of their own.
despite_warnings = pytest.mark.filterwarnings(
    "ignore:.*is unevenly spaced:frame_metrics.MetricsWarning",
    "ignore:the penalty ranks the text:frame_metrics.MetricsWarning",
)
# What a metric cannot do without.
NEEDS = {"mase": {"order_by": "time"}, "fbeta": {"beta": 2}}
OWN_COLUMNS = {
    **dict.fromkeys(["msle", "rmsle", "poisson_deviance", "gamma_deviance"], POSITIVE),
    "top_k_accuracy": CLASS_SCORES,
}


@dataclass(eq=False)
class Case:
    name: str
    first: object
    second: object
    options: dict = field(default_factory=dict)

    def __str__(self):
        second = "class_scores" if isinstance(self.second, dict) else self.second
        return "-".join([self.name, second, *(f"{k}={v}" for k, v in self.options.items())])

    @property
    def definition(self):
        return DEFINITIONS[self.name]

    @property
    def family(self):
        return self.definition.family.name

    @property
    def arguments(self):
        has_classes = isinstance(self.second, dict)
        return self.first, fm.class_scores(self.second) if has_classes else self.second

    @property
    def column_options(self):
        given = {name: self.options.get(name) for name in ("threshold", "order_by")}
        return {name: column for name, column in given.items() if isinstance(column, str)}

    @property
    def columns(self):
        first = self.first if isinstance(self.first, list) else [self.first]
        second = self.second.values() if isinstance(self.second, dict) else [self.second]
        return [*first, *second, *self.column_options.values()]

    def complete(self, frame, weight=None):
        columns = [*self.columns, weight] if weight else self.columns
        return frame.fill_nan(None).drop_nulls(columns)

    def expected(self, frame, weight=None):
        """The reference's value for the complete rows, each repeated as often as its weight."""
        rows = self.complete(frame, weight)
        rows = repeated(rows, weight) if weight else rows
        options = {name: rows[column].to_list() for name, column in self.column_options.items()}
        if "order_by" in options:
            options["every_time"] = frame[self.options["order_by"]].drop_nulls().to_list()
        first, second = (_values(rows, columns) for columns in (self.first, self.second))
        if isinstance(self.second, dict) and "pos_label" in self.options:
            second = [scores[self.options["pos_label"]] for scores in second]
        return reference(self.family, self.name, first, second, **self.options | options)


def repeated(frame, weight):
    return frame[np.arange(frame.height).repeat(frame[weight].cast(int))]


def _values(rows, columns):
    if isinstance(columns, dict):
        return [dict(zip(columns, row, strict=True)) for row in rows[[*columns.values()]].rows()]
    return rows.select(columns).rows() if isinstance(columns, list) else rows[columns].to_list()


def _variants(definition):
    """The columns and options of each case beyond the plain one."""
    name, family, options = definition.name, definition.family.name, definition.options
    plain = OWN_COLUMNS.get(name, COLUMNS[family])
    values = {
        "zeros": ["skip"],
        "quantile": [0, 0.25, 0.9, 1],
        "delta": [2.5],
        "season": [3],
        "beta": [0.5],
        "bins": [1, 4],
        "k": [1, 3, 9],
        "noise": [-1],
        "distance": ["sqeuclidean", "manhattan", "cosine"],
    }
    yield from ((plain, {key: value}) for key in options for value in values.get(key, []))
    if "power" in options:
        yield from ((POSITIVE, {"power": power}) for power in (1, 1.5, 2, 3))
        yield ("y", "p_above_0"), {"power": -1}
    if family == "labels":
        yield ("is_true", "score"), {"threshold": 0.5}
        yield ("kind", "logit"), {"threshold": "cut", "pos_label": "b"}
        yield MULTICLASS, {"pos_label": "b"}
    if family == "labels" and "average" in options:
        yield from ((MULTICLASS, {"average": mean}) for mean in ("macro", "micro", "weighted"))
        yield ("is_true", "score"), {"threshold": 0.5, "average": "macro"}
    if name in ("accuracy", "balanced_accuracy", "mcc", "kappa"):
        yield MULTICLASS, {}
    if "penalty" in options:
        yield from ((MULTICLASS, {"penalty": penalty}) for penalty in ("linear", "quadratic"))
        for penalty in ("linear", "quadratic"):
            yield MULTICLASS, {"penalty": penalty, "labels": ("d", "a", "unused", "e", "b", "c")}
    if family == "scores" and "pos_label" in options:
        yield (
            ("kind", "score" if name in ("log_loss", "brier", "ece") else "logit"),
            {"pos_label": "b"},
        )
        yield CLASS_SCORES, {"pos_label": "b"}
    if name in ("log_loss", "brier"):
        yield CLASS_SCORES, {}
        yield ("is_true", {1: "score", 0: "complement"}), {}
    if family == "scores" and "average" in options:
        yield from ((CLASS_SCORES, {"average": mean}) for mean in ("macro", "micro", "weighted"))
    if "multi_class" in options:
        yield CLASS_SCORES, {"multi_class": "ovo"}
        yield CLASS_SCORES, {"multi_class": "ovo", "average": "weighted"}


METRICS = list(dict.fromkeys(DEFINITIONS.values()))
PLAIN = [
    Case(d.name, *OWN_COLUMNS.get(d.name, COLUMNS[d.family.name]), NEEDS.get(d.name, {}))
    for d in METRICS
]
VARIANTS = [
    Case(d.name, *columns, NEEDS.get(d.name, {}) | options)
    for d in METRICS
    for columns, options in _variants(d)
]
CASES = PLAIN + VARIANTS
