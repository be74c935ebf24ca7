"""The arguments of the metrics of ranked lists, and how they are planned."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from operator import itemgetter

from frame_metrics._core.errors import MetricsError, require_count
from frame_metrics._core.terms import (
    AGGREGATES,
    NO_ANSWER,
    Term,
    substitute,
    summarized,
    total,
    walk,
    where,
)
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric, Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import Argument, Example, Family
from frame_metrics._declaration.options import Call, Option, Options, choice
from frame_metrics._evaluation.checks import Forbid, finite, require_numbers
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.search.joins import ListKeys
from frame_metrics._families.search.lists import N_RELEVANT, N_RETRIEVED, TIE_GAINS, Top
from frame_metrics._families.search.summaries import PlaceSumsOf
from frame_metrics._families.search.weights import ListWeightOf

# 2 to this power leaves room in a Float64 for the sum of a list of any length.
MOST_EXPONENT = 960
# The bound option that holds the call's `ListKeys`.
LIST_KEYS = "list_keys"


def _require_count_or_none(name: str, value: object) -> None:
    if isinstance(value, list | tuple | range):
        raise MetricsError(
            f"{name} must be a whole number of at least 1, not {value}. For several, give evaluate "
            'a metric for each: [fm.metric("ndcg", k=k, name=f"ndcg@{k}") for k in (5, 10)].'
        )
    if value is not None:
        require_count(name, value)


FAMILY = Family(
    "search",
    (
        Argument(
            "relevance",
            TRUTH,
            "ColumnSpec",
            "each item's grade. Above 0 is relevant; less or null is 0.",
        ),
        Argument(
            "score", PREDICTION, "ModelsSpec", "higher ranks first. Null is an item not retrieved."
        ),
    ),
    options=[
        Option("k", "int | None", "how many places count. None for all.", _require_count_or_none),
        choice("gain", "what an item is worth: its relevance, or 2^relevance − 1.", *TIE_GAINS),
    ],
    example=Example(
        {"query": [1, 1, 1, 1], "grade": [0, 2, 0, 1], "s": [0.9, 0.8, 0.7, None]},
        ("grade", "s"),
        per="query",
    ),
    title="Search and recommendation",
    notes=(
        "A row is one item for one query, and `per=` names the query. Tied scores give the mean "
        "over their orders, and a query with nothing relevant scores 0. See [search](search.md)."
    ),
)


def _shared_order(metric: ChosenMetric, together: Sequence[ChosenMetric]) -> Hashable:
    """The depth and the aggregates that all the metrics of a call ask of each model's lists."""
    depths = [chosen.options["k"] for chosen in together]
    formulas = [
        chosen.definition.function_with(chosen.options)(Top(chosen.options["k"]))
        for chosen in together
    ]
    return None if None in depths else max(depths), _aggregates(formulas)


def _aggregates(formulas: Sequence[Term]) -> tuple[Term, ...]:
    return tuple(term for term in walk(formulas) if term.op in AGGREGATES)


def _bind(metric: ChosenMetric, call: Call, models: Sequence[Inputs]) -> Options:
    keys = ListKeys(tuple(call.selection.units), call.selection.model)
    return {**metric.options, LIST_KEYS: keys}


def _plan(metric: BoundMetric) -> Plan:
    relevance, score = metric.inputs.truth, metric.inputs.pred
    require_numbers(relevance, metric.name)
    require_numbers(score, metric.name)
    inputs = replace(metric.inputs, may_be_null=(relevance, score))
    formula = metric.function(Top(metric.options["k"]))
    request = PlaceSumsOf(relevance, score, inputs.used, *metric.shared_work)
    is_relevant = inputs.used & relevance.present & (relevance.number > 0)
    is_retrieved = inputs.used & score.present
    parts = {
        N_RELEVANT: total(1, is_relevant),
        N_RETRIEVED: total(1, is_retrieved),
        **{term: summarized(request, itemgetter(term)) for term in _aggregates([formula])},
    }
    value = where(inputs.n > 0, substitute(formula, parts), NO_ANSWER)
    checks = _checks(inputs, metric.options.get("gain"))
    checks += tuple(metric.options[LIST_KEYS].checks(inputs, is_relevant, is_retrieved))
    if inputs.weight is None:
        return Plan(inputs, value, checks)
    weight = summarized(ListWeightOf(inputs.weight))
    return Plan(inputs, where(weight > 0, value, NO_ANSWER), checks, weight)


def _checks(inputs: Inputs, gain: str | None) -> tuple[Check, ...]:
    relevance = inputs.truth
    judged = inputs.used & relevance.present
    checks = [finite(relevance, judged, "a relevance")]
    if gain == "exponential":
        too_large = (
            f'holds {{}}, but gain="exponential" overflows above {MOST_EXPONENT}. '
            'Turn it into a few grades, or pass gain="linear".'
        )
        checks.append(Forbid(relevance, (relevance.number > MOST_EXPONENT) & judged, too_large))
    return tuple(checks)


def _scores(options: Options, n_classes: int) -> EstimatorOutput:
    """A classifier is asked for scores, since its labels would make just two long ties."""
    return EstimatorOutput(("decision_function", "predict_proba") if n_classes else ("predict",))


# Functions from the `Top` of a list to a term.
list_metric = Kind(
    FAMILY,
    _plan,
    {"k": None},
    shared_work=_shared_order,
    bind_options=_bind,
    estimator_output=_scores,
    unit="query",
)
