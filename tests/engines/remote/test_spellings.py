"""Both engines find a second spelling of the positive label, and a number that is misspelt."""

import re

import polars as pl
import pytest

import frame_metrics as fm


@pytest.mark.parametrize(
    ("label", "twin", "other"),
    [("spam", "Spam", "spams"), ("é.(1)", "\N{NO-BREAK SPACE}É. (1)", "éx(1)")],
)
def test_a_second_spelling_is_refused_and_another_label_is_not(put, label, twin, other):
    frame = pl.DataFrame({"y": [label, other, None, twin], "s": [1.0, 0, 0, 1]})
    assert fm.on(put(frame.head(3))).brier("y", "s", pos_label=label) == 0
    with pytest.raises(fm.MetricsError, match=re.escape(f'holds "{twin}"')):
        fm.on(put(frame)).brier("y", "s", pos_label=label)


def test_the_cell_that_makes_numbers_text_is_shown(put):
    frame = put(pl.DataFrame({"y": ["1.5"] * 2000 + [None, "1,234.5"], "p": 1}))
    with pytest.raises(fm.MetricsError, match=r'such as "1,234\.5"'):
        fm.on(frame).mae("y", "p")
