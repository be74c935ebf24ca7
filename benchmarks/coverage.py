"""How often 95% intervals hold the true value, and how often `compare` raises a false alarm.

Each simulated data set is one group. A true value is the score of one very large data set.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import polars as pl

import frame_metrics as fm
from benchmarks.harness import print_table

POPULATION = 4_000_000
DAY_ROWS = 20


def simulate(rows, seed, *, clustered=False):
    """Two equally good models of each kind. Clustered rows share a day's luck, model by model."""
    rng = np.random.default_rng(seed)

    def noise():
        own = rng.normal(size=rows)
        of_day = np.repeat(rng.normal(size=-(-rows // DAY_ROWS)), DAY_ROWS)[:rows]
        return 0.8 * own + 0.6 * of_day if clustered else own

    signal, shared = noise(), noise()
    late = signal > 0.5
    columns = {"y": 10 + 2 * signal, "late": late, "kind": np.digitize(signal, [-0.5, 0.5])}
    for model in "ab":
        guess = signal + 0.6 * shared + 0.8 * noise()
        columns[f"amount_{model}"] = 10 + guess
        columns[f"score_{model}"] = 1 / (1 + np.exp(1 - 2 * guess))
        columns[f"kind_{model}"] = np.digitize(guess, [-0.5, 0.5])
    return pl.DataFrame(columns).with_columns(
        day=pl.int_range(rows) // DAY_ROWS, w=pl.Series(rng.lognormal(0, 0.5, rows))
    )


@dataclass(frozen=True)
class Case:
    metric: str
    method: str
    truth: str
    pred: str
    options: tuple = ()

    def __str__(self):
        return self.metric + "".join(f", {name}={value}" for name, value in self.options)

    def true_value(self, population):
        score = getattr(population.metrics, self.metric)
        return score(self.truth, f"{self.pred}_a", **dict(self.options))

    def coverage(self, sets, ci, true_value):
        """Among the data sets that get an interval."""
        score = getattr(sets.metrics, self.metric)
        found = score(self.truth, f"{self.pred}_a", by="set", ci=ci, **dict(self.options))
        ends = f"{self.metric}_low", f"{self.metric}_high"
        return found.select(pl.lit(true_value).is_between(*ends).mean()).item()

    def false_alarms(self, sets, ci):
        models = [f"{self.pred}_a", f"{self.pred}_b"]
        found = sets.metrics.compare(
            self.truth, models, self.metric, ci=ci, by="set", **dict(self.options)
        )
        return (found["p_value"] < 0.05).mean()


AT_HALF, WEIGHTED = (("threshold", 0.5),), (("weight", "w"),)
CASES = [
    *(Case(name, "bootstrap", "y", "amount") for name in ("me", "mae", "rmse", "median_ae", "r2")),
    Case("mae", "bootstrap", "y", "amount", WEIGHTED),
    Case("accuracy", "Wilson", "kind", "kind"),
    Case("recall", "Wilson", "late", "score", AT_HALF),
    Case("f1", "bootstrap", "late", "score", AT_HALF),
    Case("mcc", "bootstrap", "kind", "kind"),
    Case("f1", "bootstrap", "kind", "kind", (("average", "macro"),)),
    Case("roc_auc", "DeLong", "late", "score"),
    Case("roc_auc", "bootstrap", "late", "score", WEIGHTED),
    *(Case(name, "bootstrap", "late", "score") for name in ("average_precision", "ks")),
    *(Case(name, "bootstrap", "late", "score") for name in ("log_loss", "brier", "ece")),
    *(Case(name, "bootstrap", "kind", "kind") for name in ("adjusted_rand", "v_measure")),
]
# Rows in a data set, whether they are clustered in days, and the `ci` to ask for.
DESIGNS = {
    "50 rows": (50, False, 0.95),
    "200 rows": (200, False, 0.95),
    "1,000 rows": (1_000, False, 0.95),
    "50 days": (50 * DAY_ROWS, True, fm.Bootstrap(cluster="day")),
    "50 days, no cluster=": (50 * DAY_ROWS, True, 0.95),
}


def data_sets(count, rows, clustered):
    return simulate(count * rows, 1, clustered=clustered).with_columns(
        set=pl.int_range(pl.len()) // rows
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=2_000)
    count = parser.parse_args().sets
    population = simulate(POPULATION, 0)
    designs = [(data_sets(count, rows, days), ci) for rows, days, ci in DESIGNS.values()]

    def row(case):
        true_value = case.true_value(population)
        rates = [(case.coverage(*d, true_value), case.false_alarms(*d)) for d in designs]
        return (
            case,
            case.method,
            *(f"{100 * held:.1f} / {100 * alarms:.1f}" for held, alarms in rates),
        )

    print_table(["metric", "method", *DESIGNS], map(row, CASES))


if __name__ == "__main__":
    main()
