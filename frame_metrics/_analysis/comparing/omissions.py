"""Warn where pairing leaves out much, and refuse a ranking that this could reverse."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._analysis.comparing.shared_rows import SharedRows
from frame_metrics._analysis.comparing.shared_units import SharedUnits
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.errors import MetricsError, listing, quote, warn
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._tables.skipping import loses_over_a_tenth, percent, with_known_truth

# To find the pair that shares most, up to this many of the fullest models are tried, at a pass
# each. The first is enough unless it predicts rows that no other model does.
MOST_TRIES = 16
MOST_NAMED = 4
# In a small group, a gap or two are over a tenth. Fewer gaps than this get no warning.
FEWEST_GAPS = 5


class SparseModelsError(MetricsError):
    """A leaderboard's refusal. The report ranks the others without the `models` that it names."""

    models: Sequence[str] = ()


class Omissions:
    """It gathers a call's notes on what was left out, and gives them as one warning."""

    def __init__(self, call: str, names: Sequence[str], models: Sequence[Inputs]) -> None:
        self._call, self._names = call, names
        # In long form, all the models have the same columns.
        self._models = [*models] * (len(names) // len(models))
        self._notes: list[str] = []
        # For "rows" and for "units": how many the worst comparison leaves out, and of how many.
        self._left_out: dict[str, tuple[float, float]] = {}
        self._skipping: dict[int, None] = {}
        # By the models to blame, the greatest share that they leave out, and the note on it.
        self._losses: dict[str, tuple[float, str]] = {}
        # The groups in which a model with few predictions could reverse the order of others.
        self.is_thinned: Mask = np.zeros(1, np.bool_)

    def of_rows(self, rows: SharedRows, places: Sequence[int]) -> None:
        predicts = [rows.predicts[place] for place in places]
        counts = rows.count([rows.known, rows.shared_by(places), *predicts])
        self._of_known(counts[0, -1], counts[1, -1], counts[2:, -1], places, "rows")
        self._of_groups(rows.groups, counts[1, :-1], counts[2:, :-1], places, "rows")

    def of_units(self, units: SharedUnits) -> None:
        self._of_unequal_units(units)
        predicted, places = units.predicted, units.places
        if units.compares_sizes and not units.are_often_unequal:
            kept = predicted.min(axis=0).sum()
            self._of_known(units.known.sum(), kept, predicted.sum(axis=1), places, "rows")
        known, kept = (int(np.count_nonzero(rows)) for rows in (units.known, predicted.min(axis=0)))
        self._of_known(known, kept, np.count_nonzero(predicted, axis=1), places, "units")
        common, scored = units.count_common(), units.count_beside(())
        # Such as the precision of a model that flags nothing. A unit in which no model has a score
        # is the truth's doing, and is not counted.
        whole = int(units.has_unit.any(axis=0).sum())
        if loses_over_a_tenth(whole, common[-1]) and not loses_over_a_tenth(known, kept):
            self._of_loss(whole, common[-1], scored[:, -1], places, "units")
        self._of_groups(units.groups, common[:-1], scored[:, :-1], places, "units")

    def _of_known(
        self, known: float, kept: float, predicted: Floats, places: Sequence[int], noun: str
    ) -> None:
        """Of the rows or units with a known truth, how many all these models predict, and each."""
        if loses_over_a_tenth(known, kept):
            found = known - kept, known
            worst = max(found, self._left_out.get(noun, found), key=lambda loss: loss[0] / loss[1])
            self._left_out[noun] = worst
            blamed = _most_to_blame(known - predicted, known)
            self._skipping |= dict.fromkeys(places[model] for model in blamed)

    def _of_groups(
        self, groups: Evaluation, kept: Floats, scored: Floats, places: Sequence[int], noun: str
    ) -> None:
        """A model can win one group by skipping what is little of the whole frame.

        Each group is held against its fullest model, so what all of them lack does not count.
        """
        whole = scored.max(axis=0)
        is_short = loses_over_a_tenth(whole, kept) & (whole - kept >= FEWEST_GAPS)
        is_short &= ~self.is_thinned
        if not (groups.keys and is_short.any()):
            return
        worst = int(np.argmax(is_short * (whole - kept) / np.maximum(whole, 1)))
        (keys,) = groups.key_values(groups=np.array([worst]))
        where = f" in the group {', '.join(map(quote, keys))}"
        if others := is_short.sum() - 1:
            where += f", and over a tenth in {others:,} more"
        self._of_loss(whole[worst], kept[worst], scored[:, worst], places, noun, where)

    def _of_loss(
        self,
        whole: float,
        kept: float,
        scored: Floats,
        places: Sequence[int],
        noun: str,
        where: str = "",
    ) -> None:
        """Of the rows or units that could be scored, how many all these models have, and each."""
        blamed = self._named([places[model] for model in _most_to_blame(whole - scored, whole)])
        want, way_out = "predictions by", "Fill in a fallback prediction, or filter those rows out."
        if noun == "units":
            want = "a score for"
            way_out = "Fill in any missing predictions, or use a metric that scores every unit."
        note = (
            f"{self._call} leaves out {whole - kept:,.0f} of {whole:,.0f} {noun} "
            f"({percent(whole - kept, whole)}){where}, for want of {want} {blamed}. A model can "
            f"win by skipping the hard ones. {way_out}"
        )
        found = 1 - kept / whole, note
        self._losses[blamed] = max(found, self._losses.get(blamed, found))

    def _of_unequal_units(self, units: SharedUnits) -> None:
        """In long form without `pair_on`, only a unit's size shows that the models' rows differ."""
        is_short = units.is_short
        if not (unequal := is_short.any(axis=0).sum()):
            return
        fault = (
            f"the models have different numbers of rows in {unequal:,} of "
            f"{units.is_scored.sum():,} units"
        )
        way_out = (
            "To use the rows that they share, pass pair_on= too, the keys that identify a row "
            "across models, such as the date or the number of the attempt."
        )
        if not units.are_often_unequal:
            self._notes.append(f"{fault}, so those units are left out. {way_out}")
        elif units.are_unequal_by_chance:
            self._notes.append(f"{fault}, so they are not scored on the same rows. {way_out}")
        else:
            shortest = self._names[units.places[int(is_short.sum(axis=1).argmax())]]
            raise MetricsError(
                f"{fault}, and {quote(shortest)} mostly has fewer, so it could win by skipping "
                f"hard rows. {way_out} If the models are meant to have different rows, score the "
                'units with by=, and compare the "mean_pred" of those scores.'
            )

    def of_sparse_models(self, shared: SharedRows | SharedUnits, noun: str) -> None:
        """Two models' order could be reversed if others remove over a tenth of what they share.

        If that holds of all groups together, the call is refused.
        """
        names, common = self._names, shared.count_common()
        most, pairs = _most_shared_by_two(shared, common)
        is_thinned = loses_over_a_tenth(most, common)
        if not is_thinned.any():
            return
        worst = -1 if is_thinned[-1] else int(np.argmax(is_thinned * (most - common)))
        pair = sorted(pairs[:, worst])
        counts = shared.count_beside(pair)[:, worst]
        whole = counts[pair[0]]
        sparse = [names[place] for place in _most_to_blame(whole - counts, whole)]
        fault = (
            f"{listing(sparse)} would remove {percent(whole - common[worst], whole)} of the {noun} "
            f"that {quote(names[pair[0]])} and {quote(names[pair[1]])} share"
        )
        way_out = (
            f"Leave {'them' if sparse[1:] else 'it'} out, fill in a fallback prediction, or use "
            f"compare, which scores each pair on its own {noun}."
        )
        if is_thinned[-1]:
            error = SparseModelsError(f"{fault}, and so could reverse their order. {way_out}")
            error.models = sparse
            raise error
        self.is_thinned = self.is_thinned | is_thinned[:-1]
        self._notes.append(
            f"{self._call} gives no ranks in {is_thinned.sum():,} of {len(common) - 1:,} groups, "
            f"where a sparse model could reverse the order of others. In one, {fault}. {way_out}"
        )

    def of_unpaired_groups(self, groups: Evaluation, is_unpaired: Mask) -> None:
        has_rows = groups.group_values(ROW_COUNT) > 0
        if unpaired := np.count_nonzero(has_rows & is_unpaired):
            where = f" in {unpaired:,} of {has_rows.sum():,} groups" if groups.keys else ""
            self._notes.append(
                f"{self._call} found nothing that all the models have a score for{where}. Leave "
                "out a model that is absent, or check the keys by which the rows are paired."
            )

    def warn(self) -> None:
        notes = list(dict.fromkeys(self._notes))
        if self._left_out:
            noun, found = next(iter(self._left_out.items()))
            noun = with_known_truth(noun, self._models[0])
            notes.append(
                f"{self._call} leaves out as many as {percent(*found)} of the {noun}, for want of "
                f"predictions by {self._named([*self._skipping])}. The result holds for the rest "
                "alone. Fill in a fallback prediction, or filter those rows out."
            )
        notes += [note for _, note in sorted(self._losses.values(), reverse=True)[:MOST_NAMED]]
        if notes:
            warn("\n".join(notes))

    def _named(self, places: Sequence[int]) -> str:
        named = []
        for place in places[:MOST_NAMED]:
            name, column = self._names[place], self._models[place].columns_in(PREDICTION)[0]
            named.append(quote(name) + ("" if str(column.name) == name else f" in {column}"))
        rest = len(places) - len(named)
        return ", ".join(named) + (f" and {rest:,} more" if rest else "")


def _most_shared_by_two(shared: SharedRows | SharedUnits, common: Floats) -> tuple[Floats, Ints]:
    """For each group, the most that a pair of models shares, and that pair.

    The search stops at a pair that would lose over a tenth. Two models share no more than the
    emptier has, so few of all the pairs need counting.
    """
    untried = shared.count_beside(())
    most, pairs = common.copy(), np.zeros((2, len(common)), np.int64)
    if len(untried) == 2:
        return most, pairs
    for _ in range(MOST_TRIES):
        could_share = np.partition(untried, -2, axis=0)[-2]
        is_open = loses_over_a_tenth(could_share, common) & ~loses_over_a_tenth(most, common)
        if not is_open.any():
            break
        # The total decides on the whole call, and so goes first.
        fullest = int(np.argmax(untried[:, -1] if is_open[-1] else untried[:, is_open].sum(axis=1)))
        beside = shared.count_beside([fullest])
        beside[fullest] = untried[fullest] = 0
        is_more = beside.max(axis=0) > most
        pairs[0, is_more], pairs[1, is_more] = fullest, beside.argmax(axis=0)[is_more]
        most = np.maximum(most, beside.max(axis=0))
    return most, pairs


def _most_to_blame(lacking: Floats, whole: float) -> list[int]:
    """The models that lack over a tenth alone, or else all that lack any. The worst come first."""
    alone = loses_over_a_tenth(whole, whole - lacking)
    count = np.count_nonzero(alone if alone.any() else lacking)
    return [*map(int, np.argsort(-lacking, kind="stable")[:count])]
