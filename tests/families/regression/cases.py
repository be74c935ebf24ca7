"""The cases of this family in the common tests."""

import numpy as np
from sklearn import metrics as sk

from tests.catalog.family import POSITIVE, Family


def variants(definition):
    if "power" in definition.options:
        yield from ((POSITIVE, {"power": power}) for power in (1, 1.5, 2, 3))
        yield ("y", "p_above_0"), {"power": -1}


def d2_pinball(y, p, sample_weight=None, **options):
    """Without weights, scikit-learn 1.8 interpolates its baseline, which then is not the best."""
    weights = np.ones(len(y)) if sample_weight is None else sample_weight
    return sk.d2_pinball_score(y, p, sample_weight=weights, **options)


FAMILY = Family(
    columns=("y", "p"),
    remote_columns=("y", "p"),
    resampled_columns=("y", "p"),
    columns_by_metric=dict.fromkeys(
        ["msle", "rmsle", "poisson_deviance", "gamma_deviance"], POSITIVE
    ),
    option_values={"zeros": ["skip"], "quantile": [0, 0.25, 0.9, 1], "delta": [2.5]},
    variants=variants,
    reads_first=lambda case: case.name != "mean_pred",
    scales=("plain", "offset", "tiny", "fine offset"),
    twins={
        "mae": sk.mean_absolute_error,
        "mse": sk.mean_squared_error,
        "rmse": sk.root_mean_squared_error,
        "msle": sk.mean_squared_log_error,
        "rmsle": sk.root_mean_squared_log_error,
        "mape": sk.mean_absolute_percentage_error,
        "median_ae": sk.median_absolute_error,
        "max_error": sk.max_error,
        "r2": sk.r2_score,
        "explained_variance": sk.explained_variance_score,
        "poisson_deviance": sk.mean_poisson_deviance,
        "gamma_deviance": sk.mean_gamma_deviance,
        "tweedie_deviance": sk.mean_tweedie_deviance,
        "d2_absolute_error": sk.d2_absolute_error_score,
        "d2_pinball": d2_pinball,
        "d2_tweedie": sk.d2_tweedie_score,
    },
)
