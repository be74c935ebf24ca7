"""Write the files that follow from the catalog: the index, the type stubs and the reference.

Run `python -m scripts.write_from_catalog` after adding or changing a metric, a chart, or the
arguments of a table that has a chart.
"""

import inspect
import re
import textwrap
from collections import defaultdict
from pathlib import Path

from frame_metrics._accessor import types
from frame_metrics._accessor.plots.namespace import Plots
from frame_metrics._catalog import DEFINITIONS, families
from frame_metrics._declaration.definition import DECLARED, REQUIRED
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH

ROOT = Path(__file__).parents[1]
NOTICE = "Written by scripts/write_from_catalog.py. Change the catalog, not this file."

METHODS_HEAD = f"""# {NOTICE}
# mypy: disable-error-code="overload-overlap"
# ruff: noqa: E501
# fmt: off
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal, Unpack, overload

from frame_metrics._accessor import types as t
from frame_metrics._accessor.base import Frame, OnFrame, Score

class MetricMethods(OnFrame[Frame, Score]):
"""
EXPRESSIONS_HEAD = f"""# {NOTICE}
# mypy: disable-error-code="overload-overlap"
# ruff: noqa: E501, RUF022
# fmt: off
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal, Unpack, overload

import polars as pl

from frame_metrics._accessor import types as t
from frame_metrics._accessor.types import Values
from frame_metrics._evaluation.inputs import ColumnsByLabel

__all__ = {list(DEFINITIONS)}

class ExpressionMetrics:
    def __init__(self, expression: pl.Expr) -> None: ...

"""
CHARTS_HEAD = f"""# Written by scripts/write_from_catalog.py. Change the charts, not this file.
# ruff: noqa: E501
# fmt: off
from collections.abc import Hashable, Iterable, Mapping
from datetime import timedelta
from typing import Any, Literal

from frame_metrics._accessor import types as t
from frame_metrics._accessor.plots.base import OfTables
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import Metric
from frame_metrics._display.drawing.canvas import Chart
from frame_metrics._evaluation.window import Window

class Plots(OfTables):
    \"""{Plots.__doc__}\"""
"""
INDEX = '''# {notice}
"""The folder of each metric and alias, so that one is found without loading other families."""

_NAMES = {{
{families}
}}
FOLDER_OF = {{name: folder for folder, names in _NAMES.items() for name in names.split()}}
'''
REFERENCE_HEAD = f"""<!-- {NOTICE} -->
# Metric reference

You can use each metric on this page in three ways: as a method of `df.metrics`, by its name in
`evaluate`, or as a function of `fm`. That function makes a polars expression of column names, and
[a float of arrays](from-scikit-learn.md#score-arrays).

```pycon
>>> import polars as pl
>>> import frame_metrics as fm
>>> df = pl.DataFrame({{"y": [3, 5, 2], "p": [2, 5, 4]}})
>>> df.metrics.mae("y", "p")
1.0
>>> df.metrics.evaluate("y", "p", ["mae", "max_error"]).to_dicts()
[{{'n': 3, 'n_missing': 0, 'mae': 1.0, 'max_error': 2.0}}]
>>> df.select(fm.mae("y", "p")).item()
1.0
```

In the formulas, means and sums are weighted. [Options](#options) are shown with their defaults, and
one that has no default must be given. No metric has an answer without rows, and the last column
gives the other cases in which it has none. [The rules](rules.md) hold for all of them.
"""
BEST = {"minimize": "low", "maximize": "high", "none": "neither"}


def _parameter(name, annotation, default=REQUIRED):
    annotation = re.sub(rf"\b({'|'.join(types.__annotations__)})\b", r"t.\1", annotation)
    shown = "" if default is REQUIRED else f" = {default!r}"
    return f"{name}: {annotation}{shown}"


def _parameters(definition, pred_type, shared):
    inputs = [
        _parameter(argument.name, pred_type if argument.role == PREDICTION else argument.annotation)
        for argument in definition.family.arguments
    ]
    options = [
        _parameter(name, definition.options[name].annotation, default)
        for name, default in definition.defaults.items()
    ]
    return ", ".join([*inputs, *["*"] * bool(options), *options, f"**shared: Unpack[t.{shared}]"])


def _array_parameters(definition):
    annotations = {PREDICTION: "Values | ColumnsByLabel"}
    if not definition.kind.reads_truth(definition.defaults):
        annotations[TRUTH] = "Values | None"
    inputs = [
        _parameter(argument.name, annotations.get(argument.role, "Values"))
        for argument in definition.family.arguments
    ]
    options = [
        _parameter(name, "Values | None", None)
        if name == definition.order_option
        else _parameter(
            name, re.sub(r"\w+Spec", "Values", definition.options[name].annotation), default
        )
        for name, default in definition.defaults.items()
    ]
    weights = [f"{name}: Values | None = None" for name in ("weight", "sample_weight")]
    return ", ".join([*inputs, "*", *options, *weights, "missing: t.Missing = 'drop'"])


def methods_stub():
    lines = []
    for name, definition in DEFINITIONS.items():
        for pred, shared, result in (
            ("OneModel", "ForScore", "Score"),
            ("ModelsSpec", "ForTable", "Frame"),
        ):
            lines += [
                "    @overload",
                f"    def {name}(self, {_parameters(definition, pred, shared)}) -> {result}:",
                f'        """{definition.description}"""',
            ]
    return METHODS_HEAD + "\n".join(lines) + "\n"


def expressions_stub():
    lines = []
    for name, definition in DEFINITIONS.items():
        # Arrays come first, since to a type checker a Series may be a column's label too.
        for parameters, result in (
            (_array_parameters(definition), "float"),
            (_parameters(definition, "OneModel", "ForExpression"), "pl.Expr"),
        ):
            lines += [
                "@overload",
                f"def {name}({parameters}) -> {result}:",
                f'    """{definition.description}"""',
            ]
    return EXPRESSIONS_HEAD + "\n".join(lines) + "\n"


def _chart_parameters(method):
    parameters = []
    for parameter in list(inspect.signature(method).parameters.values())[1:]:
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parameters:
            parameters.append("*")
        default = REQUIRED if parameter.default is parameter.empty else parameter.default
        parameters.append(_parameter(parameter.name, parameter.annotation, default))
    return ", ".join(parameters)


def charts_stub():
    lines = []
    for name, method in inspect.getmembers(Plots):
        if not name.startswith("_"):
            lines += [
                f"    def {name}(self, {_chart_parameters(method)}) -> Chart:",
                textwrap.indent(f'"""{inspect.getdoc(method)}"""', " " * 8),
            ]
    return CHARTS_HEAD + "\n".join(lines) + "\n"


def _options(options):
    shown = (name + ("" if v is REQUIRED else f"={v!r}") for name, v in options.items())
    return ", ".join(f"`{option}`" for option in shown).replace("'", '"')


def _reference_row(definition, common):
    low, high = (f"{end:g}".replace("inf", "∞").replace("-", "−") for end in definition.range)
    cells = [
        ", ".join(f"`{name}`" for name in (definition.name, *definition.aliases)),
        definition.description,
        definition.formula,
        _options({k: v for k, v in definition.defaults.items() if k not in common}),
        f"{low} to {high}",
        BEST[definition.direction] if definition.best is None else f"{definition.best:g}",
        definition.no_answer,
    ]
    # A line break, as in a description of two paragraphs, would end the table.
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def reference():
    lines = [REFERENCE_HEAD]
    for family in families():
        members = list(DECLARED[family].values())
        common = {
            k: v for k, v in members[0].defaults.items() if all(k in m.options for m in members)
        }
        arguments = ", ".join(argument.name for argument in family.arguments)
        call = f"`({arguments})`" + (f", with {_options(common)}" if common else "")
        lines += [f"## {family.title}\n", f"These metrics take {call}. {family.notes}\n"]
        lines += ["| metric | meaning | formula | options | range | best | no answer if |"]
        lines += ["| --- " * 7 + "|", *(_reference_row(member, common) for member in members), ""]
    takers = defaultdict(list)
    for family in families():
        for option in family.options:
            takers[option].append(family.title)
    lines += ["## Options\n", "| option | for the metrics of | meaning |", "| --- | --- | --- |"]
    for option, titles in takers.items():
        choices = re.fullmatch(r"Literal\[(.*)\]", option.annotation)
        one_of = f" One of {choices[1]}." if choices else ""
        lines.append(f"| `{option.name}` | {', '.join(titles)} | {option.meaning}{one_of} |")
    return "\n".join(lines) + "\n"


def index():
    lines = []
    for family in families():
        names = (name for name, metric in DEFINITIONS.items() if metric.family is family)
        rows = textwrap.wrap(
            " ".join(names), 100, initial_indent=" " * 8, subsequent_indent=" " * 8
        )
        lines += [f'    "{family.name}": """', *rows, '    """,']
    return INDEX.format(notice=NOTICE, families="\n".join(lines))


FILES = {
    "frame_metrics/_catalog/index.py": index,
    "frame_metrics/_accessor/metric_methods.pyi": methods_stub,
    "frame_metrics/_accessor/expressions.pyi": expressions_stub,
    "frame_metrics/_accessor/plots/namespace.pyi": charts_stub,
    "docs/metrics.md": reference,
}

if __name__ == "__main__":
    for path, write in FILES.items():
        (ROOT / path).write_text(write(), encoding="utf-8")
