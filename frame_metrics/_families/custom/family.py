"""The family of the metrics that users write."""

from __future__ import annotations

from frame_metrics._declaration.family import PREDICTED_VALUES, TRUE_VALUES, Family

FAMILY = Family("custom", (TRUE_VALUES, PREDICTED_VALUES))
