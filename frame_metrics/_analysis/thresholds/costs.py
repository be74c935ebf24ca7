"""What each threshold costs, given a price for each kind of outcome."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import polars as pl

from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, require_choice, require_number
from frame_metrics._core.terms import where
from frame_metrics._evaluation.checks import finite, require_numbers
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.labels.confusion import COUNTS
from frame_metrics._families.scores.ranking import RankingOf
from frame_metrics._hosts.selection import Selection

COST = "cost"
# The cost with every price taken as positive, by which its rounding error is judged.
TURNOVER = "<turnover>"


@dataclass(frozen=True)
class Costs:
    """The price of an outcome is the same for all rows, or stands in a column."""

    fixed: Mapping[str, float]
    by_row: Mapping[str, Column]

    @classmethod
    def of(cls, selection: Selection, prices: object) -> Costs:
        if not isinstance(prices, Mapping) or not prices:
            raise MetricsError(
                f'cost takes a price for each outcome, such as {{"fp": 1, "fn": "amount"}}, '
                f"not {prices!r}."
            )
        fixed, by_row = {}, {}
        for outcome, price in prices.items():
            require_choice("a key of cost", outcome, COUNTS)
            if isinstance(price, Real):
                require_number(f"the cost of {outcome}", price)
                fixed[outcome] = float(price)
            else:
                by_row[outcome] = selection.column(price)
                require_numbers(by_row[outcome], "a cost")
        return cls(fixed, by_row)

    def added_to(
        self, steps: pl.DataFrame, evaluation: Evaluation, ranking: RankingOf
    ) -> pl.DataFrame:
        """The steps with their COST and TURNOVER."""
        cost = turnover = pl.lit(0.0)
        if self.by_row:
            cost, turnover = map(pl.lit, self._of_columns(steps, evaluation, ranking))
        for outcome, price in self.fixed.items():
            cost += pl.col(outcome) * price
            turnover += pl.col(outcome) * abs(price)
        return steps.with_columns(cost.alias(COST), turnover.alias(TURNOVER))

    def _of_columns(
        self, steps: pl.DataFrame, evaluation: Evaluation, ranking: RankingOf
    ) -> pl.DataFrame:
        """Sort the thresholds in among the rows, and add up the prices on either side of each."""
        inputs = ranking.inputs
        evaluation.schedule(
            checks=[finite(price, inputs.used, "a cost") for price in self.by_row.values()]
        )
        rows = evaluation.rows("a column of costs")
        tp, fp, fn, tn = (
            inputs.row_weight * self.by_row[name].number if name in self.by_row else 0.0
            for name in COUNTS
        )
        priced = pl.DataFrame(
            {
                GROUP: pl.Series(rows.group_codes).cast(steps.schema[GROUP]),
                "score": rows.floats(ranking.score),
                "flagged": rows.floats(where(ranking.positive, tp, fp)),
                "passed": rows.floats(where(ranking.positive, fn, tn)),
            }
        ).filter(rows.values(inputs.used))
        precision = inputs.pred.dtype if inputs.pred.dtype.is_float() else pl.Float64
        marks = steps.select(GROUP, score=pl.col("threshold").cast(precision).cast(pl.Float64))
        merged = pl.concat([priced, marks.with_row_index("step")], how="diagonal")
        # A row that equals a threshold has no step, so it sorts before it and is flagged.
        merged = merged.sort(GROUP, "score", "step", descending=[False, True, False])

        def at_each_step(flagged: pl.Expr, passed: pl.Expr) -> pl.Expr:
            both = flagged.fill_null(0).cum_sum() + passed.fill_null(0).cum_sum(reverse=True)
            return both.over(GROUP).filter(pl.col("step").is_not_null())

        flagged, passed = pl.col("flagged"), pl.col("passed")
        return merged.select(
            at_each_step(flagged, passed).alias(COST),
            at_each_step(flagged.abs(), passed.abs()).alias(TURNOVER),
        )
