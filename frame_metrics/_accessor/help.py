"""The three forms in which a metric is offered, and its help in each."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from frame_metrics._declaration.definition import REQUIRED, Definition
from frame_metrics._declaration.family import Argument
from frame_metrics._evaluation.inputs import ColumnsByLabel

SHARED_ARGUMENTS = {
    "by": "a key or a list of keys to group by. One may be an `fm.window`.",
    "weight": "a column of weights. A weight of 2 equals two such rows.",
    "sample_weight": "beside arrays, `weight` under the name that scikit-learn and XGBoost pass.",
    "total": 'also score all rows pooled. "rollup" adds a subtotal for each prefix of `by`.',
    "missing": '"drop" leaves incomplete rows out, and "raise" refuses them.',
    "ci": "a level such as 0.95, or an `fm.Bootstrap`, to add an interval.",
    "per": "keys, or an `fm.per`, to score each unit apart and average the scores.",
    "model": "in long form, the column that names each row's model.",
}
# For a kind that has units, with their name for the `{}`.
OF_UNITS = {
    "weight": "a column that is constant within each {}, and weighs it in the average.",
    "total": 'also average over all groups. "rollup" adds a subtotal for each prefix of `by`.',
    "per": "required: keys, or an `fm.per`, that name the {}. The scores are averaged.",
}
BEST = {"minimize": "Lower is better.", "maximize": "Higher is better."}


@dataclass(frozen=True)
class Form:
    is_method: bool
    gives_expression: bool
    returns: str

    def arguments(self, definition: Definition) -> Sequence[Argument]:
        """A method of an expression has that expression as its first argument."""
        arguments = definition.family.arguments
        return arguments[1:] if self.is_method and self.gives_expression else arguments


AS_METHOD = Form(
    is_method=True,
    gives_expression=False,
    returns="A float, NaN for no answer. With `by`, `total`, `ci`, `model`, a list or a mapping\n"
    "of models, or on a LazyFrame, a score table in the caller's kind of frame.",
)
_AN_AGGREGATE = "An aggregate for `select`, `agg`, `over` and `rolling`. No answer is null."
AS_FUNCTION = Form(
    is_method=False,
    gives_expression=True,
    returns=f"{_AN_AGGREGATE}\n"
    "Given arrays, Series or lists in place of all columns, a float. No answer is then NaN.",
)
AS_EXPRESSION_METHOD = replace(AS_FUNCTION, is_method=True, returns=_AN_AGGREGATE)


def help_of(name: str, definition: Definition, form: Form, shared: Iterable[str]) -> str:
    """`name` may be an alias. `shared` names the keywords that all metrics take in this form."""
    meanings = {argument.name: argument.meaning for argument in form.arguments(definition)}
    meanings |= {option: definition.options[option].meaning for option in definition.defaults}
    meanings |= {argument: SHARED_ARGUMENTS[argument] for argument in shared}
    if unit := definition.kind.unit:
        meanings |= {name: text.format(unit) for name, text in OF_UNITS.items() if name in meanings}
    sections = {
        "Args": "\n".join(f"{argument}: {meaning}" for argument, meaning in meanings.items()),
        "Returns": form.returns,
        "Examples": _example(name, definition, form),
    }
    blocks = [f"{title}:\n{textwrap.indent(text, '    ')}" for title, text in sections.items()]
    return "\n\n".join([definition.description, _facts(definition), *blocks])


def _facts(definition: Definition) -> str:
    low, high = definition.range
    facts = [f"Formula: {definition.formula}.", f"From {low:g} to {high:g}."]
    if definition.best is not None:
        facts.append(f"{definition.best:g} is best.")
    elif definition.direction in BEST:
        facts.append(BEST[definition.direction])
    if definition.no_answer:
        facts.append(f"No answer if {definition.no_answer}.")
    return "\n".join(facts)


def _example(name: str, definition: Definition, form: Form) -> str:
    example = definition.kind.example or definition.family.example
    assert example is not None
    first, *others = map(_as_code, example.arguments)
    others += [
        f"{option}={_as_code(definition.options[option].example)}"
        for option, default in definition.defaults.items()
        if default is REQUIRED
    ]
    others += [f"{option}={_as_code(value)}" for option, value in example.options.items()]
    if example.per and not form.gives_expression:
        others.append(f"per={_as_code(example.per)}")
    arguments = ", ".join([first, *others])
    if not form.gives_expression:
        call = f"df.metrics.{name}({arguments})"
    elif form.is_method:
        call = f"df.select(pl.col({first}).metrics.{name}({', '.join(others)})).item()"
    else:
        call = f"df.select(fm.{name}({arguments})).item()"
    is_whole = definition.result == "count" and form.gives_expression
    value = int(definition.example) if is_whole else float(definition.example)
    return f">>> df = pl.DataFrame({_as_code(example.columns)})\n>>> round({call}, 3)\n{value}"


def _as_code(value: object) -> str:
    prefix = "fm." if isinstance(value, ColumnsByLabel) else ""
    return prefix + repr(value).replace("'", '"')
