import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.families.clusters.cases import FAMILY

RUNS = pl.DataFrame(np.random.default_rng(0).integers(-1, 3, (80, 2)), ["a", "b"])
KEPT = RUNS.filter(pl.col("a") != -1, pl.col("b") != -1)


@pytest.mark.parametrize("name", FAMILY.twins)
def test_noise_in_either_run_is_left_out(name):
    expected = FAMILY.twins[name](KEPT["a"], KEPT["b"])
    table = RUNS.lazy().metrics.evaluate("a", "b", [fm.metric(name, noise=-1)]).collect()
    assert table.row(0) == pytest.approx((KEPT.height, 0, expected))
    assert RUNS.select(getattr(fm, name)("a", "b", noise=-1)).item() == pytest.approx(expected)


def test_noise_is_left_out_of_resamples():
    same = RUNS.with_columns(b=pl.when(pl.col("b") == -1).then(-1).otherwise("a"))
    assert same.metrics.rand("a", "b", noise=-1, ci=0.9)["rand_low"].item() > 0.9


def test_classes_of_text_beside_numbered_clusters():
    frame = RUNS.cast({"a": pl.String})
    assert frame.metrics.rand("a", "b", noise=-1) == frame.filter(pl.col("b") >= 0).metrics.rand(
        "a", "b"
    )
    with pytest.raises(fm.MetricsError, match="can never equal"):
        RUNS.metrics.rand("a", "b", noise="-1")
