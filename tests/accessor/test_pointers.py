"""A keyword that a call lacks gets an error that says where it belongs."""

import inspect

import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._accessor.base import OnFrame
from frame_metrics._catalog import DEFINITIONS

ACCESSOR = pl.DataFrame({"y": [1, 0], "p": [1, 1]}).metrics
METHODS = {
    f"{prefix}{name}": method
    for prefix, space in (("", ACCESSOR), ("plot.", ACCESSOR.plot))
    for name, method in inspect.getmembers(space, inspect.ismethod)
    if not name.startswith("_") and (name == "mae" or name not in DEFINITIONS)
}


def taking(*names):
    return [
        name
        for name, method in METHODS.items()
        if {*names} & {*inspect.signature(method).parameters}
    ]


def message(function, *args, **kwargs):
    with pytest.raises(TypeError) as error:
        function(*args, **kwargs)
    return str(error.value)


@pytest.mark.parametrize(
    ("given", "meant"), [("groupby", "by"), ("group_by", "by"), ("sample_weight", "weight")]
)
def test_a_keyword_of_another_library_leads_to_ours(given, meant):
    for name, method in METHODS.items():
        is_pointed = message(method, **{given: "y"}).endswith(f"Here {given}= is called {meant}=.")
        assert is_pointed == (name in taking(meant)), name


# The `metric` of that chart is a column of its table.
@pytest.mark.parametrize(
    "name", sorted({*taking("metric", "metrics", "maximize")} - {"plot.drift"})
)
def test_an_option_leads_to_fm_metric(name):
    assert message(METHODS[name], power=1).endswith('fm.metric("tweedie_deviance", power=...).')


@pytest.mark.parametrize(
    ("metrics", "option", "meant"),
    [
        (["mae", "d2_tweedie"], "power", "d2_tweedie"),
        ("pinball", "quantile", "pinball"),
        (("v_measure",), "beta", "v_measure"),
    ],
)
def test_the_example_is_a_metric_of_the_call(metrics, option, meant):
    advice = f'fm.metric("{meant}", {option}=...).'
    assert message(ACCESSOR.evaluate, "y", "p", metrics, **{option: 1}).endswith(advice)
    assert message(ACCESSOR.compare, "y", "p", metric=metrics, **{option: 1}).endswith(advice)


@pytest.mark.parametrize("name", ["mae", "roc_curve", "split", "plot.drift"])
def test_a_call_that_takes_no_metrics_does_not_offer_fm_metric(name):
    assert "fm.metric" not in message(METHODS[name], power=1)


@pytest.mark.parametrize("keyword", ["by", "groupby", "group_by"])
def test_a_function_has_no_groups(keyword):
    assert message(fm.mae, "y", "p", **{keyword: "g"}).endswith("df.metrics.mae(..., by=...).")


def test_a_new_method_needs_no_code_for_it_and_keeps_other_errors():
    fault = TypeError("from within")

    class More(OnFrame):
        def judge(self, limits, *, by=None):
            """Its help."""
            raise fault

    judge = More(None).judge
    assert message(judge, {}, groupby="g").endswith("called by=.")
    assert message(judge, {"fbeta": 0.5}, beta=2).endswith('fm.metric("fbeta", beta=...).')
    assert (str(inspect.signature(judge)), judge.__doc__) == ("(limits, *, by=None)", "Its help.")
    with pytest.raises(TypeError) as error:
        judge({}, by="g")
    assert error.value is fault
