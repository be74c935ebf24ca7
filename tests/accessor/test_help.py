"""Every metric's help names its arguments and has an example that runs. Charts name theirs."""

import doctest
import inspect

import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._declaration.definition import REQUIRED
from tests.catalog.cases import METRICS, Case, despite_warnings

ACCESSOR = pl.DataFrame().metrics
CHARTS = [name for name in dir(ACCESSOR.plot) if not name.startswith("_")]


@pytest.mark.parametrize("name", DEFINITIONS)
def test_the_help_has_every_argument_and_an_example_that_runs(name):
    for owner in (ACCESSOR, fm, pl.col("y").metrics):
        function = getattr(owner, name)
        for argument in inspect.signature(function).parameters:
            assert f"\n    {argument}: " in function.__doc__
        names = {"fm": fm, "pl": pl}
        example = doctest.DocTestParser().get_doctest(function.__doc__, names, name, None, 0)
        assert tuple(doctest.DocTestRunner().run(example)) == (0, 2)


@despite_warnings
@pytest.mark.parametrize("definition", METRICS, ids=lambda definition: definition.name)
def test_the_value_in_the_example_is_that_of_the_reference(definition):
    example = definition.kind.example or definition.family.example
    first, second = (None, *example.arguments)[-2:]
    required = [name for name, default in definition.defaults.items() if default is REQUIRED]
    options = {name: definition.options[name].example for name in required} | example.options
    case = Case(definition.name, first, getattr(second, "_columns", second), options)
    assert round(case.expected(pl.DataFrame(example.columns)), 3) == definition.example


@pytest.mark.parametrize("name", CHARTS)
def test_a_chart_spells_out_the_arguments_of_its_table(name):
    of_chart = inspect.signature(getattr(ACCESSOR.plot, name)).parameters
    assert all(parameter.kind is not parameter.VAR_KEYWORD for parameter in of_chart.values())
    if hasattr(ACCESSOR, name):
        assert set(inspect.signature(getattr(ACCESSOR, name)).parameters) <= set(of_chart)


@pytest.mark.parametrize("name", CHARTS)
def test_a_chart_names_a_misspelt_keyword_before_a_missing_argument(name):
    with pytest.raises(TypeError, match=rf"^plot\.{name}\(\) got an unexpected keyword .*'truht'"):
        getattr(ACCESSOR.plot, name)(truht="y")
