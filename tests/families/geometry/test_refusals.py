"""Points and labels that a metric of geometry cannot take."""

from tests.catalog.cases import Case
from tests.catalog.refusals import ROWS, assert_refused, with_value


def test_the_origin_has_no_cosine():
    case = Case("dunn", ["x1"], "cluster", {"distance": "cosine"})
    assert_refused(with_value("x1", 0), case, "no direction")


def test_noise_of_another_type_than_the_clusters():
    assert_refused(ROWS, Case("inertia", ["x1"], "cluster", {"noise": "-1"}), "can never equal")
