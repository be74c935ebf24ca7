"""Predicted probability against observed frequency, by bin."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, Ints
from frame_metrics._columns import GROUP
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import CellKey, Rows
from frame_metrics._settings import require_room
from frame_metrics._summaries.labels import in_precision_of
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import Term


@dataclass(frozen=True)
class Calibration:
    """One entry for each bin that has weight. `predicted` and `observed` are weighted sums."""

    n_groups: int
    group: Ints
    bin: Ints
    n: Floats
    weight: Floats
    predicted: Floats
    observed: Floats


@dataclass(frozen=True)
class CalibrationOf:
    """As in scikit-learn, a probability on the edge between two bins is in the lower one."""

    sample: Sample
    positive: Term
    bins: int
    strategy: str = "uniform"

    @property
    def uniform_bin(self) -> Term:
        require_room(self.bins, 4, f"there are {self.bins:,} bins. Ask for fewer.")
        edges = in_precision_of(self.sample.pred, np.arange(1, self.bins) / self.bins)
        return self.sample.pred.number.bin(np.nextafter(edges, np.inf).tolist())

    def compute(self, rows: Rows) -> Calibration:
        sample = self.sample
        key: CellKey = self.uniform_bin
        if self.strategy == "quantile":
            rows, key = self._with_quantile_bin(rows.in_memory("quantile bins")), "bin"
        sums = (
            sample.n,
            sample.total_weight,
            sample.sum(sample.pred.number),
            sample.sum(1, self.positive),
        )
        cells = rows.cells((key,), sums)
        kept = np.flatnonzero(cells.values[sample.total_weight] > 0)
        bins = cells.keys[0].gather(kept).to_numpy().astype(np.int64)
        values = (cells.values[term][kept] for term in sums)
        return Calibration(rows.n_groups, cells.group[kept], bins, *values)

    def _with_quantile_bin(self, rows: MemoryRows) -> MemoryRows:
        """Edges are interpolated quantiles. Only the weight below a score decides its bin."""
        used = rows.values(self.sample.used)
        frame = pl.DataFrame(
            {
                GROUP: rows.group_codes,
                "score": rows.floats(self.sample.pred.number),
                "weight": np.where(used, rows.floats(self.sample.row_weight), 0.0),
            }
        )
        weight = pl.col("weight")
        one_row = pl.when(weight > 0).then(weight).min().clip(upper_bound=1).over(GROUP)
        steps = (
            frame.with_row_index()
            .sort(GROUP, "score")
            .with_columns(
                below=weight.cum_sum().shift(1, fill_value=0).over(GROUP),
                span=weight.sum().over(GROUP) - one_row,
            )
        )
        place = pl.col("below").min().over(GROUP, "score") * self.bins / pl.col("span")
        # The slack keeps weights like 0.1 on the same side of an edge as whole ones.
        bins = ((place * (1 - 1e-12)).ceil() - 1).fill_nan(0).fill_null(0).clip(0, self.bins - 1)
        in_row_order = steps.select("index", bin=bins.cast(pl.Int64)).sort("index")["bin"]
        columns = {**rows.columns, "bin": in_row_order}
        return MemoryRows.grouped(columns, rows.group_codes, rows.n_groups)
