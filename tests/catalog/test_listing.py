"""The listing shows what each metric declares."""

from math import inf

import frame_metrics as fm
from tests.catalog.cases import METRICS


def test_the_listing_has_every_metric():
    listed = fm.list_metrics()
    assert listed["name"].to_list() == [definition.name for definition in METRICS]
    recall = ("recall", "labels", "maximize", [0, 1], ["sensitivity", "tpr"])
    assert listed.filter(name="recall").row(0)[:5] == recall
    assert listed.filter(name="observed_expected")["direction"].item() == "one"
    assert listed.filter(name="me")["range"].to_list() == [[-inf, inf]]
