"""However many groups there are, a report shows the worst, and says what it leaves out."""

import re

import numpy as np
import polars as pl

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
