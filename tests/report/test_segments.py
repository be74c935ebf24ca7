"""However many groups there are, a report shows the worst, and says what it leaves out."""

import re

import numpy as np
import polars as pl
import pytest

from tests.display.gallery import marks


def by_shop(sizes, errors):
    """The exhibit of shops with these numbers of rows and sizes of errors."""
    shop = np.repeat(np.arange(len(sizes)), sizes)
    truth = np.random.default_rng(0).normal(size=len(shop))
    error = np.array(errors)[shop] * (-1) ** np.arange(len(shop))
    df = pl.DataFrame({"shop": [f"s{one}" for one in shop], "y": truth, "p": truth + error})
    sections = df.metrics.report("y", "p", by="shop", ci=None)._content.sections
    return next(one for section in sections for one in section.exhibits if one.name == "by shop")


def listed(exhibit):
    return set(re.findall(r">(s\d+)<", exhibit.styled().as_raw_html()))


def test_a_small_bad_group_is_drawn_and_every_group_is_listed():
    exhibit = by_shop([*[50] * 29, 4], [*[1.0] * 29, 10.0])
    assert "s29" in marks(exhibit.chart())["key0"]
    assert "Of the 30 groups, 24 are drawn: the worst and the largest." in exhibit.note
    assert len(listed(exhibit)) == 30


def test_groups_of_one_row_crowd_out_neither_the_worst_nor_the_largest():
    sizes, errors = [*[1] * 2000, *[30] * 40, 12, 500], [*range(20, 2020), *[1.0] * 40, 2.5, 0.5]
    exhibit = by_shop(sizes, errors)
    assert {"s1999", "s2040", "s2041"} <= {*marks(exhibit.chart())["key0"]} & listed(exhibit)
    assert "of the 2,043 rows are shown" in exhibit.styled().as_raw_html()


@pytest.mark.usefixtures("without_charts")
@pytest.mark.parametrize("n_bad", [0, 12, 40])
def test_a_group_too_small_for_the_search_is_named_if_it_is_far_out(n_bad):
    rng, row = np.random.default_rng(n_bad), np.arange(4000)
    shop = np.where(row < n_bad, "bad", (row % 150).astype(str))
    prediction = rng.normal(0, 20, 4000)
    truth = prediction + rng.standard_t(4, 4000) + 15 * (row < n_bad)
    report = pl.DataFrame({"shop": shop, "y": truth, "p": prediction}).metrics.report(
        "y", "p", by="shop"
    )
    named = report.tables["findings"].filter(kind="noise")["where"].to_list()
    assert named == (["shop = bad"] if n_bad else [])
