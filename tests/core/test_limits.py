"""Each limit refuses at once, says the way out, and can be raised."""

import re

import polars as pl
import pytest

import frame_metrics as fm
from tests.support.calls import KEYED, ROWS
from tests.support.processes import run

PAIRS = r"500,001 rows.* 500,000\. Pass sample=.*cosine.*fm.config\(max_pairwise_rows="
CENTRES = r"500,001 clusters.* limit is 25,000,000,000\. If the column holds ids.*max_pairwise_rows"
CELLS = r"cells, above the limit of 200,000,000.*fm.config\(max_cells="
SLICES = r"slices, above the limit of 5,000,000\. Lower depth.*fm.config\(max_slices="
AT_REAL_SIZE = {
    'silhouette(["s", "id"], "y")': PAIRS,
    'dunn(["s", "id"], "y")': PAIRS,
    'silhouette_samples(["s", "id"], "y")': PAIRS,
    'silhouette(["s", "id"], "y", sample=600_000)': PAIRS,
    'silhouette(["s", "id"], "id", distance="cosine")': CENTRES,
    'davies_bouldin(["s", "id"], "id")': CENTRES,
    'calinski_harabasz(["s", "id"], "id")': "answered",
    'confusion_matrix("id", "id")': CELLS,
    'confusion_matrix("id", pl.col("id") // 2, labels=list(range(20_000)))': CELLS,
    'classification_report("id", "id", by="g")': CELLS,
    'class_distribution("id", by="g")': CELLS,
    'threshold_table("y", "s", np.linspace(0, 1, 10_000), by="id")': CELLS,
    'roc_curve("y", "s", np.linspace(0, 1, 10_000), by="id")': CELLS,
    'calibration_curve("y", "s", bins=10**10)': CELLS,
    'calibration_curve("y", "s", bins=10_000, by="id")': "answered",
    'worst_slices("y", "s", [f"x{i}" for i in range(30)], "mae", depth=6)': SLICES,
    'silhouette(["s", "id"], "y", sample=2_000)': "answered",
    'silhouette(["s", "id"], "y", distance="sqeuclidean")': "answered",
    'f1("id", "id", average="macro")': "answered",
    'kappa("id", "id", penalty="quadratic")': "answered",
    'adjusted_rand("id", "id")': "answered",
    'ece("y", "s", bins=10_000, by="id")': "answered",
}
UNDER_A_CAP = """
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    ids, random = np.arange(500_001), np.random.default_rng(0)
    df = pl.DataFrame({{"id": ids, "y": ids % 2, "g": ids % 5_000, "s": random.random(len(ids))}})
    df = df.with_columns(**{{f"x{{i}}": random.integers(0, 8, len(ids), "i1") for i in range(30)}})
    for call in {calls}:
        for frame in (df, df.lazy()):
            try:
                result = eval("frame.metrics." + call)
                result.collect() if isinstance(result, pl.LazyFrame) else result
                print("answered")
            except (fm.MetricsError, MemoryError) as error:
                print(str(error).splitlines()[0])
"""


@pytest.fixture(scope="module")
def outcomes():
    # Each thread reserves memory, so the cap holds only for a known number of them.
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    lines = run(UNDER_A_CAP.format(calls=list(AT_REAL_SIZE)), **threads)
    return dict(zip(AT_REAL_SIZE, zip(lines[::2], lines[1::2], strict=True), strict=True))


@pytest.mark.parametrize("call", AT_REAL_SIZE)
@pytest.mark.process
def test_at_real_size_under_a_cap_on_memory_and_time(outcomes, call):
    for outcome in outcomes[call]:
        assert re.search(AT_REAL_SIZE[call], outcome), outcome


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("max_pairwise_rows", "cluster_scores"),
        ("max_cells", "confusion_matrix"),
        ("max_cells", "roc_curve"),
        ("max_slices", "worst_slices"),
    ],
)
def test_a_limit_can_be_raised_and_a_lazy_result_reads_it_at_collect(setting, name):
    frame = pl.DataFrame(ROWS)
    expected, lazy = KEYED[name](frame.metrics), KEYED[name](frame.lazy().metrics)
    with fm.config(**{setting: 2}):
        for call in (lambda: KEYED[name](frame.metrics), lazy.collect):
            with pytest.raises(fm.MetricsError, match=setting):
                call()
            with fm.config(**{setting: 10**12}):
                assert call().shape == expected.shape
    assert KEYED[name](frame.metrics).equals(expected)


def test_a_limit_is_inclusive():
    frame = pl.DataFrame({"y": [0, 1], "p": [1, 1]})
    with fm.config(max_cells=12, max_pairwise_rows=2):
        assert frame.metrics.confusion_matrix("y", "p").shape == (4, 3)
        assert frame.metrics.inertia(["y"], "p") == 0.5
        assert frame.metrics.silhouette_samples(["y"], "p").height == 2


@pytest.mark.parametrize("value", [0, -1, 2.5, "9", True])
def test_a_bad_setting_changes_none(value):
    with pytest.raises(fm.MetricsError, match="max_slices must be a whole number"):
        fm.config(max_cells=1, max_slices=value)
    assert pl.DataFrame(ROWS).metrics.confusion_matrix("y", "p").height == 4
