"""Many resamples of some groups at once. Group g of resample b is the group b × groups + g."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import GROUP
from frame_metrics._engines.contract import Cells, Engine, Pass
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.resampled import kernels
from frame_metrics._engines.resampled.draws import DrawnRuns, Draws
from frame_metrics._engines.rows import Rows
from frame_metrics._kernels.choice import KernelJob
from frame_metrics._kernels.jit import read_only

T = TypeVar("T")

# The column that says where in the pool of `Draws` a row reads how often it is drawn.
OFFSET = "<offset>"

RESAMPLED_SUMS = KernelJob("resampled sums", compile_seconds=0.6)


def repeated_rows(original: Rows, draws: Draws, resamples: range) -> Rows:
    """The definition: each row written out as often as it is drawn."""
    times = draws.times(original.columns[OFFSET].to_numpy(), resamples)
    resample, row = np.divmod(np.repeat(np.arange(times.size), times.ravel()), original.length)
    return Rows.grouped(
        {alias: values.gather(row) for alias, values in original.columns.items()},
        resample * original.n_groups + original.group_codes[row],
        len(resamples) * original.n_groups,
    )


class ResampledEngine(Engine):
    """The same aggregates, over original rows that are sorted and summed only once.

    It starts with no resample at all. A run on that prepares the rows, and shows what each
    resample will cost. Then `of` gives the engine for some resamples.
    """

    family_module = "resampled"

    def __init__(self, original: Rows, draws: Draws, all_resamples: int) -> None:
        self.original, self._all_resamples = original, all_resamples
        self.schema, self.keys = original.schema, (GROUP,)
        self.draws, self.resamples = draws, range(0)
        self._prepared: dict[Hashable, Any] = {}
        # The most cells that one resample has had, and whether a summary has asked for the rows.
        self.most_cells = original.n_groups
        self.has_written_rows = False

    def of(self, draws: Draws, resamples: range) -> Self:
        engine = copy.copy(self)
        engine.draws, engine.resamples = draws, resamples
        return engine

    @property
    def key_table(self) -> pl.DataFrame:
        return pl.DataFrame({GROUP: np.arange(self.n_groups)})

    @property
    def n_groups(self) -> int:
        return len(self.resamples) * self.original.n_groups

    def rows(self, purpose: str, way_out: str = "") -> Rows:
        self.has_written_rows = True
        return repeated_rows(self.original, self.draws, self.resamples)

    def pooled(self) -> Engine:
        return MemoryEngine(self.rows("a total").pooled())

    def with_group_values(self, values: Mapping[str, Floats]) -> Engine:
        return MemoryEngine(self.rows("a second pass").with_group_values(values))

    def aggregate(self, request: Pass) -> Cells:
        return self.aggregate_over(self.original, request)

    def aggregate_over(self, rows: Rows, request: Pass) -> Cells:
        """For rows that are made from the original ones, and have their groups and offsets."""
        # Rows of one cell and one offset are always drawn together, so they are added up first.
        by_offset = Pass((*request.by, OFFSET), request.aggregates)
        parts = self.prepared((rows, by_offset), lambda: MemoryEngine(rows).aggregate(by_offset))
        *keys, offsets = parts.keys
        # The parts are sorted, so those of one cell are a run of equal group and keys.
        labels = pl.DataFrame({str(i): key for i, key in enumerate([parts.group, *keys])})
        sizes = labels.to_struct().rle().struct.field("len").to_numpy()
        runs = DrawnRuns(offsets.to_numpy(), np.append(0, np.cumsum(sizes, dtype=np.int64)))
        self.most_cells = max(self.most_cells, len(sizes))
        is_compiled = self.repays(RESAMPLED_SUMS, 0.7e-9 * len(request.aggregates))
        reduce = kernels.aggregate if is_compiled else kernels.aggregate_in_numpy
        values = {
            term: self.run(reduce, runs, 1, parts.values[term], kernels.KINDS.index(term.op))[0]
            for term in request.aggregates
        }
        first, count = runs.ends[:-1], len(self.resamples)
        group = np.arange(count)[:, None] * self.original.n_groups + parts.group[first]
        return Cells(group.ravel(), [key.gather(np.tile(first, count)) for key in keys], values)

    def repays(self, job: KernelJob, seconds_a_draw: float) -> bool:
        """Whether to use a job's kernels, given what they save on one row in one resample."""
        seconds = seconds_a_draw * self.original.length * self._all_resamples
        return self.prepared(job, lambda: job.repays(seconds))

    def prepared(self, key: Hashable, prepare: Callable[[], T]) -> T:
        """Work on the original rows, such as sorting them, done once for all the resamples."""
        if key not in self._prepared:
            self._prepared[key] = prepare()
        result: T = self._prepared[key]
        return result

    def run(
        self, kernel: Callable[..., None], runs: DrawnRuns, results: int, *arguments: Any
    ) -> Floats:
        """Each of a kernel's results, with a value for every run in every resample."""
        if not self.resamples:
            return np.empty((results, 0))
        fixed = (read_only(one) if isinstance(one, np.ndarray) else one for one in arguments)
        return self.draws.run(kernel, self.resamples, runs, results, *fixed)
