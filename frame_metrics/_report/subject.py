"""What a report is about: the models and the arguments that all its calls share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from frame_metrics._catalog.metric import Metric, MetricSpec, metric
from frame_metrics._core.errors import MetricsError, quote, unknown
from frame_metrics._report.answer import Answer
from frame_metrics._report.calls import Calls
from frame_metrics._report.columns import Columns
from frame_metrics._tables.per import Per


@dataclass(frozen=True)
class Subject:
    calls: Calls
    columns: Columns
    truth: Any
    # The `pred` argument of the calls.
    pred: Any
    # Each model's prediction by its name. In long form, all have the same column.
    models: dict[str, Any]
    # The arguments weight, missing, per, model and pair_on, if they were given.
    shared: Mapping[str, Any]
    # Likewise threshold, at, pos_label, average and noise.
    options: Mapping[str, Any]
    # The name of the model in use today, if `baseline=` gave one.
    in_use: str | None = None

    @classmethod
    def of(
        cls,
        calls: Calls,
        columns: Columns,
        truth: object,
        pred: Any,
        shared: Mapping[str, Any],
        options: Mapping[str, Any],
        baseline: Any,
    ) -> Subject:
        models = columns.models(truth, pred, shared.get("model"))
        in_use = None if baseline is None else str(baseline)
        if in_use is not None and in_use not in models:
            if "model" in shared:
                raise unknown("model", baseline, models)
            models = {in_use: _column_in_use(columns, baseline, models), **models}
        if "model" not in shared:
            pred = _plainest(models)
            if isinstance(pred, str) and isinstance(options.get("threshold"), Mapping):
                pred = [pred]
        return cls(calls, columns, truth, pred, models, shared, options, in_use)

    @property
    def is_long(self) -> bool:
        return "model" in self.shared

    @cached_property
    def n_rows(self) -> int:
        any_column = self.models[self.first_model] if self.truth is None else self.truth
        return self.columns.length(any_column)

    @property
    def first_model(self) -> str:
        return next(iter(self.models))

    @property
    def unit_keys(self) -> Any:
        """The keys of `per=`, or None."""
        per = self.shared.get("per")
        return per.keys if isinstance(per, Per) else per

    def led_by(self, leader: str) -> Subject:
        """Put the leader first, so that it has the same colour in every chart, alone or not."""
        if self.is_long or len(self.models) == 1:
            return self
        return self._of_models({leader: self.models[leader], **self.models})

    def only(self, name: str) -> Subject:
        """One model, under its name. In long form the others come too, since they are rows."""
        if self.is_long or len(self.models) == 1:
            return self
        return self.with_models({name: self.models[name]}, like=name)

    def without(self, names: Sequence[str]) -> Subject:
        """Drop some models. This works only in wide form."""
        return self._of_models(
            {name: pred for name, pred in self.models.items() if name not in names}
        )

    def with_models(self, models: dict[str, Any], like: str) -> Subject:
        """Other models, in wide form. All get the threshold of the model named in `like`."""
        shared = {k: v for k, v in self.shared.items() if k not in ("model", "pair_on")}
        options = dict(self.options)
        if isinstance(thresholds := options.get("threshold"), Mapping):
            options["threshold"] = {str(k): v for k, v in thresholds.items()}[like]
        return replace(self._of_models(models), shared=shared, options=options)

    def beside(self, name: str, pred: Any, like: str) -> Subject:
        """One more model, in wide form. It gets the threshold of the model named in `like`."""
        models, options = {name: pred, **self.models}, dict(self.options)
        if isinstance(thresholds := options.get("threshold"), Mapping):
            by_name = {str(model): value for model, value in thresholds.items()}
            options["threshold"] = {name: by_name[like], **by_name}
        return replace(self._of_models(models), options=options)

    def scores(self, metrics: Sequence[MetricSpec], **given: Any) -> Answer:
        return self.table("evaluate", list(metrics), of=metrics, **given)

    def table(
        self, method: str, *args: object, of: Sequence[MetricSpec] | None = None, **given: Any
    ) -> Answer:
        """A call on the truth and the models. `of` are its metrics, if it has any."""
        shared = self.arguments(of)
        return self.calls.table(method, self.truth, self.pred, *args, shared=shared, **given)

    def arguments(self, metrics: Sequence[MetricSpec] | None) -> dict[str, Any]:
        """The shared arguments, and the options that some metric takes. Others would warn."""
        taken = {name for spec in metrics or () for name in as_metric(spec)._definition.defaults}
        options = {k: v for k, v in self.options.items() if metrics is None or k in taken}
        return {**self.shared, **options}

    def _of_models(self, models: dict[str, Any]) -> Subject:
        return replace(self, pred=_plainest(models), models=models)


def _column_in_use(columns: Columns, baseline: object, models: Mapping[str, Any]) -> object:
    if not isinstance(baseline, str | int):
        raise MetricsError(
            "baseline= takes the name of a model or of a column. Give any other prediction a name "
            'among the models, as in {"old": ..., "new": ...}, and pass baseline="old".'
        )
    try:
        columns.column(baseline)
    except MetricsError as error:
        names = ", ".join(map(quote, models))
        raise MetricsError(f"baseline= names none of the models ({names}), and {error}") from None
    return baseline


def _plainest(models: dict[str, Any]) -> object:
    """The shortest `pred` for these models: a label or a list, where names are columns."""
    if not all(isinstance(pred, str) and pred == name for name, pred in models.items()):
        return dict(models)
    return list(models) if len(models) > 1 else next(iter(models))


def as_metric(spec: MetricSpec) -> Metric:
    return spec if isinstance(spec, Metric) else metric(spec)
