"""Other shapes of data and of call, in 1,000 groups, beside polarbearings."""

from functools import partial

import polarbearings as pb
import polars as pl

import frame_metrics as fm
from benchmarks import data, peers
from benchmarks.harness import Job, on_both_engines

SHAPES = (
    "text keys",
    "long text keys",
    "two keys",
    "one giant group",
    "weights",
    "1% missing",
    "heavy ties",
)
MODELS = ("", "1", "2", "3", "4")


def _auc(score="s", **options):
    return [pb.roc_auc("t", score, **options).alias("roc_auc")]


TASKS = {
    "six errors": ("y", "p", peers.SIX, peers.polarbearings_six),
    "roc_auc": ("t", "s", ("roc_auc",), _auc),
}


def _job(name, shape, ours, query, columns, keys=("g",)):
    source = partial(data.predictions, 1_000, shape)
    return Job(
        name, source, ours, on_both_engines("polarbearings", query), keys=keys, columns=columns
    )


def shaped(task, shape):
    truth, pred, metrics, theirs = TASKS[task]
    keys = ("g", "h") if shape == "two keys" else ("g",)
    weight = "w" if shape == "weights" else None

    def query(frame):
        # polarbearings gives null for a group with a gap, so its rows are filtered first.
        frame = frame.drop_nulls(pred) if shape == "1% missing" else frame
        return frame.group_by(keys).agg(theirs(weight=weight))

    def ours(df):
        return df.metrics.evaluate(truth, pred, metrics, by=list(keys), weight=weight)

    return _job(f"{task}, {shape}", shape, ours, query, metrics, keys)


def five_models(task):
    truth, pred, metrics, theirs = TASKS[task]
    models = [pred + suffix for suffix in MODELS]

    def query(frame):
        wide = frame.group_by("g").agg(pl.struct(theirs(model)).alias(model) for model in models)
        return wide.unpivot(index="g", variable_name="model").unnest("value")

    def ours(df):
        return df.metrics.evaluate(truth, models, metrics, by="g")

    return _job(f"{task}, five models", "five models", ours, query, metrics, ("g", "model"))


def in_form(form, metrics, truth, pred, theirs, **options):
    """The same metrics through the accessor, on a LazyFrame, or as bare expressions."""

    def ours(df):
        if form == "bare expressions":
            scores = [getattr(fm, metric)(truth, pred, **options) for metric in metrics]
            return df.lazy().group_by("g").agg(scores).collect()
        frame = df.lazy() if form == "LazyFrame" else df
        return frame.metrics.evaluate(truth, pred, metrics, by="g", **options).lazy().collect()

    return _job(
        f"{metrics[0]}, {form}", "plain", ours, lambda lf: lf.group_by("g").agg(theirs), metrics
    )


F1 = ("f1",), "t", "s", pb.f1_score("t", "s").alias("f1"), {"threshold": 0.5}
SINGLES = [
    (("mae",), "y", "p", pb.mae("y", "p").alias("mae"), {}),
    (("median_ae",), "y", "p", pb.median_absolute_error("y", "p").alias("median_ae"), {}),
    F1,
    (("log_loss",), "t", "s", pb.log_loss("t", "s").alias("log_loss"), {}),
]

JOBS = [
    *(shaped(task, shape) for shape in SHAPES for task in TASKS),
    *map(five_models, TASKS),
    *(in_form("alone", *call, **options) for *call, options in SINGLES),
    # The sweep has these forms of the other jobs.
    *(in_form(form, *F1[:-1], **F1[-1]) for form in ("LazyFrame", "bare expressions")),
]
