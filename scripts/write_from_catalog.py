"""Write the files that follow from the catalog: the type stubs and the metric reference.

Run `python -m scripts.write_from_catalog` after adding or changing a metric.
"""

import re
from itertools import groupby
from pathlib import Path

from frame_metrics._accessor.signatures import ARGUMENTS
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._declaration.definition import REQUIRED

ROOT = Path(__file__).parents[1]
NOTICE = "Written by scripts/write_from_catalog.py. Change the catalog, not this file."

METHODS_HEAD = f"""# {NOTICE}
# mypy: disable-error-code="overload-overlap"
# ruff: noqa: E501
# fmt: off
from collections.abc import Hashable, Iterable
from typing import Any, Literal, Unpack, overload

from frame_metrics._accessor import types as t
from frame_metrics._accessor.base import Frame, OnFrame, Score

class MetricMethods(OnFrame[Frame, Score]):
"""
EXPRESSIONS_HEAD = f"""# {NOTICE}
# ruff: noqa: E501, RUF022
# fmt: off
from collections.abc import Hashable, Iterable
from typing import Any, Literal, Unpack

import polars as pl

from frame_metrics._accessor import types as t

__all__ = {list(DEFINITIONS)}

class ExpressionMetrics:
    def __init__(self, expression: pl.Expr) -> None: ...

"""
REFERENCE_HEAD = f"""<!-- {NOTICE} -->
# Metric reference

Each metric is a method of `df.metrics`, an expression `fm.<name>(...)`, and a name for `evaluate`.
Means and sums are weighted. No metric has an answer without rows; the last column gives the other
cases. An option without a value must be given. [The rules](rules.md) hold for all of them.
"""
FAMILIES = {
    "regression": ("Regression", "y is the truth, p the prediction, and e = y − p."),
    "labels": (
        "Labels",
        "`pred` holds labels, or scores if `threshold` is given. Those without `average` that are "
        "no counts take any number of classes; their formula is given for two.",
    ),
    "scores": (
        "Scores",
        "`score` is higher for the positive class. All also take "
        "`fm.class_scores({label: column})`, and `top_k_accuracy` takes only that. With it, "
        "`pos_label` scores one class against the rest, and `gini`, `ks` and `ece` need one.",
    ),
    "clusters": ("Clusters against classes", "H is entropy and I mutual information, in nats."),
    "geometry": ("Cluster geometry", "k is the number of clusters, and n the total weight."),
}
BEST = {"minimize": "low", "maximize": "high", "zero": "0", "none": "neither"}


def _parameter(name, default=REQUIRED, annotation=None):
    annotation = re.sub(r"(\w+Spec|OneModel)", r"t.\1", annotation or ARGUMENTS[name].annotation)
    shown = "" if default is REQUIRED else f" = {default!r}"
    return f"{name}: {annotation}{shown}"


def _parameters(definition, pred_type, shared):
    first, second = definition.family.inputs
    options = [_parameter(*option) for option in definition.options.items()]
    inputs = [_parameter(first), _parameter(second, annotation=pred_type)]
    return ", ".join([*inputs, *["*"] * bool(options), *options, f"**shared: Unpack[t.{shared}]"])


def methods_stub():
    lines = []
    for name, definition in DEFINITIONS.items():
        for pred, shared, result in (
            ("OneModel", "ForScore", "Score"),
            (None, "ForTable", "Frame"),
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
        lines += [
            f"def {name}({_parameters(definition, 'OneModel', 'ForExpression')}) -> pl.Expr:",
            f'    """{definition.description}"""',
        ]
    return EXPRESSIONS_HEAD + "\n".join(lines) + "\n"


def _options(options):
    shown = (name + ("" if v is REQUIRED else f"={v!r}") for name, v in options.items())
    return ", ".join(f"`{option}`" for option in shown).replace("'", '"')


def _reference_row(definition, common):
    low, high = (f"{end:g}".replace("inf", "∞").replace("-", "−") for end in definition.range)
    cells = [
        ", ".join(f"`{name}`" for name in (definition.name, *definition.aliases)),
        definition.description,
        definition.formula,
        _options({k: v for k, v in definition.options.items() if k not in common}),
        f"{low} to {high}",
        BEST[definition.direction],
        definition.no_answer,
    ]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def reference():
    lines = [REFERENCE_HEAD]
    for family, members in groupby(dict.fromkeys(DEFINITIONS.values()), lambda d: d.family):
        members = list(members)
        title, notes = FAMILIES[family.name]
        common = {
            k: v for k, v in members[0].options.items() if all(k in m.options for m in members)
        }
        call = f"`({', '.join(family.inputs)})`" + (f", with {_options(common)}" if common else "")
        lines += [f"## {title}\n", f"{call}. {notes}\n"]
        lines += ["| metric | meaning | formula | options | range | best | no answer if |"]
        lines += ["| --- " * 7 + "|", *(_reference_row(member, common) for member in members), ""]
    options = dict.fromkeys(name for d in DEFINITIONS.values() for name in d.options)
    lines += ["## Options\n", "| option | meaning |", "| --- | --- |"]
    for name in options:
        choices = re.fullmatch(r"Literal\[(.*)\]", ARGUMENTS[name].annotation)
        lines += [
            f"| `{name}` | {ARGUMENTS[name].meaning}{f' One of {choices[1]}.' if choices else ''} |"
        ]
    return "\n".join(lines) + "\n"


FILES = {
    "frame_metrics/_accessor/metric_methods.pyi": methods_stub,
    "frame_metrics/_accessor/expressions.pyi": expressions_stub,
    "docs/metrics.md": reference,
}

if __name__ == "__main__":
    for path, write in FILES.items():
        (ROOT / path).write_text(write(), encoding="utf-8")
