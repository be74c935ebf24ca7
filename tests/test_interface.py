"""The public interface is pinned in interface.txt. A line may gain parts, but never lose any.

After adding a name, an optional argument or a result, run `python -m tests.test_interface`.
"""

import inspect
from pathlib import Path

import numpy as np
import polars as pl

import frame_metrics as fm

PINNED = Path(__file__).with_name("interface.txt")


class Mean:
    def fit(self, features, truth):
        self.mean = truth.mean()

    def predict(self, features):
        return np.full(len(features), self.mean)


def public(namespace):
    return [name for name in dir(namespace) if not name.startswith("_")]


def signatures(prefix, namespace):
    for name in public(namespace):
        member = getattr(namespace, name)
        if not callable(member) or (inspect.isclass(member) and issubclass(member, Exception)):
            bases = [base.__name__ for base in getattr(member, "__bases__", ())]
            yield f"{prefix}.{name} {' '.join(bases)}".rstrip()
            continue
        parameters = inspect.signature(member).parameters.values()
        bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
        yield f"{prefix}.{name}{inspect.Signature(bare)}"


def results():
    rng = np.random.default_rng(0)
    numbers = {name: rng.random(40) for name in ("y", "p", "s", "w")}
    labels = {name: rng.integers(0, 2, 40) for name in ("t", "c")}
    df = pl.DataFrame({"g": ["a", "b"] * 20, **numbers, **labels})
    m, by = df.metrics, {"by": "g"}
    folded = df.select("y", "p").metrics.folds(2, repeats=2)
    curves = ("roc_curve", "pr_curve", "det_curve", "gain_curve", "calibration_curve")
    tables = {
        "list_metrics": fm.list_metrics(),
        "mae": m.mae("y", ["p"], total=True, ci=0.95, **by),
        "tp": m.tp("t", "c", **by),
        "tp, weighted": m.tp("t", "c", weight="w", **by),
        "evaluate, long": m.evaluate("y", ["p"], ["mae"], long=True, total=True, ci=0.95, **by),
        "regression_report": m.regression_report("y", "p"),
        "threshold_table": m.threshold_table("t", ["s"], **by),
        **{curve: getattr(m, curve)("t", ["s"], **by) for curve in curves},
        "confusion_matrix": m.confusion_matrix("t", ["c"], **by),
        "confusion_matrix, wide": m.confusion_matrix("t", ["c"], wide=True, **by),
        "classification_report": m.classification_report("t", ["c"], **by),
        "class_distribution": m.class_distribution("t", **by),
        "best_threshold": m.best_threshold("t", ["s"], maximize="mcc", **by),
        "best_threshold, cost": m.best_threshold("t", "s", cost={"fp": 1, "fn": "w"}),
        "cluster_scores": m.cluster_scores(["y", "p"], ["c"], "t", total=True, **by),
        "silhouette_samples": df.select("y", "c").metrics.silhouette_samples(["y"], "c"),
        "compare": m.compare("y", ["p", "s"], metric="mae", **by),
        "worst_slices": m.worst_slices("y", ["p"], features=["t"], metric="mae", **by),
        "disparity": m.disparity("y", ["p"], across="t", metrics=["mae"], **by),
        "split": df.select("y").metrics.split()[0],
        "folds": folded,
        "cross_validate": folded.metrics.cross_validate({"mean": Mean()}, ["p"], "y"),
        "cv_summary": folded.metrics.cv_summary("y", ["p"], metrics=["mae"]),
    }
    for name, table in tables.items():
        yield f"{name} -> " + ", ".join(
            f"{column}: {dtype}" for column, dtype in table.schema.items()
        )


def interface():
    accessor = pl.DataFrame().metrics
    return [
        *signatures("fm", fm),
        *signatures("df.metrics", accessor),
        *signatures("df.metrics.plot", accessor.plot),
        *signatures("expr.metrics", pl.col("y").metrics),
        *signatures("fm.metric(...)", fm.metric("mae")),
        *signatures("fm.class_scores(...)", fm.class_scores({0: "a", 1: "b"})),
        *signatures("fm.Bootstrap(...)", fm.Bootstrap()),
        *results(),
    ]


def test_nothing_is_removed_changed_or_public_by_accident():
    assert interface() == PINNED.read_text(encoding="utf-8").splitlines()


def test_all_names_the_public_names():
    assert sorted(fm.__all__) == sorted([*public(fm)])


def test_every_public_callable_is_documented():
    accessor = pl.DataFrame().metrics
    spaces = fm, accessor, accessor.plot, pl.col("y").metrics
    assert [n for space in spaces for n in public(space) if not getattr(space, n).__doc__] == []


if __name__ == "__main__":
    PINNED.write_text("\n".join(interface()) + "\n", encoding="utf-8")
