"""Small cases of points whose answers can be worked out on paper, on every host."""

from math import inf

import numpy as np
import pytest

from tests.support.hosts import HOSTS
from tests.support.known import assert_one_number

pytestmark = pytest.mark.parametrize("host", HOSTS)


NUMBERS = {
    "large offset": (
        {"x": np.array([0, 1, 4, 5]) + 1.7e9, "c": [0, 0, 1, 1]},
        "silhouette",
        {},
        47 / 63,
    ),
    "noise": (
        {"x": [0, 1, 4, 5, -20, 30], "c": [0, 0, 1, 1, -1, -1]},
        "silhouette",
        {"noise": -1},
        47 / 63,
    ),
    "one-member cluster": ({"x": [0, 1, 5], "c": [0, 0, 1]}, "silhouette", {}, 31 / 60),
    "coincident centroids": ({"x": [-1, 1, -3, 3], "c": [0, 0, 1, 1]}, "davies_bouldin", {}, inf),
}


@pytest.mark.parametrize("case", NUMBERS.values(), ids=NUMBERS)
def test_one_number(host, case):
    assert_one_number(host, *case)
