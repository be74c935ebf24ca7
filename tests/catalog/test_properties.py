"""Awkward small frames, against the references' exact arithmetic."""

from math import inf, nan

import polars as pl
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import frame_metrics as fm
from tests.catalog.cases import CASES, FAMILIES, despite_warnings
from tests.catalog.family import CLASS_COLUMNS
from tests.support.agreement import assert_values
from tests.support.hosts import HOSTS, call

pytestmark = [
    despite_warnings,
    # So few random labels may well have none in common.
    pytest.mark.filterwarnings("ignore:.* share no label"),
]
quick = settings(
    max_examples=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
SCALES = {"plain": (0, 1), "offset": (1e9, 1), "tiny": (0, 1e-9), "fine offset": (1e9, 0.001)}
STEPS = [0.0, -0.0, 0.1, 0.3, 1.0, -1.0, 2.0, -2.5, 7.0]
PROBABILITIES = [0.0, -0.0, 1e-30, 1e-9, 0.1, 0.25, 0.3, 0.5, 0.7, 1 - 1e-9, 1.0]
ODDS = [(1, 0, 0, 0), (1, 1, 1, 1), (0, 1, 1, 2), (1, 3, 2, 2), (3, 1, 0, 4), (0, 0, 1, 0)]


@st.composite
def frames(draw, offset, unit):
    n = draw(st.integers(3, 14))
    # Uniform choices make far more ties and near misses than lists that shrink well.
    random = draw(st.randoms(use_true_random=True))

    def column(values, dtype=pl.Float64, rare=()):
        values = random.sample(values, random.randint(2, len(values)))
        gaps = [None, nan] if dtype == pl.Float64 else [None]
        drawn = [
            random.choice([*gaps, *rare, *rare] if random.random() < 0.07 else values)
            for _ in range(n)
        ]
        return pl.Series(drawn, dtype=dtype)

    numbers = [offset + unit * step if offset else unit * step for step in STEPS]
    above_0 = [value for value in numbers if value > 0]
    odds = [random.choice(ODDS) for _ in range(n)]
    score = column(PROBABILITIES)
    columns = {
        "g": [random.choice([1, 1, 1, None]) for _ in range(n)],
        "time": random.sample(range(n), n),
        "times": column([0, 1, 2, 3], pl.Int64),
        "y": column(numbers),
        "p": column(numbers, rare=[inf, -inf]),
        "y_above_0": column(above_0),
        "p_above_0": column(above_0, rare=[inf]),
        "is_true": column([0, 1], pl.Int64),
        "is_flagged": column([0, 1], pl.Int64),
        "score": score,
        "complement": 1 - score,
        "logit": column([*numbers, inf, -inf]),
        "cut": column(numbers, rare=[inf, -inf]),
        # A positive label that never occurs would be an error.
        "kind": column([*"abcd"], pl.String).scatter(0, "b"),
        "guess": column([*"abcde"], pl.String),
        **{c: [row[i] / sum(row) for row in odds] for i, c in enumerate(CLASS_COLUMNS.values())},
        "cluster": column([-1, 0, 1, 2], pl.Int64),
        "x1": column(numbers),
        "x2": column([value for value in numbers if value]),
        **{
            name: column(numbers, rare=[inf, -inf]) for name in ("lowest", "low", "high", "highest")
        },
        "relevance": column([0, 1, 2, 3], pl.Int64),
    }
    return pl.DataFrame(columns, schema_overrides={"g": pl.Int64})


def floor(case, unit):
    """Where terms cancel, the result is as exact as they are. Nothing else has a floor."""
    if case.name in ("me", "mean_truth", "mean_pred", "mean_score"):
        return 1e-14 * unit
    unbounded = ("mutual_info", "calibration_slope", "calibration_intercept")
    is_a_difference = case.definition.range[1] == 1 or case.name in unbounded
    return 1e-12 if is_a_difference else 0


def check(cases, frame, weight, host, unit):
    # Scaled errors refuse groups that are interleaved in time.
    time = pl.col("time")
    frame = frame.with_columns(
        time.sort() if host == "windows" else time + 100 * pl.col("g").fill_null(0)
    )
    keys = frame["g"].unique().sort(nulls_last=True)
    groups = [frame.filter(pl.col("g").eq_missing(key)) for key in keys]
    if host in ("expression", "windows"):
        scores = [
            getattr(fm, case.name)(*case.arguments, weight=weight, **case.options).alias(str(case))
            for case in cases
        ]
        if host == "windows":
            table = frame.with_row_index().rolling("index", period="4i").agg(scores)
            groups = [frame[max(last - 3, 0) : last + 1] for last in range(frame.height)]
        else:
            table = frame.group_by("g").agg(scores).sort("g", nulls_last=True)
    else:
        metrics = [fm.metric(case.name, name=str(case), **case.options) for case in cases]
        method = "cluster_scores" if cases[0].family == "geometry" else "evaluate"
        shared = {"by": "g", "weight": weight, **cases[0].per("g")}
        table = call(host, frame, method, *cases[0].pair, metrics=metrics, **shared)
    for case in cases:
        expected = [case.expected(rows, weight) for rows in groups]
        rows = frame.select("g", "times", *case.columns).rows()
        assert_values(
            table[str(case)], expected, f"{case} on {host}, {weight}, {rows}", floor(case, unit)
        )


def is_ill_conditioned(case, offset):
    """A cosine of angles below 1e-7, or a D² whose mean truth may be within a rounding of 0."""
    if case.options.get("distance") == "cosine":
        return offset > 0
    return case.name == "d2_tweedie" and case.options.get("power", 0) < 0 and not offset


def batches(family, offset):
    """The family's cases, gathered by the columns that they read."""
    gathered = {}
    for case in CASES:
        if case.family == family and not is_ill_conditioned(case, offset):
            gathered.setdefault(str(case.columns), []).append(case)
    return gathered.values()


def about(family):
    return pytest.mark.metrics(*(case.name for case in CASES if case.family == family))


@pytest.mark.parametrize(
    ("family", "scale"),
    [
        pytest.param(name, scale, marks=about(name))
        for name, family in FAMILIES.items()
        for scale in family.scales
    ],
)
@quick
@given(data=st.data())
def test_awkward_frames(family, scale, data):
    offset, unit = SCALES[scale]
    frame, random = data.draw(frames(offset, unit)), data.draw(st.randoms(use_true_random=True))
    for cases in batches(family, offset):
        check(
            cases,
            frame,
            cases[0].weight(random.choice([None, "times"])),
            random.choice([*HOSTS, "expression", "windows"]),
            unit,
        )
