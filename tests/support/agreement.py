"""What it takes for a result to agree with its reference."""

import math
from decimal import Decimal
from numbers import Real


def agrees(found, expected, floor=1e-12):
    """To nine digits, or to within `floor` where terms cancel. No answer must be null, not NaN."""
    if not isinstance(expected, Real | Decimal):
        return found == expected
    if math.isnan(expected) or found is None:
        return math.isnan(expected) and found is None
    return math.isclose(found, expected, rel_tol=1e-9, abs_tol=floor)


def assert_values(found, expected, name="", floor=1e-12):
    found, expected = list(found), list(expected)
    assert len(found) == len(expected), name
    pairs = enumerate(zip(found, expected, strict=True))
    wrong = [(row, *pair) for row, pair in pairs if not agrees(*pair, floor)]
    assert not wrong, f"{name} (row, found, expected): {wrong[:5]}"


def assert_columns(table, **expected):
    for name, values in expected.items():
        assert_values(table[name], values, name)
