"""`at=`: a target, such as 1% of false positives, by which each group chooses its threshold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from frame_metrics._core.errors import MetricsError, quote, require_choice, require_number
from frame_metrics._core.terms import Term

RATES = ("fpr", "selection_rate", "precision", "specificity", "recall")
OTHER_NAMES = {"ppv": "precision", "tnr": "specificity", "tpr": "recall", "sensitivity": "recall"}
# Sums of weights are rounded, so a rate that misses its target by this share counts as meeting it.
SLACK = 1e-12


@dataclass(frozen=True)
class Target:
    """A pickled `fm.metric` with `at=` names this class by its module, so it must stay here."""

    rate: str
    value: float

    @classmethod
    def read(cls, name: str, given: object) -> Target | None:
        if given is None or isinstance(given, Target):
            return given
        if not isinstance(given, Mapping) or len(given) != 1:
            raise MetricsError(
                f'{name} takes one rate and its target, such as {{"fpr": 0.01}}, not {given!r}. '
                "For several limits, use best_threshold."
            )
        ((named, value),) = given.items()
        rate = OTHER_NAMES.get(named, str(named))
        require_choice(f"the rate in {name}=", rate, RATES)
        require_number(f"{name}[{quote(rate)}]", value, 0, 1)
        return cls(rate, float(value))

    def __repr__(self) -> str:
        return repr({self.rate: self.value})

    @property
    def takes_highest(self) -> bool:
        """Whether the highest of the thresholds that meet it is chosen, or else the lowest."""
        return self.rate == "recall"

    def is_met(self, tp: Term, fp: Term, positives: Term, negatives: Term) -> Term:
        """A rate that has no answer meets no target."""
        part, whole = {
            "fpr": (fp, negatives),
            "selection_rate": (tp + fp, positives + negatives),
            "precision": (tp, tp + fp),
            "specificity": (negatives - fp, negatives),
            "recall": (tp, positives),
        }[self.rate]
        if self.rate in ("fpr", "selection_rate"):
            return (whole > 0) & (part <= whole * (self.value * (1 + SLACK)))
        return (whole > 0) & (part >= whole * (self.value * (1 - SLACK)))
