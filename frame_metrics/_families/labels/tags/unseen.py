"""The rows that the bootstrap makes up for sets of tags, such as a miss of a rare tag."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._declaration.unseen import (
    CLUMP,
    PREDICTION_PLACE,
    ROW,
    TRUTH_PLACE,
    WEIGHT,
    TrueClasses,
)
from frame_metrics._engines.polars_terms import is_label
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs, Role
from frame_metrics._families.labels.counts.classes import among
from frame_metrics._families.labels.tags.given import tag_dtype
from frame_metrics._families.labels.tags.sets import TagSets

# Places 0 and 1 are for a group's two rarest tags, and this one is for a row without a tag.
UNTAGGED = 2
TAG, PLACE, IS_TRUE = "<tag>", "<place>", "<is true>"


@dataclass(frozen=True)
class UnseenTags:
    """The truth of a made-up row is one rare tag or no tag, and so is its prediction."""

    threshold: float | Column | None
    # The tags that count, or None for all.
    labels: tuple[Hashable, ...] | None

    def __call__(self, rows: Rows, all_inputs: Sequence[Inputs], unit: Ints | None) -> pl.DataFrame:
        mentions = self._mentions(rows, all_inputs)
        counts = mentions.group_by(GROUP, TAG).len().sort(GROUP, "len", TAG)
        ranked = counts.select(GROUP, TAG, pl.int_range(pl.len()).over(GROUP).alias(PLACE))
        rarest = ranked.filter(pl.col(PLACE) < UNTAGGED)
        untagged = (
            rarest.select(GROUP).unique().with_columns(pl.lit(UNTAGGED, pl.Int64).alias(PLACE))
        )
        choices = pl.concat([rarest, untagged], how="diagonal")

        truly_rare = mentions.filter(IS_TRUE).join(rarest, on=[GROUP, TAG])
        place = np.full(rows.length, UNTAGGED)
        np.minimum.at(place, truly_rare[ROW].to_numpy(), truly_rare[PLACE].to_numpy())
        classes = TrueClasses.of_codes(rows, all_inputs[0], (place, UNTAGGED + 1), unit).chosen
        classes = classes.with_columns(pl.Series(PLACE, place[classes[ROW].to_numpy()]))
        # A tag that is in no row's truth takes its row and weight from the group's rarest class.
        lenders = classes.filter(pl.col(TRUTH_PLACE) == 0).drop(PLACE)
        borrowed = choices.select(GROUP, PLACE).join(lenders, on=GROUP)
        known = pl.concat([classes, borrowed], how="diagonal").unique([GROUP, PLACE], keep="first")
        truths = choices.join(known, on=[GROUP, PLACE])

        weight = all_inputs[0].weight
        truths = truths.select(
            GROUP,
            ROW,
            CLUMP,
            pl.col(PLACE).alias(TRUTH_PLACE),
            *([pl.col(WEIGHT).alias(weight.alias)] if weight else []),
            **self._columns(truths[TAG], all_inputs, TRUTH),
        )
        predictions = choices.select(
            GROUP,
            pl.col(PLACE).alias(PREDICTION_PLACE),
            **self._columns(choices[TAG], all_inputs, PREDICTION),
        )
        return truths.join(predictions, on=GROUP).sort(GROUP, TRUTH_PLACE, PREDICTION_PLACE)

    def _mentions(self, rows: Rows, all_inputs: Sequence[Inputs]) -> pl.DataFrame:
        """GROUP, ROW, TAG and IS_TRUE, wherever the truth or a model names a tag that counts."""
        found = []
        for inputs in all_inputs:
            mentions = TagSets(inputs, self.threshold).mentions(rows)
            for side in (mentions.true, mentions.predicted):
                columns = {ROW: side.row, TAG: mentions.tags.gather(side.tag)}
                table = pl.DataFrame({GROUP: rows.group_codes[side.row], **columns})
                if self.labels is not None:
                    table = table.filter(among(mentions.tags, self.labels)[side.tag])
                found.append(table.with_columns(pl.lit(side is mentions.true).alias(IS_TRUE)))
        return pl.concat(found, how="vertical_relaxed")

    def _columns(
        self, tags: pl.Series, all_inputs: Sequence[Inputs], role: Role
    ) -> dict[str, pl.Series]:
        """The truth or prediction of rows with these tags, in the form that the caller used."""
        no, yes = (0.0, 1.0) if role == TRUTH or self.threshold is None else (-np.inf, np.inf)
        columns = {}
        for inputs in all_inputs:
            if isinstance(lists := inputs.given(role), Column):
                elements = tags.cast(tag_dtype(lists), strict=False)
                columns[lists.alias] = elements.reshape((len(tags), 1)).arr.to_list()
            for tag, column in inputs.labelled(role):
                has_tag = is_label(tags, tags.dtype, tag).fill_null(False).to_numpy()
                made_up = pl.Series(np.where(has_tag, yes, no))
                is_flag = column.dtype == pl.Boolean
                columns[column.alias] = pl.Series(has_tag) if is_flag else made_up
        return columns
