"""`adjust=` corrects the p-values of `drift` for all the rows of its result."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control

import frame_metrics as fm
from tests.support.hosts import HOSTS, call


def rows(seed, shops, shift):
    rng = np.random.default_rng(seed)
    size = 60 * len(shops)
    x, z = rng.normal(shift, size=size), rng.normal(size=size)
    return pl.DataFrame({"shop": [*shops] * 60, "x": x, "z": z})


# Each side has a shop that the other lacks. Those have no test, and must not count as one.
THEN, NOW = rows(0, "abd", 0), rows(1, "bcd", 0.6)


def holm(p_values):
    rising = sorted(p_values)
    raised = [p * (len(rising) - place) for place, p in enumerate(rising)]
    return [min(1, max(raised[: rising.index(p) + 1])) for p in p_values]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(("adjust", "reference"), [("holm", holm), ("bh", false_discovery_control)])
def test_all_the_tests_of_the_result_count(host, adjust, reference):
    plain = call(host, NOW, "drift", ["x", "z"], THEN, within="shop")
    found = call(host, NOW, "drift", ["x", "z"], THEN, within="shop", adjust=adjust)
    assert found.columns.index("p_adjusted") == found.columns.index("p_value") + 1
    assert found.drop("p_adjusted").equals(plain)
    assert found.filter(pl.col("p_adjusted").is_null())["shop"].to_list() == [*"aacc"]
    tested = found.drop_nulls("p_value")
    assert_allclose(tested["p_adjusted"], reference(tested["p_value"].to_list()))


def test_an_unknown_method_is_refused():
    with pytest.raises(fm.MetricsError, match='adjust must be one of None, "holm", "bh"'):
        NOW.metrics.drift("x", THEN, adjust="bonferroni")


def test_the_styled_table_and_the_charts_show_it():
    table = NOW.metrics.drift(["x", "z"], THEN, adjust="holm")
    assert "adjusted p-value" in fm.style(table).as_raw_html()
    assert "Adjusted p-value" in fm.plot(table).to_json()
    drawn = NOW.metrics.plot.drift(["x", "z"], THEN, by="shop", adjust="holm").to_json()
    assert "Adjusted p-value (Holm)" in drawn
    assert "djusted" not in NOW.metrics.plot.drift(["x", "z"], THEN).to_json()
