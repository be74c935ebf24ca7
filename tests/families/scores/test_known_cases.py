"""Small cases of scores whose answers can be worked out on paper, on every host."""

from math import nan

import pytest

from tests.support.hosts import HOSTS
from tests.support.known import PETS, assert_one_number, assert_scores

pytestmark = pytest.mark.parametrize("host", HOSTS)


def test_tied_scores(host):
    columns = {"y": [1, 0, 1, 0, 0], "s": [0.8, 0.8, 0.3, 0.3, 0.1]}
    assert_scores(host, columns, "s", roc_auc=[2 / 3], average_precision=[0.5])


def test_one_class_in_a_group(host):
    columns = {"g": [1, 1, 2, 2], "y": [1, 1, 0, 1], "s": [0.2, 0.5, 0.1, 0.7]}
    assert_scores(host, columns, "s", {"by": "g"}, roc_auc=[None, 1])


NUMBERS = {
    "text labels": (PETS, "roc_auc", {"pos_label": "cat"}, 17 / 24),
    "missing score": ({"y": [0, 0, 1, 1], "s": [nan, 0.2, 0.6, 0.9]}, "roc_auc", {}, 1),
}


@pytest.mark.parametrize("case", NUMBERS.values(), ids=NUMBERS)
def test_one_number(host, case):
    assert_one_number(host, *case)
