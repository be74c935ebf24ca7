"""A frame and a call for every chart, and ways to read a chart back."""

from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import altair as alt
import numpy as np
import polars as pl

import frame_metrics as fm

HOSTS = {"polars": lambda frame: frame, "pandas": pl.DataFrame.to_pandas, "lazy": pl.DataFrame.lazy}
SCORES, VALUES, FEATURES = ["score", "rival"], ["pred", "other"], ["u", "v"]


def around(column):
    return fm.interval(pl.col(column) - 3, pl.col(column) + 3, level=0.8)


def example(n=120):
    rng = np.random.default_rng(0)
    label, kind, value = rng.random(n) < 0.4, rng.integers(3, size=n), rng.normal(50, 10, n)
    kinds = pl.Series(["ant", "bee", "cat"])
    return pl.DataFrame(
        {
            "segment": pl.Series(["north", "south"]).gather(np.arange(n) % 2),
            "day": pl.Series(rng.integers(19000, 19010, n)).cast(pl.Date),
            "fold": np.arange(n) % 3,
            "label": label,
            "score": 0.7 * rng.random(n) + 0.3 * label,
            "rival": 0.9 * rng.random(n) + 0.1 * label,
            "kind": kinds.gather(kind),
            "guess": kinds.gather((kind + (rng.random(n) < 0.3)) % 3),
            "value": value,
            "pred": value + rng.normal(0, 1, n) + 9 * (kind == 1),
            "other": value + rng.normal(0, 3, n),
            "u": rng.normal(3 * kind, 1),
            "v": rng.normal(0, 1, n),
            "k2": kind // 2,
            "k3": kind,
        }
    ).with_columns(broken=pl.col("other") + 300 * (pl.col("day").dt.day() > 12))


def earlier(frame):
    """In a call, it stands for a reference that has the frame's keys and form."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.filter(pl.col("fold") > 0)
    return frame[frame["fold"] > 0]


def given_to(frame, args):
    return [earlier(frame) if arg is earlier else arg for arg in args]


# The positional and the named arguments of each chart.
CALLS = {
    "roc_curve": (("label", SCORES), {}),
    "pr_curve": (("label", SCORES), {}),
    "det_curve": (("label", SCORES), {}),
    "gain_curve": (("label", SCORES), {}),
    "gains_table": (("label", SCORES), {}),
    "decision_curve": (("label", SCORES), {}),
    "quantile_calibration": (("value", {name: around(name) for name in VALUES}), {}),
    "calibration_curve": (("label", SCORES), {}),
    "threshold_table": (("label", SCORES), {}),
    "confusion_matrix": (("kind", "guess"), {}),
    "class_distribution": (("kind",), {}),
    "predictions": (("value", VALUES), {}),
    "residuals": (("value", VALUES), {}),
    "evaluate": (("value", VALUES, ["mae", "rmse"]), {}),
    "compare": (("value", VALUES, "mae"), {}),
    "leaderboard": (("value", VALUES, "mae"), {}),
    "worst_slices": (("value", VALUES, ["kind"], "mae"), {"min_rows": 10}),
    "diagnose": (("value", VALUES, ["kind"]), {"min_rows": 10}),
    "cv_summary": (("value", VALUES, ["mae"]), {}),
    "disparity": (("value", VALUES, "kind", ["mae", "me"]), {}),
    "drift": ((["u", "kind"], example(60)), {}),
    "changes": (("value", ["pred", "broken"], ["mae", "me"], "day"), {}),
    "check": (("value", VALUES), {"at_most": {"mae": 3, "rmse": 9}}),
    "monitor": (
        ("value", VALUES, ["mae", "me"], fm.window("day", "1d")),
        {"since": "2022-01-16"},
    ),
    "explain_change": (("value", VALUES, "mae", earlier, "kind"), {}),
    "folds": ((3,), {}),
    "clusters": ((FEATURES, "k3", "kind"), {}),
    "silhouette_samples": ((FEATURES, "k3"), {}),
    "cluster_scores": ((FEATURES, ["k2", "k3"]), {"metrics": ["davies_bouldin", "inertia"]}),
}
GROUPED = [name for name in CALLS if name != "folds"]


def chart_of(frame, name, **options):
    args, keywords = CALLS[name]
    return getattr(frame.metrics.plot, name)(*given_to(frame, args), **keywords, **options)


def marks(chart):
    """The chart's data, with the names that its marks share looked up. Metric after metric."""
    spec = chart.to_dict()
    parts = [_marks(part, spec.get("datasets")) for part in spec.get("concat", [spec])]
    return pl.concat(parts, how="diagonal_relaxed")


def _marks(spec, datasets):
    marked, shared = (
        pl.DataFrame(data.get("values") or datasets[data["name"]], infer_schema_length=None)
        for data in (spec["data"], spec["transform"][0]["from"]["data"])
    )
    return marked.join(shared, on="id", maintain_order="left")


_PICTURES = {}


def svg(chart):
    """Rendered once for each specification, however many charts and checks share it."""
    key = alt.data_transformers.active, str(chart.to_dict(False, context={"pre_transform": False}))
    if key not in _PICTURES:
        with TemporaryDirectory() as folder:
            chart.save(path := Path(folder, "chart.svg"))
            _PICTURES[key] = ElementTree.parse(path).getroot()
    return _PICTURES[key]


def texts(chart):
    """What the rendered chart says."""
    return [as_seen("".join(node.itertext())) for node in svg(chart).findall(".//{*}text")]


def as_seen(text):
    return text.replace("\N{WORD JOINER}", "")


def shapes_of(chart, kind):
    """The rendered marks of data of one kind, such as "line", "rule" or "symbol"."""
    groups = svg(chart).findall(".//{*}g[@class]")
    return [
        shape
        for group in groups
        if f"mark-{kind} role-mark" in group.get("class")
        for shape in group
    ]


def axis_labels(chart):
    """Those of each rendered axis."""
    groups = svg(chart).findall(".//{*}g[@class]")
    axes = [group for group in groups if "role-axis-label" in group.get("class")]
    return [[label.text for label in axis if label.text] for axis in axes]


def layers_of(chart):
    """Those of its first metric."""
    spec = chart.to_dict()
    spec = spec.get("concat", [spec])[0]
    return spec.get("spec", spec)["layer"]


def pieces(chart):
    """For each line, the number of points in each of its unbroken pieces."""
    paths = (line.get("d", "") for line in shapes_of(chart, "line"))
    return [[piece.count("L") + 1 for piece in path.split("M")[1:]] for path in paths]


def score_ends(chart):
    """Those of the first metric's axis of scores."""
    fields = (field for layer in layers_of(chart) for field in layer["encoding"].values())
    scores = (
        field for field in fields if isinstance(field, dict) and field.get("field") == "value"
    )
    return next(scores)["scale"]["domain"]


def tooltip_of(chart):
    """The tooltip's entries, by title."""
    encodings = (layer["encoding"] for layer in layers_of(chart))
    return {
        tip["title"]: tip
        for tip in next(encoding["tooltip"] for encoding in encodings if "tooltip" in encoding)
    }


def drawn(chart):
    """How many marks of data are rendered."""
    groups = svg(chart).findall(".//{*}g[@class]")
    return sum(len(group) for group in groups if "role-mark" in group.get("class"))
