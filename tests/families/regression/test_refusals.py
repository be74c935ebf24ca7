"""Values outside a metric's domain, and times that repeat."""

import pytest

from tests.catalog.cases import Case
from tests.catalog.family import POSITIVE
from tests.catalog.refusals import (
    ROWS,
    WAYS,
    assert_is_outside_the_domain,
    assert_refused,
    run,
    with_value,
)
from tests.support.agreement import assert_columns


@pytest.mark.parametrize("power", [1, 1.5])
def test_a_zero_truth_is_inside_the_domain_below_a_power_of_two(power):
    case, frame = Case("tweedie_deviance", *POSITIVE, {"power": power}), with_value("y_above_0", 0)
    for way in WAYS:
        assert_columns(run(way, frame, case), tweedie_deviance=[case.expected(frame)])


OUTSIDE = [
    (Case("msle", *POSITIVE), "y_above_0", -1, "above -1"),
    (Case("rmsle", *POSITIVE), "p_above_0", -1, "above -1"),
    (Case("poisson_deviance", *POSITIVE), "y_above_0", -0.5, "at least 0"),
    (Case("poisson_deviance", *POSITIVE), "p_above_0", 0, "above 0"),
    (Case("gamma_deviance", *POSITIVE), "y_above_0", 0, "above 0"),
    (Case("tweedie_deviance", *POSITIVE, {"power": -1}), "p_above_0", 0, "above 0"),
    (Case("d2_tweedie", *POSITIVE, {"power": 1.5}), "y_above_0", -1, "at least 0"),
]


@pytest.mark.parametrize(("case", "column", "value", "domain"), OUTSIDE, ids=str)
def test_a_value_outside_the_domain(case, column, value, domain):
    assert_is_outside_the_domain(case, column, value, domain)


def test_a_time_that_repeats():
    assert_refused(ROWS, Case("mase", "y", "p", {"order_by": "is_true"}), '"is_true" repeats')
