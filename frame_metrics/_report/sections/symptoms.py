"""A row of `diagnose` in words: what is wrong, where, by how much, and what to try."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, cast

from frame_metrics._analysis.diagnosis.kind import ALL_ROWS
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import quote
from frame_metrics._declaration.aims import at_the_mean, at_the_median
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._families.forecasts.forecast import at_the_quantiles
from frame_metrics._families.labels.policies import at_the_likeliest_label
from frame_metrics._families.scores.aims import at_the_order, at_the_probabilities
from frame_metrics._report import importance
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import FindingKind
from frame_metrics._report.subject import as_metric

# Predictions with a slope between these are useless. Below, they are reversed, and above, too bold.
FLAT_SLOPES = -0.25, 0.1

# What a gain is a share of, where the metric's name does not say it.
LOSSES_OF_GAINS = {
    "rmse": "squared error",
    "mse": "squared error",
    "accuracy": "errors",
    "brier": "Brier score",
    "log_loss": "log loss",
    "pinball": "pinball loss",
    "roc_auc": "Brier score, once calibrated,",
}
# What a loss asks a prediction to be.
AIMS: dict[object, str] = {
    at_the_mean: "mean",
    at_the_median: "median",
    at_the_quantiles: "quantiles",
    at_the_probabilities: "probabilities",
    at_the_order: "order",
    at_the_likeliest_label: "labels",
}


class _Words(NamedTuple):
    wrong: str
    numbers: str
    # What to try, as the start of a sentence.
    remedy: str


@dataclass(frozen=True)
class Symptom:
    model: str
    kind: FindingKind
    # None for all rows.
    where: str | None
    other: str | None
    observed: float
    expected: float
    gain: float
    # The row's cells, as its exhibit has them.
    cells: Mapping[str, str]
    loss: MetricFacts
    aim: str

    def matters(self, *, has_amounts: bool) -> bool:
        """A ratio of means counts only if the truth `has_amounts`, which are never negative."""
        is_slope = self.kind == "slope"
        least = importance.LEAST_FACTOR_OF_SLOPE if is_slope else importance.LEAST_FACTOR
        return self.kind != "noise" and (
            self.is_costly or self.factor(has_amounts=has_amounts) >= least
        )

    @property
    def is_costly(self) -> bool:
        return self.gain >= importance.LEAST_GAIN

    def factor(self, *, has_amounts: bool) -> float:
        """How far off it is in its own rows."""
        pair = self.observed, self.expected
        if self.kind == "slope":
            return importance.factor(*pair)
        if self.kind == "beaten":
            pairs = [tuple(importance.shortfall(self.loss, score) for score in pair)]
        elif self.aim == "mean":
            pairs = [pair] if has_amounts else []
        else:
            # A share near 1 is as much a rare event as one near 0.
            pairs = [pair, (1 - self.observed, 1 - self.expected)]
        return max((importance.factor(*sizes) for sizes in pairs), default=1)

    @property
    def conditions(self) -> set[str]:
        return set(self.where.split(" and ")) if self.where else set()

    @property
    def complaint(self) -> str:
        """What is wrong and where, without the model or any score."""
        place = f" where {self.where} ({self.cells['n']} rows)" if self.where else ""
        if self.kind == "bias" and self.aim in ("mean", "median") and not place:
            place = " overall"
        return self._words.wrong + place

    def as_fault(self) -> str:
        return f"{self._statement} {self._words.remedy} could {self._gain}."

    def as_note(self) -> str:
        if self.kind == "noise":
            return f"{self._statement} That may be noise, which only a new feature can reduce."
        return f"{self._statement} That is too little to matter: mending it would {self._gain}."

    def like(self, leader: str) -> str:
        """For a fault that the leader has too, and whose remedy was given there."""
        return f"Like {leader}, {self._statement}"

    @property
    def _statement(self) -> str:
        return f"{self.model} {self.complaint}: {self._words.numbers}."

    @property
    def _gain(self) -> str:
        loss = LOSSES_OF_GAINS.get(self.loss.name, self.loss.name)
        return f"cut its {loss} by {self.cells['gain']}"

    @property
    def _words(self) -> _Words:
        observed, expected = self.cells["observed"], self.cells["expected"]
        match self.kind:
            case "beaten":
                numbers = f"its {self.loss.name} is {observed} against {expected}"
                return _Words(
                    f"loses to {self.other}", numbers, f"Using {self.other} for these rows"
                )
            case "noise":
                others = "in other rows with like predictions"
                numbers = f"its {self.loss.name} is {observed}, against {expected} {others}"
                return _Words("has larger errors", numbers, "")
            case "slope":
                return self._of_slope(observed)
        return self._of_bias(observed, expected)

    def _of_slope(self, slope: str) -> _Words:
        is_risk = self.aim == "probabilities"
        name = "its calibration slope" if is_risk else "the slope of the truth on its predictions"
        # The class is only the clearest example: the gain is that of mending all.
        of_class = f" for {quote(self.other)}" if self.other else ""
        numbers = f"{name}{of_class} is {slope}, and should be 1"
        if self.observed < FLAT_SLOPES[0]:
            return _Words("predicts against the truth", numbers, "Mending a flipped sign or label")
        if self.observed < FLAT_SLOPES[1]:
            wrong = "is far too confident" if is_risk else "hardly follows the truth"
            return _Words(wrong, numbers, "Recalibrating it, or mending a broken input,")
        is_bold = self.observed < 1
        if is_risk:
            wrong = f"is too {'confident' if is_bold else 'timid'}"
            return _Words(wrong, numbers, "Recalibrating it with a logistic regression")
        if is_bold:
            return _Words("predicts too wide a range", numbers, "Pulling them towards their mean")
        return _Words("predicts too narrow a range", numbers, "Stretching them from their mean")

    def _of_bias(self, observed: str, expected: str) -> _Words:
        # The more truths lie below a quantile, the higher it is.
        is_high = (self.observed > self.expected) == (self.aim in ("median", "quantiles"))
        side, below = ("high", "below") if is_high else ("low", "at or below")
        remedy = "A feature or a correction for these rows" if self.where else "Recalibrating it"
        match self.aim:
            case "mean":
                numbers = f"its mean prediction is {expected}, and the mean truth {observed}"
                return _Words(f"predicts too {side}", numbers, remedy)
            case "median" | "quantiles":
                what = "its prediction" if self.aim == "median" else "that quantile"
                numbers = f"the share of truths {below} {what} is {observed}, not {expected}"
                if self.aim == "median":
                    return _Words(f"predicts too {side}", numbers, remedy)
                return _Words(f"puts its {self.expected:g} quantile too {side}", numbers, remedy)
            case "probabilities":
                what = f"the probability of {quote(self.other)}" if self.other else "the risk"
                numbers = f"it predicts {expected} on average, and the true rate is {observed}"
                return _Words(
                    f"{'overstates' if is_high else 'understates'} {what}", numbers, remedy
                )
            case "order":
                numbers = (
                    f"the share of positives is {observed}, against {expected} in rows with like "
                    "scores"
                )
                return _Words(f"scores too {side}", numbers, remedy)
        said, _, better = map(quote, cast(str, self.other).partition(" -> "))
        numbers = (
            f"of those it calls {said}, a share of {observed} are {better}, and {expected} {said}"
        )
        return _Words(f"mistakes {better} for {said}", numbers, f"Calling them {better}")


def symptoms_in(diagnosis: Answer, loss: MetricSpec, lone_model: str) -> list[Symptom]:
    facts, aim = facts_of(loss), AIMS[as_metric(loss)._definition.aim]
    numbers = zip(*map(diagnosis.numbers, ("observed", "expected", "gain")), strict=True)
    rows = zip(diagnosis.as_styled(), diagnosis.values("other"), numbers, strict=True)
    return [
        Symptom(
            cells.get("model", lone_model),
            cast(FindingKind, cells["kind"]),
            None if cells["slice"] == ALL_ROWS else cells["slice"],
            other,
            observed,
            expected,
            gain,
            cells,
            facts,
            aim,
        )
        for cells, other, (observed, expected, gain) in rows
    ]
