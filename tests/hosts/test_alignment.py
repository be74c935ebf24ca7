"""pandas objects are matched by index, unless position is as likely to be what is meant."""

import numpy as np
import pandas as pd
import pytest

import frame_metrics as fm

ORDER = [2, 0, 3, 1]
SHUFFLED = pd.Series([30.0, 10, 40, 20], ORDER, name="y")
FRESH = pd.Series(SHUFFLED.to_numpy())
FRAME = pd.DataFrame({"y": SHUFFLED, "p": [31, 12, 43, 24]})
DOUBT = r"default index 0, 1, 2.* 2, 0, 3.*\.to_numpy\(\).*\.loc\[index\]"
GIVING = {
    "truth": lambda values: FRAME.metrics.mae(values, "p"),
    "prediction": lambda values: FRAME.metrics.mae("p", values),
    "weight": lambda values: FRAME.metrics.mae("y", "p", weight=values),
    "key": lambda values: FRAME.metrics.mae("y", "p", by=values)["mae"].to_list(),
    "unit": lambda values: FRAME.metrics.mae("y", "p", per=values),
    "function": lambda values: fm.mae(FRAME["p"], values),
    "weight of a function": lambda values: fm.mae(FRAME["y"], FRAME["p"], weight=values),
}


@pytest.mark.parametrize("give", GIVING.values(), ids=GIVING)
def test_a_fresh_series_beside_shuffled_rows_is_refused_with_both_ways_out(give):
    with pytest.raises(fm.MetricsError, match=DOUBT):
        give(FRESH)
    assert give(FRESH.loc[FRAME.index]) == give(np.array([40.0, 30, 20, 10]))
    assert give(FRESH.to_numpy()) == give(SHUFFLED)


def test_so_is_a_shuffled_series_beside_fresh_predictions():
    with pytest.raises(fm.MetricsError, match=DOUBT):
        fm.mae(FRESH, SHUFFLED)
    with pytest.raises(fm.MetricsError, match=DOUBT):
        FRESH.to_frame("p").metrics.mae(SHUFFLED, "p")


def test_so_are_fresh_class_scores_and_folds_that_each_count_from_0():
    scores = fm.class_scores(pd.DataFrame(np.eye(4)), labels=[30, 10, 40, 20])
    with pytest.raises(fm.MetricsError, match=DOUBT):
        FRAME.metrics.accuracy("y", scores)
    with pytest.raises(fm.MetricsError, match="default index"):
        fm.mae(SHUFFLED.set_axis([0, 1, 0, 1]), FRESH)


@pytest.mark.parametrize("give", GIVING.values(), ids=GIVING)
def test_an_index_that_leaves_no_doubt_is_followed(give):
    in_order = SHUFFLED.sort_index()
    longer = pd.Series([*in_order, 99], name="y")
    for values in (SHUFFLED.iloc[::-1], in_order.rename_axis("id"), longer):
        assert give(values) == give(SHUFFLED)


def test_a_frame_with_the_truth_and_a_default_index_takes_its_rows_in_any_order():
    assert FRAME.sort_index().metrics.mae("y", SHUFFLED) == 0


def test_a_key_of_the_same_length_may_not_lack_rows_beside_a_default_index():
    labels = [2, 7, 0, 9]
    for frame, key in [
        (FRAME.set_axis(labels), FRESH),
        (FRAME.reset_index(drop=True), FRESH.set_axis(labels)),
    ]:
        with pytest.raises(fm.MetricsError, match=r"lacks rows of the frame.*to_numpy"):
            frame.metrics.mae("y", "p", by=key)
