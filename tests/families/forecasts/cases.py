"""The cases of this family in the common tests."""

from sklearn import metrics as sk

import frame_metrics as fm
from tests.catalog.family import QUANTILES, Family

SCALED = ("mase", "rmsse", "scaled_pinball")
AROUND_P = fm.quantiles({0.1: "low", 0.5: "p", 0.9: "high"})


def variants(definition):
    if "level" not in definition.options:
        yield QUANTILES, {}


FAMILY = Family(
    columns=("y", "p"),
    remote_columns=("y", AROUND_P),
    resampled_columns=("y", AROUND_P),
    columns_by_metric=dict.fromkeys(["coverage", "interval_width", "winkler"], QUANTILES),
    needs={name: {"order_by": "time"} for name in SCALED},
    option_values={"quantile": [0, 0.25, 0.9, 1], "season": [3], "level": [0.5]},
    variants=variants,
    scales=("plain", "offset", "tiny", "fine offset"),
    twins={"pinball": sk.mean_pinball_loss},
)
