"""`fm.scorer`, a metric as scikit-learn's searches and cross-validation take it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from frame_metrics._accessor.array_columns import is_sparse, split_columns
from frame_metrics._accessor.arrays import column_options, score_arrays
from frame_metrics._accessor.base import name_methods_plainly
from frame_metrics._accessor.estimator_answers import SCORING_METHODS, EstimatorAnswer, answer_of
from frame_metrics._accessor.tag_matrices import width_of
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.metric import metric as metric_named
from frame_metrics._core.errors import MetricsError, require_choice, warn
from frame_metrics._core.given_labels import as_label
from frame_metrics._declaration.definition import REQUIRED, ChosenMetric, Definition
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.inputs import FEATURES, PREDICTION, TRUTH


def scorer(
    metric: str | Metric, *, response_method: str | Sequence[str] | None = None, **options: Any
) -> Scorer:
    """A metric for the `scoring=` of scikit-learn. Greater is better.

    A metric that is best when low changes its sign. One that is best at 0 gives −|value|, and a
    ratio that is best at 1 gives −|log(value)|. Where the metric has no answer, the score is the
    worst that it can have. Missing predictions are refused.

    Args:
        metric: a name from `fm.list_metrics()`, `fm.metric(...)` or `fm.custom_metric(...)`.
        response_method: "predict", "predict_proba" or "decision_function", or a list of which the
            first that the estimator has is called. By default it is what the metric needs. A
            custom metric gets "predict", with a warning if the classifier has scores too.
        options: any options of that metric. For a custom one, `pos_label` picks the class whose
            scores it gets.

    Examples:
        >>> from sklearn.dummy import DummyRegressor
        >>> x, y = [[0], [1]], [1, 5]
        >>> fm.scorer("mae")(DummyRegressor().fit(x, y), x, y)
        -2.0
    """
    return Scorer(metric, response_method, options)


scorer.__module__ = "frame_metrics"


class Scorer:
    """What `fm.scorer` returns. Call it with a fitted estimator, the features and the truth."""

    def __init__(
        self, metric: str | Metric, response_method: str | Sequence[str] | None, options: Options
    ) -> None:
        self._given = metric, {"response_method": response_method, **options}
        self._methods = _as_methods(response_method)
        self._weight_request: bool | str | None = None
        base = metric if isinstance(metric, Metric) else metric_named(metric)
        self._definition = definition = base._definition
        options = {**base._options, **options}
        pos_label = options.get("pos_label")
        self._pos_label = None if pos_label is None else as_label("pos_label", pos_label)
        if "pos_label" not in definition.options and set(self._methods) & set(SCORING_METHODS):
            # It only picks the column of scores.
            options.pop("pos_label", None)
        _require_scorable(definition, options)
        self._options = Metric(base.name, definition, options)._options

    def __call__(
        self, estimator: Any, X: Any, y_true: Any = None, sample_weight: Any = None
    ) -> float:
        name, n_classes = self._definition.name, len(getattr(estimator, "classes_", ()))
        wanted = self._wanted(n_classes)
        if wanted.is_guess and n_classes and any(hasattr(estimator, m) for m in SCORING_METHODS):
            warn(
                f'the metric "{name}" gets the labels of predict. Give fm.scorer response_method='
                '"predict_proba" for probabilities, or response_method="predict" to keep labels.'
            )
        of_tags = width_of(y_true) > 1
        answer = answer_of(estimator, X, wanted, self._pos_label, name, of_tags=of_tags)
        return self._score(X, y_true, answer, sample_weight, is_classifier=n_classes > 0)

    def __repr__(self) -> str:
        metric, keywords = self._given
        shown = "".join(
            f", {key}={value!r}" for key, value in keywords.items() if value is not None
        )
        return f"scorer({metric!r}{shown})"

    def __reduce__(self) -> tuple[Any, ...]:
        """As the public call that makes it, which every later release can repeat."""
        metric, keywords = self._given
        return partial(scorer, **keywords), (metric,), {"_weight_request": self._weight_request}

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Under scikit-learn's metadata routing, ask for the weights, or for those of this name."""
        self._weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        """The request for weights, as scikit-learn's metadata routing reads it."""
        from sklearn.utils.metadata_routing import MetadataRequest  # type: ignore[import-untyped]

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weight_request)
        return request

    @property
    def _chosen(self) -> ChosenMetric:
        definition = self._definition
        return ChosenMetric(definition.name, definition, {**definition.defaults, **self._options})

    def _wanted(self, n_classes: int) -> EstimatorOutput:
        wanted = self._definition.kind.estimator_output(self._chosen.options, n_classes)
        return replace(wanted, methods=self._methods, is_guess=False) if self._methods else wanted

    def _score(
        self,
        features: Any,
        truth: Any,
        answer: EstimatorAnswer,
        weight: Any,
        *,
        is_classifier: bool,
    ) -> float:
        """Never NaN, which most searches of scikit-learn would take for the best score."""
        definition = self._definition
        value = partial(self._value, features, truth, weight=weight, pos_label=answer.pos_label)
        score = float(-definition.as_loss(value(answer.pred)))
        # Without a positive, a ratio such as observed_expected is 0 for every model.
        is_ratio_of_nothing = definition.direction == "one" and score == -math.inf
        if not math.isnan(score) and not is_ratio_of_nothing:
            return score
        worst = float(0 - definition.as_loss(np.array(self._chosen.range, np.float64)).max())
        is_the_truths_fault = (
            TRUTH in definition.family.roles
            and (not is_classifier or _has_one_class(truth))
            and (answer.method in SCORING_METHODS or math.isnan(value(truth)))
        )
        if not is_the_truths_fault:
            return worst
        if math.isinf(worst):
            # In every model's mean over the folds, −inf would drown all the others. So the fold
            # counts as one without skill: 0 for the likes of r2, and 1 for a relative error.
            worst = 0.0 if definition.direction == "maximize" else -1.0
        warn(
            f"the truth of these rows leaves {definition.name} no answer, as one class or one "
            f"value does, so every model scores {worst:g} on them. That keeps the models' order, "
            "but shifts their means over the folds. Use stratified or larger folds."
        )
        return worst

    def _value(self, features: Any, truth: Any, pred: Any, weight: Any, pos_label: Any) -> float:
        definition, options = self._definition, dict(self._options)
        if truth is None and TRUTH in definition.family.roles:
            raise MetricsError(f"{definition.name} needs the truth. Pass y to fit.")
        if pos_label is not None and "pos_label" in definition.options:
            options["pos_label"] = pos_label
        given = {FEATURES: features, TRUTH: truth, PREDICTION: pred}
        # scikit-learn ignores the index when it fits, so the score must too.
        return score_arrays(definition, given, options, weight=weight, by_index=False)

    # scikit-learn reads these private names from any scorer, and has no public form of them.

    def _accept_sample_weight(self) -> bool:
        return True

    _sign = 1
    # Before scikit-learn 1.9.
    _get_metadata_request = get_metadata_routing

    @property
    def _kwargs(self) -> dict[str, Hashable]:
        return {} if self._pos_label is None else {"pos_label": self._pos_label}

    def _score_func(
        self, y_true: Any, y_pred: Any, sample_weight: Any = None, pos_label: Hashable = None
    ) -> float:
        """The score of the labels at one threshold, for TunedThresholdClassifierCV."""
        if "predict" not in self._wanted(n_classes=2).methods:
            raise MetricsError(
                f"{self!r} reads scores, so it cannot choose a threshold. Use a metric of labels, "
                "without threshold=."
            )
        answer = EstimatorAnswer("predict", y_pred, pos_label)
        return self._score(None, y_true, answer, sample_weight, is_classifier=True)


name_methods_plainly(Scorer)


def _has_one_class(truth: Any) -> bool:
    """In a matrix of tags, one tag is enough."""
    columns = split_columns("truth", truth.toarray() if is_sparse(truth) else truth)
    return any(len(column.unique()) == 1 for column in columns)


def _as_methods(given: object) -> tuple[str, ...]:
    if given is None:
        return ()
    methods: Any = given if isinstance(given, list | tuple) and given else [given]
    for method in methods:
        require_choice("response_method", method, ("predict", *SCORING_METHODS))
    return tuple(methods)


def _require_scorable(definition: Definition, options: Options) -> None:
    """At once, since a search turns a scorer's error into a NaN after it has fitted every model."""
    name = definition.name
    if definition.direction == "none":
        way_out = (
            "Choose another" if definition.is_declared else "Give fm.custom_metric a direction="
        )
        raise MetricsError(f"{name} has no better side, so it cannot rank models. {way_out}.")
    for option in column_options(definition, options):
        raise MetricsError(
            f"a scorer sees only one fold's rows, so {option}= cannot be a column or an array."
        )
    for option, default in definition.defaults.items():
        if default is REQUIRED and option not in options and option != definition.order_option:
            raise MetricsError(f'{name} needs {option}=, as in fm.scorer("{name}", {option}=...).')
