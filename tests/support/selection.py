"""Which tests are about a metric, for `pytest --metric`."""

from types import CodeType

from frame_metrics._catalog.metric import Metric
from frame_metrics._declaration.definition import Definition
from tests.catalog.cases import Batch, Case


def is_about(item, definition):
    """Whether a test's parameters, code or `metrics` mark hold the whole name, or an alias."""
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    marked = [mark.args for mark in item.iter_markers("metrics")]
    # A test that runs for each metric may name one of them as an exception, so its code is mute.
    cases = [value for value in parameters.values() if isinstance(value, Batch | Case | Definition)]
    held = marked or cases or [*parameters.values(), getattr(item, "function", None)]
    return not {definition.name, *definition.aliases}.isdisjoint(_names(held))


def _names(value):
    match value:
        case str():
            yield value
        case Case() | Definition():
            yield value.name
        case Metric():
            yield value._definition.name
        case dict():
            yield from _names([*value.items()])
        case list() | tuple():
            for part in value:
                yield from _names(part)
        case CodeType():
            yield from _names([value.co_names, value.co_consts])
        case object(__code__=code):
            yield from _names(code)
