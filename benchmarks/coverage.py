"""How often 95% intervals hold the true value, and how often `compare` raises a false alarm.

Each simulated data set is one group. A true value is the score of one very large data set.
"""

import argparse
import warnings
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.stats import norm

import frame_metrics as fm
from benchmarks.harness import print_table

POPULATION = 4_000_000
DAY_ROWS = 20


@dataclass(frozen=True)
class Design:
    """Two equally good models of each kind, which see one normal signal through noise."""

    rows: int
    # Whether the rows share a day's luck, model by model.
    in_days: bool = False
    positive_share: float = 0.31
    # The size of the models' noise, and the guess from which they flag a row.
    noise: float = 1.0
    alarm: float = 0.5
    # The standard deviation of the weights' logarithms.
    weight_spread: float = 0.0
    # One negative in so many is kept, and weighs as much as all of them.
    thinning: int = 1
    # The standard deviation of the logarithm of a factor on each row's errors of amounts.
    tail: float = 0.0

    @property
    def ci(self):
        return fm.Bootstrap(cluster="day") if self.in_days else 0.95

    @property
    def weighting(self):
        return {"weight": "w"} if self.weight_spread or self.thinning > 1 else {}

    def population(self, rows=POPULATION):
        return self._draw(rows, seed=0)

    def data_sets(self, count):
        drawn = self._draw(count * self.rows, seed=1)
        return drawn.with_columns(set=pl.int_range(pl.len()) // self.rows)

    def _draw(self, rows, seed):
        rng = np.random.default_rng(seed)

        def normal():
            of_row = rng.normal(size=rows)
            of_day = np.repeat(rng.normal(size=-(-rows // DAY_ROWS)), DAY_ROWS)[:rows]
            return 0.8 * of_row + 0.6 * of_day if self.in_days else of_row

        signal, shared = self._thinned(normal()), normal()
        cut = norm.isf(self.positive_share)
        late = signal > cut
        columns = {
            "late": late,
            "kind": np.digitize(signal, [-0.5, cut]),
            "day": np.arange(rows) // DAY_ROWS,
            "w": rng.lognormal(0, self.weight_spread, rows) * np.where(late, 1, self.thinning),
        }
        size = np.random.default_rng([seed, 1]).lognormal(0, self.tail, rows)
        columns["y"] = 10 + signal + size * signal
        for model in "ab":
            guess = signal + self.noise * (0.6 * shared + 0.8 * normal())
            columns[f"amount_{model}"] = 10 + signal + size * (guess - signal)
            columns[f"score_{model}"] = 1 / (1 + np.exp(2 * (self.alarm - guess) / self.noise))
            columns[f"kind_{model}"] = np.digitize(guess, [-0.5, self.alarm])
        return pl.DataFrame(columns)

    def _thinned(self, signal):
        """The signal at the same quantiles of what is left when the negatives are thinned."""
        if self.thinning == 1:
            return signal
        negatives = 1 - self.positive_share
        kept_negatives = negatives / self.thinning
        kept_below = norm.cdf(signal) * (kept_negatives + self.positive_share)
        all_below = np.where(
            kept_below < kept_negatives,
            kept_below * self.thinning,
            kept_below - kept_negatives + negatives,
        )
        return norm.ppf(all_below)


DESIGNS = {
    "30 rows": Design(30),
    "50 rows": Design(50),
    "200 rows": Design(200),
    "1,000 rows": Design(1_000),
    "10 days": Design(10 * DAY_ROWS, in_days=True),
    "50 days": Design(50 * DAY_ROWS, in_days=True),
    "rare class": Design(300, positive_share=0.04, alarm=2.5),
    "uneven weights": Design(200, weight_spread=1.5),
    "thinned negatives": Design(200, positive_share=0.02, noise=0.5, alarm=2.3, thinning=50),
}
LONG_TAILS = {f"{rows:,} rows": Design(rows, tail=0.75) for rows in (200, 1_000, 10_000)}


@dataclass(frozen=True)
class Coverage:
    # The share of data sets that get an interval, and of those intervals that hold the true value.
    given: float
    held: float | None

    def __str__(self):
        if self.held is None:
            return "none"
        return percent(self.held) + ("" if self.given == 1 else f" of {percent(self.given)}")


@dataclass(frozen=True)
class Case:
    metric: str
    truth: str
    pred: str
    options: tuple = ()

    def __str__(self):
        return self.metric + "".join(f", {name}={value}" for name, value in self.options)

    def true_value(self, design, population):
        score = getattr(population.metrics, self.metric)
        return score(self.truth, f"{self.pred}_a", **design.weighting, **dict(self.options))

    def coverage(self, design, sets, true_value, ci=None):
        score = getattr(sets.metrics, self.metric)
        found = score(
            self.truth, f"{self.pred}_a", **self._arguments(design, ci), **dict(self.options)
        )
        ends = f"{self.metric}_low", f"{self.metric}_high"
        holds = found.select(pl.lit(true_value).is_between(*ends)).to_series()
        return Coverage(holds.is_not_null().mean(), holds.mean())

    def false_alarms(self, design, sets, ci=None):
        """Among the data sets that get a p-value."""
        models = [f"{self.pred}_a", f"{self.pred}_b"]
        metric = fm.metric(self.metric, **dict(self.options))
        found = sets.metrics.compare(self.truth, models, metric, **self._arguments(design, ci))
        return (found["p_value"] < 0.05).mean()

    def _arguments(self, design, ci):
        return {"by": "set", "ci": ci or design.ci, **design.weighting}


AT_HALF = (("threshold", 0.5),)
CASES = [
    *(Case(name, "y", "amount") for name in ("me", "mae", "rmse", "median_ae", "r2")),
    Case("accuracy", "kind", "kind"),
    *(Case(name, "late", "score", AT_HALF) for name in ("precision", "recall", "f1")),
    Case("mcc", "kind", "kind"),
    Case("f1", "kind", "kind", (("average", "macro"),)),
    *(Case(name, "late", "score") for name in ("roc_auc", "average_precision", "ks")),
    *(Case(name, "late", "score") for name in ("log_loss", "brier", "ece")),
    *(Case(name, "kind", "kind") for name in ("adjusted_rand", "v_measure")),
]
# Several of these fit or choose something in each resample, so they get a smaller simulation.
REVIEW_CASES = [
    Case("recall", "late", "score", (("at", {"fpr": 0.1}),)),
    Case("precision", "late", "score", (("at", {"selection_rate": 0.2}),)),
    Case("roc_auc", "late", "score", (("max_fpr", 0.2),)),
    Case("net_benefit", "late", "score", (("threshold", 0.3),)),
    Case("hamming_loss", "kind", "kind"),
    Case("ece", "late", "score", (("strategy", "quantile"),)),
    *(
        Case(name, "late", "score")
        for name in ("observed_expected", "calibration_slope", "calibration_intercept")
    ),
    *(Case(name, "late", "score") for name in ("d2_log_loss", "d2_brier", "hinge_loss")),
]
REVIEW_DESIGNS = ("50 rows", "200 rows", "1,000 rows", "rare class")
REVIEW_SETS = 400
# Nearly every group of these designs is resampled anyway, and fewer resamples are quicker.
REVIEW_CIS = dict.fromkeys(("50 rows", "rare class"), fm.Bootstrap(resamples=300))


def percent(share):
    return "none" if share is None else f"{100 * share:.1f}"


def measure(design, count, ci=None, cases=CASES):
    """For each case, its coverage and its share of false alarms."""
    population, sets = design.population(), design.data_sets(count)
    return [
        (
            case.coverage(design, sets, case.true_value(design, population), ci),
            case.false_alarms(design, sets, ci),
        )
        for case in cases
    ]


def print_both(designs, cases, count, cis):
    """A smaller simulation, with the coverage and the false alarms in one table."""
    columns = [measure(design, count, cis.get(name), cases) for name, design in designs.items()]
    rows = (
        [case, *(f"{held}, {percent(rate)}" for held, rate in cells)]
        for case, *cells in zip(cases, *columns, strict=True)
    )
    print_table(["metric", *designs], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=2_000)
    parser.add_argument("--review", action="store_true", help="the metrics of a model review")
    parser.add_argument("--tails", action="store_true", help="errors with long tails")
    options = parser.parse_args()
    count = options.sets
    # The table itself shows where no interval is given.
    warnings.simplefilter("ignore", fm.MetricsWarning)
    if options.review:
        print_both(
            {name: DESIGNS[name] for name in REVIEW_DESIGNS}, REVIEW_CASES, REVIEW_SETS, REVIEW_CIS
        )
        return
    if options.tails:
        print_both(
            LONG_TAILS,
            [Case(name, "y", "amount") for name in ("me", "mae", "rmse", "r2")],
            1_000,
            {},
        )
        return

    columns = [measure(design, count) for design in DESIGNS.values()]
    rows = list(zip(CASES, *columns, strict=True))
    header = ["metric", *DESIGNS]
    print("Coverage")
    print_table(header, ([case, *(held for held, _ in cells)] for case, *cells in rows))
    print("False alarms")
    print_table(header, ([case, *(percent(rate) for _, rate in cells)] for case, *cells in rows))

    misused = measure(DESIGNS["50 days"], count, ci=0.95)
    held, alarms = [coverage.held for coverage, _ in misused], [rate for _, rate in misused]
    print(
        f"50 days without cluster=: coverage {percent(min(held))} to {percent(max(held))}, "
        f"false alarms {percent(min(alarms))} to {percent(max(alarms))}"
    )


if __name__ == "__main__":
    main()
