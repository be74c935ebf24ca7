"""Out-of-fold predictions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from frame_metrics._analysis.time_order import with_times_read
from frame_metrics._analysis.validation import estimators
from frame_metrics._analysis.validation.splits import columns_of
from frame_metrics._core.arrays import Ints, Mask
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, quote, require_choice, require_flag
from frame_metrics._core.progress import track
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.options import POS_LABEL
from frame_metrics._families.labels.rules import require_labels
from frame_metrics._hosts.selection import Selection
from frame_metrics._tables.copies import REPEAT

_WEIGHT_HINT = (
    "weight= goes to fit as sample_weight. A scikit-learn Pipeline takes it after "
    "sklearn.set_config(enable_metadata_routing=True), once each step that can use weights has "
    "said whether it wants them: step.set_fit_request(sample_weight=True)."
)


@dataclass(frozen=True)
class Folding:
    """The columns that say which rows are held out together."""

    fold: Column
    repeat: Column | None

    @classmethod
    def of(cls, frame: object, selection: Selection, fold: object) -> Folding:
        repeat = selection.column(REPEAT) if REPEAT in columns_of(frame) else None
        is_numbered = repeat is not None and repeat.dtype.is_integer() and repeat.name != str(fold)
        try:
            return cls(selection.time_key(fold), repeat if is_numbered else None)
        except MetricsError as error:
            raise MetricsError(f"{error} To add a column of folds, use .metrics.folds().") from None

    def repeats(self, rows: Rows) -> Ints:
        if self.repeat is None:
            return np.zeros(rows.length, np.int64)
        codes = rows.coded(self.repeat.alias)[0]
        if len(sizes := np.unique(np.bincount(codes))) > 1:
            raise MetricsError(
                f"{self.repeat} is taken to number whole copies of the data, as from folds, but "
                f"one has {sizes[0]:,} rows and another {sizes[-1]:,}. If the column means "
                "something else, rename it. Otherwise filter the rows before calling folds."
            )
        return codes

    def codes(self, rows: Rows, forward: bool) -> Ints:
        """Each row's fold. Only folds that follow one another need be times."""
        return with_times_read(rows, [self.fold] if forward else []).coded(self.fold.alias)[0]

    def rounds(self, rows: Rows, folds: Ints, forward: bool) -> list[tuple[Ints, int]]:
        """The rows of a repeat and the code of a fold, for each fit."""
        repeats, has_fold = self.repeats(rows), rows.values(self.fold.present)
        rounds = []
        for repeat in np.unique(repeats) if rows.length else [0]:
            members = np.flatnonzero(has_fold & (repeats == repeat))
            if len(distinct := np.unique(folds[members])) < 2:
                raise MetricsError(
                    f"cross-validation needs at least 2 folds, but {self.fold} has "
                    f"{len(distinct)}. Add them with .metrics.folds()."
                )
            rounds += [(members, fold) for fold in distinct[int(forward) :]]
        return rounds


class Features:
    """What the estimators learn from: a frame of the caller's kind, under the caller's names."""

    def __init__(
        self, frame: object, specs: Sequence[Any], columns: Sequence[Column], rows: Rows
    ) -> None:
        self._columns, self._rows = columns, rows
        # The elements of an embedding share its name.
        uses = Counter(column.name for column in columns)
        named = {
            column.name if uses[column.name] == 1 else f"{column.name}_{place}": column
            for place, column in enumerate(columns)
        }
        values = {name: rows.columns[column.alias] for name, column in named.items()}
        self._by_position: Any
        if isinstance(frame, pd.DataFrame):
            # A column given by its label keeps its pandas dtype, such as its list of categories.
            labels = {spec for spec in specs if not isinstance(spec, pl.Expr)} & {*frame.columns}
            table = {
                name: frame[name].reset_index(drop=True) if name in labels else series.to_pandas()
                for name, series in values.items()
            }
            self._by_position = pd.DataFrame(table).iloc
        else:
            renamed = [series.alias(str(name)) for name, series in values.items()]
            self._by_position = pl.DataFrame(renamed)

    def take(self, places: Ints) -> Any:
        return self._by_position[places]

    @contextmanager
    def naming_causes(self, name: str) -> Iterator[None]:
        """Estimators that refuse missing values or text seldom say where these are."""
        try:
            yield
        except MetricsError:
            raise
        except (ValueError, TypeError) as error:
            self.blame_gaps(name, f"failed with {error!r}")
            error.add_note(f"The estimator {quote(name)} raised this.")
            if "sample_weight" in str(error):
                error.add_note(_WEIGHT_HINT)
            if texts := [column.name for column in self._columns if column.kind == "text"]:
                error.add_note(f"If it takes only numbers, encode the text in {listing(texts)}.")
            raise

    def blame_gaps(self, name: str, fault: str) -> None:
        for column in self._columns:
            if gaps := np.count_nonzero(~self._rows.values(column.present)):
                raise MetricsError(
                    f"{column} is missing in {gaps:,} rows. Drop those rows or impute in a "
                    f"pipeline, if that is why the estimator {quote(name)} {fault}."
                )


def cross_validate(
    frame: object,
    selection: Selection,
    models: Mapping[str, Any],
    features: object,
    inputs: Inputs,
    folding: Folding,
    method: str,
    forward: bool,
    pos_label: Hashable,
) -> Any:
    require_choice("method", method, ("predict", "predict_proba"))
    require_choice("missing", inputs.missing, ("drop", "raise"))
    require_flag("forward", forward)
    require_labels(inputs.truth)
    pos_label = POS_LABEL.read(pos_label)
    estimators.require_estimators(models, method)
    specs = selection.expand(features)
    columns = selection.features(specs)
    if inputs.truth in columns:
        raise MetricsError(f"{inputs.truth} is the truth, and so cannot be among the features.")
    everything = inputs.including(folding.fold, *columns)
    names_in_use = [column.name for column in everything.columns]

    def compute(rows: Rows) -> pl.DataFrame:
        checked = everything if inputs.missing == "raise" else inputs
        Evaluation.of_rows(rows).check_now(checked.checks)
        given = Features(frame, specs, columns, rows)
        truth = estimators.as_target(inputs.truth, rows.columns[inputs.truth.alias])
        is_known, folds = rows.values(inputs.used), folding.codes(rows, forward)
        rounds = folding.rounds(rows, folds, forward)
        outputs = {name: {name: pos_label} for name in models}
        if method == "predict_proba":
            seen = truth.filter(is_known).unique().sort().to_list()
            outputs = {
                name: estimators.probability_columns(name, inputs.truth, seen, pos_label)
                for name in models
            }
        _refuse_overwriting([*chain.from_iterable(outputs.values())], names_in_use)
        answers: dict[str, list[pl.DataFrame]] = {name: [] for name in models}
        weight = rows.floats(inputs.row_weight) if inputs.weight else None
        fits = track(product(rounds, models), len(rounds) * len(models), "cross-validation")
        for (members, fold), name in fits:
            train, test = _sides(members, folds, fold, is_known, forward, inputs.truth)
            model, target = estimators.fresh(models[name]), truth.gather(train)
            weights = {} if weight is None else {"sample_weight": weight[train]}
            with given.naming_causes(name):
                model.fit(given.take(train), target.to_numpy(writable=True), **weights)
                estimators.require_method(name, model, method)
                held_out = given.take(test)
                answers[name].append(
                    estimators.predictions(name, model, held_out)
                    if method == "predict"
                    else estimators.probabilities(name, model, held_out, target, outputs[name])
                )
        for name, tables in answers.items():
            if all(table.drop_nulls().is_empty() for table in tables):
                given.blame_gaps(name, "predicted only NaN")
        tested = np.concatenate([members[folds[members] == fold] for members, fold in rounds])
        places = pl.repeat(None, rows.length, dtype=pl.Int64, eager=True)
        places = places.scatter(tested, np.arange(len(tested)))
        stacked = (pl.concat(tables, how="vertical_relaxed") for tables in answers.values())
        return pl.DataFrame([column.gather(places) for table in stacked for column in table])

    return selection.annotated(compute)


def _sides(
    members: Ints, folds: Ints, fold: int, is_known: Mask, forward: bool, truth: Column
) -> tuple[Ints, Ints]:
    codes = folds[members]
    train = members[(codes < fold if forward else codes != fold) & is_known[members]]
    if not len(train):
        raise MetricsError(
            f"a fold has no row to train on: in all of them {truth} is missing, or the weight is "
            "missing or zero. Filter such rows out before calling folds."
        )
    return train, members[codes == fold]


def _refuse_overwriting(outputs: Sequence[str], inputs: Sequence[Hashable]) -> None:
    for name, count in Counter(outputs).items():
        if count > 1 or name in (*inputs, REPEAT):
            raise MetricsError(
                f"the predictions would replace the column {quote(name)}. Rename the estimator."
            )
