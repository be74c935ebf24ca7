"""What a table calls the library's columns, and the notes that explain it."""

from __future__ import annotations

from frame_metrics._display.reading.kinds import every_kind

# The heading of each count.
COUNTS = {name: name.removeprefix("n_") for kind in every_kind() for name in kind.counts}
# The counts of the rows that a model was scored on.
SIZES = ("n", "support")
# The counts that are left out where they are all zero.
FAULTS = ("n_missing", "n_unscored", "n_noise")
# Any other column's heading is its name, with spaces for underscores.
HEADINGS = {
    **COUNTS,
    "n_reference": "reference n",
    "p_value": "p-value",
    "p_adjusted": "adjusted p-value",
    "q_value": "q-value",
    "missing_share": "missing",
    "reference_missing_share": "missing in reference",
    "score_low": "lowest score",
    "score_high": "highest score",
}

# What the columns of a kind of table mean, where their headings do not say.
EXPLANATIONS = {
    "check": "Worse by is above 0 where the model is worse than the reference.",
    "explain_change": "Mix comes from a segment's new share, and within from its new score. "
    "Together they are the change of the total.",
}
RELATIVE = "A percentage there is a share of the reference."
BEST = "Bold marks the best model, however small its lead."
BETTER_OF_TWO = "Bold marks the better of the model and the baseline, however small its lead."
INTERVALS = "Confidence intervals are in brackets."
NO_ROWS = "There are no rows."
TOTALS = "A total scores its rows together, so it is not the mean of the groups."
DIFFERENT_ROWS = "The models were scored on different numbers of rows."
IN_ORDER = "Counts that differ are given model by model."
