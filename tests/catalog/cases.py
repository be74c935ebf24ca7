"""Every metric of the catalog with the columns that it reads, and what its reference gives."""

import decimal
from collections import defaultdict
from dataclasses import dataclass, field
from importlib import import_module

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._catalog import DEFINITIONS
from tests.support.hosts import call

METRICS = list(dict.fromkeys(DEFINITIONS.values()))
FAMILIES = {
    name: import_module(f"tests.families.{name}.cases").FAMILY
    for name in dict.fromkeys(definition.family.name for definition in METRICS)
}
# The common rows have gaps in time and crossed quantiles. These warnings have tests of their own.
despite_warnings = pytest.mark.filterwarnings(
    "ignore:.*is unevenly spaced:frame_metrics.MetricsWarning",
    "ignore:the quantiles cross:frame_metrics.MetricsWarning",
)


@dataclass(eq=False)
class Case:
    name: str
    first: object
    second: object
    options: dict = field(default_factory=dict)

    def __str__(self):
        second = self.maker if isinstance(self.second, dict) else self.second
        return "-".join([self.name, second, *(f"{k}={v}" for k, v in self.options.items())])

    @property
    def definition(self):
        return DEFINITIONS[self.name]

    @property
    def family(self):
        return self.definition.family.name

    @property
    def maker(self):
        """The function that makes one prediction of a dict of columns."""
        return "quantiles" if self.family == "forecasts" else "class_scores"

    @property
    def pair(self):
        """The first two arguments of a call such as `evaluate`, with None for no truth."""
        has_several = isinstance(self.second, dict)
        return self.first, getattr(fm, self.maker)(self.second) if has_several else self.second

    @property
    def arguments(self):
        """Those of the metric's method."""
        return self.arguments_with(self.pair[1])

    def arguments_with(self, second):
        return (second,) if self.first is None else (self.first, second)

    @property
    def reads_first(self):
        return FAMILIES[self.family].reads_first(self)

    @property
    def column_options(self):
        given = {name: self.options.get(name) for name in ("threshold", "order_by")}
        return {name: column for name, column in given.items() if isinstance(column, str)}

    @property
    def columns(self):
        first = self.first if isinstance(self.first, list) else [self.first]
        second = self.second.values() if isinstance(self.second, dict) else [self.second]
        return [*(first if self.reads_first else []), *second, *self.column_options.values()]

    @property
    def scores_lists(self):
        return FAMILIES[self.family].scores_lists

    @property
    def reads_gaps(self):
        return FAMILIES[self.family].reads_gaps

    def weight(self, name):
        """A column that weighs each row, or None if the metric takes no such weights."""
        return None if self.scores_lists else name

    def per(self, by=None):
        """What the accessor needs besides `by`, to score each group as a bare expression does."""
        return {"per": pl.lit(0).alias("list") if by is None else by} if self.scores_lists else {}

    def complete(self, frame, weight=None):
        """The rows that lack nothing that the case needs, each as a dict."""
        names = [*self.columns, weight] if weight else self.columns
        rows = zip(*(frame.get_column(name).to_list() for name in names), strict=True)
        if self.reads_gaps:
            rows = ([None if _is_gap(value) else value for value in row] for row in rows)
            rows = (dict(zip(names, row, strict=True)) for row in rows)
            return [row for row in rows if weight is None or row[weight] is not None]
        return [dict(zip(names, row, strict=True)) for row in rows if not any(map(_is_gap, row))]

    def expected(self, frame, weight=None):
        """The reference's value for the complete rows, each repeated as often as its weight."""
        rows = self.complete(frame, weight)
        rows = [row for row in rows for _ in range(int(row[weight]))] if weight else rows
        options = {name: _values(rows, column) for name, column in self.column_options.items()}
        if "order_by" in options:
            options["every_time"] = frame[self.options["order_by"]].drop_nulls().to_list()
        first = _values(rows, self.first) if self.reads_first else [None] * len(rows)
        second = _values(rows, self.second)
        if isinstance(self.second, dict) and "pos_label" in self.options:
            second = [scores[self.options["pos_label"]] for scores in second]
        lists = (second,) if self.first is None else (first, second)
        return reference(self.family, self.name, *lists, **self.options | options)


def reference(family, name, *lists, **options):
    references = import_module(f"tests.families.{family}.references")
    assert hasattr(references, name), f"add {name} to tests/families/{family}/references.py"
    with decimal.localcontext(prec=60):
        value = getattr(references, name)(*lists, **options)
    return None if value is None else float(value)


def repeated(frame, weight):
    return frame[np.arange(frame.height).repeat(frame[weight].cast(int))]


def _is_gap(value):
    return value is None or value != value


def _values(rows, columns):
    if isinstance(columns, dict):
        return [{label: row[name] for label, name in columns.items()} for row in rows]
    if isinstance(columns, list):
        return [tuple(row[name] for name in columns) for row in rows]
    return [row[columns] for row in rows]


def _plain(definition):
    family, name = FAMILIES[definition.family.name], definition.name
    return Case(
        name, *family.columns_by_metric.get(name, family.columns), family.needs.get(name, {})
    )


def _variants(plain):
    family = FAMILIES[plain.family]
    for option in plain.definition.options:
        for value in family.option_values.get(option, []):
            yield Case(plain.name, plain.first, plain.second, plain.options | {option: value})
    for columns, options in family.variants(plain.definition):
        yield Case(plain.name, *columns, plain.options | options)


PLAIN = [_plain(definition) for definition in METRICS]
# Those whose rows have weights of their own, and pool into a total.
OF_ROWS = [case for case in PLAIN if not case.scores_lists]
CASES = PLAIN + [variant for plain in PLAIN for variant in _variants(plain)]


class Batch(tuple):
    """Cases that differ only in the formula, so that one call can summarise the rows for all."""

    def __str__(self):
        return f"{self[0]} and {len(self) - 1} more" if self[1:] else str(self[0])

    def scores(self, frame, host="polars", **shared):
        metrics = [fm.metric(case.name, **case.options) for case in self]
        method = "cluster_scores" if self[0].family == "geometry" else "evaluate"
        shared |= self[0].per(shared.get("by"))
        return call(host, frame, method, *self[0].pair, metrics=metrics, **shared)


def _batches():
    """A plain case stays alone, and so does one of geometry, where company changes the kernel."""
    batches = defaultdict(list)
    for case in CASES:
        is_alone = case in PLAIN or case.family == "geometry"
        shared = str((case.first, case.second, case.options, case.reads_first))
        batches[case if is_alone else shared].append(case)
    return [Batch(cases) for cases in batches.values()]


BATCHES = _batches()
