"""The true and the predicted tags of a model's rows, in whichever form each is given."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.given_labels import as_distinct_labels
from frame_metrics._core.terms import ALWAYS, Term
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs, Role
from frame_metrics._families.labels.predictions import class_columns, flagged_rows
from frame_metrics._families.labels.rules import as_labels, common_dtype, has_fractions
from frame_metrics._families.labels.tags.given import has_tag, holds_tags, tag_checks, tag_dtype
from frame_metrics._families.labels.tags.mentions import Mentions, NamedTags
from frame_metrics._families.labels.tags.multi_hot import MULTI_HOT_ADVICE
from frame_metrics._kernels.threads import in_threads

ROLES = (TRUTH, PREDICTION)


@dataclass(frozen=True)
class TagSets:
    """The truth and the prediction as tags. As a summary, it gives their `Mentions`."""

    inputs: Inputs
    # If there is one, the prediction is a column of scores for each tag.
    threshold: float | Column | None

    @classmethod
    def of(cls, inputs: Inputs, threshold: float | Column | None) -> TagSets:
        if class_columns(inputs):
            if threshold is None:
                raise MetricsError(
                    "a row can have any number of tags, so fm.class_scores needs threshold=, the "
                    "score from which a tag is predicted."
                )
        elif threshold is not None:
            raise MetricsError(
                "against a truth of tags, a threshold needs a score for each tag. Pass "
                "fm.class_scores(...), or leave the threshold out if the prediction is tags too."
            )
        elif not holds_tags(inputs.given(PREDICTION)):
            raise MetricsError(
                f"the truth is a set of tags a row, but {inputs.pred} holds one value a row. Give "
                "the prediction as lists of tags, as fm.label_set(...) or as fm.class_scores(...)."
            )
        sets = cls(inputs, threshold)
        try:
            common_dtype(*sets.elements)
        except MetricsError as error:
            has_numbers = any(tag_dtype(lists).is_numeric() for lists in sets.lists.values())
            raise MetricsError(
                f"{error} {MULTI_HOT_ADVICE}" if has_numbers else str(error)
            ) from None
        return sets

    @cached_property
    def lists(self) -> dict[Role, Column]:
        """The sides that are given as lists."""
        sides = {role: self.inputs.given(role) for role in ROLES}
        return {role: side for role, side in sides.items() if isinstance(side, Column)}

    @cached_property
    def declared(self) -> tuple[Hashable, ...]:
        """The tags that have a column, on either side."""
        return tuple(dict.fromkeys(tag for role in ROLES for tag, _ in self.inputs.labelled(role)))

    @cached_property
    def elements(self) -> list[Column]:
        """For each side, a stand-in column with the dtype of its tags and a name for messages."""

        def of(role: Role) -> Column:
            if lists := self.lists.get(role):
                return Column("", lists.name, tag_dtype(lists), description=f"each list of {lists}")
            tags = as_distinct_labels(dict(self.inputs.labelled(role)))
            dtype = pl.Series(tags, strict=False).dtype
            return Column("", role.name, dtype, description=f"the {role.name}'s set of tags")

        return [*map(of, ROLES)]

    @property
    def dtype(self) -> pl.DataType:
        dtype = common_dtype(*self.elements)
        # Tags have no order that an Enum could keep.
        return pl.String() if isinstance(dtype, pl.Enum) else dtype

    @property
    def checks(self) -> tuple[Check, ...]:
        of_flags = tag_checks(self.inputs, PREDICTION) if self.threshold is None else ()
        return (*tag_checks(self.inputs), *of_flags)

    def has(self, role: Role, tag: Hashable) -> Term:
        if role == TRUTH or self.threshold is None:
            return has_tag(self.inputs, tag, role)
        score = self._scores.get(tag)
        return ~ALWAYS if score is None else flagged_rows(score, self.threshold)

    def as_tags(self, values: pl.Series) -> pl.Series:
        """Elements of the lists, none of them missing, in the dtype that all tags share."""
        if has_fractions(values.dtype):
            numbers = values.cast(pl.Float64)
            if len(odd := numbers.filter((numbers != numbers.floor()) | (numbers.abs() >= 2**63))):
                raise MetricsError(
                    f"a list holds {odd[0]}, which is no tag. Give lists of scores as "
                    "fm.class_scores(column, labels=[...]), with threshold=."
                )
        return as_labels(values, self.dtype)

    def compute(self, evaluation: Evaluation) -> Mentions:
        return self.mentions(evaluation.rows("lists of tags"))

    def mentions(self, rows: Rows) -> Mentions:
        sides = in_threads(partial(self._coded, rows), ROLES)
        places, tags = factorize(pl.concat([self.as_tags(tags) for _, _, tags in sides]))
        of_sides = np.split(places, [len(sides[0][2])])
        true, predicted = (
            NamedTags(row, place_of_code.take(codes))
            for (row, codes, _), place_of_code in zip(sides, of_sides, strict=True)
        )
        return Mentions(true, predicted, tags)

    @cached_property
    def _scores(self) -> dict[Hashable, Column]:
        return class_columns(self.inputs)

    def _coded(self, rows: Rows, role: Role) -> tuple[Ints, Ints, pl.Series]:
        """The row and the code of each mention on one side, and the tag of each code."""
        used = self.inputs.used
        if role not in self.lists:
            tags = [tag for tag, _ in self.inputs.labelled(role)]
            found = [np.flatnonzero(rows.values(self.has(role, tag) & used)) for tag in tags]
            occurring = [place for place, tagged in enumerate(found) if len(tagged)]
            codes = np.repeat(np.arange(len(occurring)), [len(found[place]) for place in occurring])
            return np.concatenate(found), codes, pl.Series(tags, strict=False).gather(occurring)
        lists, row = rows.columns[self.lists[role].alias], np.arange(rows.length)
        lists = lists.arr.to_list() if isinstance(lists.dtype, pl.Array) else lists
        if (is_used := rows.mask(used)) is not None:
            lists, row = lists.filter(is_used), row[is_used]
        row = np.repeat(row, lists.list.len().to_numpy())
        elements = lists.explode(empty_as_null=False, keep_nulls=False)
        elements = elements.fill_nan(None) if elements.dtype.is_float() else elements
        if elements.has_nulls():
            row, elements = row[elements.is_not_null().to_numpy()], elements.drop_nulls()
        return row, *_numbered(elements)


def _numbered(elements: pl.Series) -> tuple[Ints, pl.Series]:
    """Codes, unsorted. A fresh Categorical numbers text in one pass, from 0 and without gaps."""
    if elements.dtype not in (pl.String, pl.Categorical) or elements.is_empty():
        return factorize(elements)
    coded = elements.cast(pl.String).cast(pl.Categorical(pl.Categories.random()))
    codes = coded.to_physical().to_numpy()
    every_code = pl.Series(np.arange(codes.max() + 1, dtype=codes.dtype))
    return codes, every_code.cat.to(coded.dtype).cast(pl.String)
