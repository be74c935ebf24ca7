"""The same jobs as each peer writes them, each as one lazy query."""

import polarbearings as pb
import polars_ds as pds

SIX = ("mae", "mse", "rmse", "mape", "smape", "r2")
COUNTS = ("threshold", "tp", "fp", "fn", "tn")


def aggregated(frame, keys, expressions):
    return frame.group_by(keys).agg(expressions) if keys else frame.select(expressions)


def polarbearings_six(pred="p", **options):
    functions = pb.mae, pb.mse, pb.rmse, pb.mape, pb.smape, pb.r2_score
    return [f("y", pred, **options).alias(name) for name, f in zip(SIX, functions, strict=True)]


def polars_ds_six():
    squared = pds.query_l2("y", "p")
    values = pds.query_l1("y", "p"), squared, squared.sqrt()
    values += pds.query_mape("y", "p"), 2 * pds.query_smape("y", "p"), pds.query_r2("y", "p")
    return [value.alias(name) for name, value in zip(SIX, values, strict=True)]


def polarbearings_counts(frame, keys, thresholds=None, score="s", **options):
    by = list(keys) or None
    return pb.confusion_curve(
        frame, "t", score, thresholds=thresholds, by=by, endpoints=False, **options
    )
