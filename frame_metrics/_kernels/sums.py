"""Aggregate many terms by group in one pass, as a program for the vector machine."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._core.terms import ALWAYS, COLUMN_LEAVES, Term, walk
from frame_metrics._kernels import machine
from frame_metrics._kernels.choice import KernelJob
from frame_metrics._kernels.jit import aligned_zeros, read_only
from frame_metrics._kernels.threads import in_threads, spans

# numba compiles once for each length of a tuple, so the columns are padded to this length.
MOST_COLUMNS = 16
_NO_COLUMN = read_only(np.empty(0, np.uint8))

SUMMING = KernelJob("summing", compile_seconds=7.0)

_LOADS = {
    "f": (machine.LOAD_FLOAT, np.float64),
    "i": (machine.LOAD_INT, np.int64),
    "b": (machine.LOAD_BOOL, np.bool_),
}


class Program(NamedTuple):
    # Rows of (opcode, target, three operands). Loads come first, one for each of the `columns`.
    instructions: Ints
    # Rows of (opcode, value, condition, spare register), one for each aggregate.
    outputs: Ints
    columns: tuple[Term, ...]
    starting_values: Floats
    aggregates: tuple[Term, ...]


def programs_that_repay(aggregates: tuple[Term, ...], length: int) -> list[Program]:
    """Empty unless the kernel repays. An aggregate that reads over MOST_COLUMNS is left out."""
    n_aggregates = sum(map(len, _batches(aggregates)))
    return _programs(aggregates) if SUMMING.repays(3e-9 * length * n_aggregates) else []


@lru_cache(maxsize=128)
def _programs(aggregates: tuple[Term, ...]) -> list[Program]:
    return [_assemble(batch) for batch in _batches(aggregates)]


@lru_cache(maxsize=128)
def _batches(aggregates: tuple[Term, ...]) -> list[tuple[Term, ...]]:
    """The aggregates in order, in batches that each read at most MOST_COLUMNS."""
    columns_of: dict[Term, set[Term]] = {}
    for term in walk(aggregates):
        columns = {term} if term.op in COLUMN_LEAVES else set()
        columns.update(*(columns_of[operand] for operand in term.operands))
        # One too many rules a term out. Keeping all would cost the square of their number.
        columns_of[term] = set(islice(columns, MOST_COLUMNS + 1))
    batches: list[list[Term]] = []
    in_batch: set[Term] = set()
    for term in aggregates:
        if len(columns := columns_of[term]) <= MOST_COLUMNS:
            if not batches or len(in_batch | columns) > MOST_COLUMNS:
                batches.append([])
                in_batch = set()
            batches[-1].append(term)
            in_batch |= columns
    return [*map(tuple, batches)]


def _assemble(aggregates: tuple[Term, ...]) -> Program:
    terms = list(walk(operand for term in aggregates for operand in term.operands))
    columns = tuple(term for term in terms if term.op in COLUMN_LEAVES)
    register = {term: index for index, term in enumerate(terms, machine.FIRST_FREE)}
    register[ALWAYS] = machine.TRUE
    instructions = [[0, register[term], index, 0, 0] for index, term in enumerate(columns)]
    for term in terms:
        if term.operands:
            operands = [register[operand] for operand in term.operands]
            unused = [machine.FALSE] * (3 - len(operands))
            instructions.append([machine.OPCODES[term.op], register[term], *operands, *unused])
    spares = machine.FIRST_FREE + len(terms)
    outputs = [
        [machine.OPCODES[term.op], *map(register.__getitem__, term.operands), spare]
        for spare, term in enumerate(aggregates, spares)
    ]
    values = np.zeros(spares + len(aggregates))
    values[machine.TRUE] = 1
    for term in terms:
        if term.op == "constant":
            values[register[term]] = term.args[0]
    steps = np.array(instructions, np.int64).reshape(-1, 5)
    return Program(steps, np.array(outputs), columns, values, aggregates)


def aggregate(
    program: Program,
    leaf_in: Callable[[slice, Term], Array],
    length: int,
    codes: Callable[[slice], Ints] | None,
    size: int,
) -> dict[Term, Floats]:
    """Each aggregate for each code below `size`. Without codes all rows are one group."""

    def run(span: slice) -> Floats:
        instructions, inputs = program.instructions.copy(), [_NO_COLUMN] * MOST_COLUMNS
        for index, leaf in enumerate(program.columns):
            column = leaf_in(span, leaf)
            instructions[index, 0], dtype = _LOADS.get(column.dtype.kind, _LOADS["f"])
            inputs[index] = read_only(column.astype(dtype, copy=False)).view(np.uint8)
        groups = read_only(codes(span) if codes else np.empty(0, np.int64))
        width = machine.BLOCK + 8
        registers = aligned_zeros(len(program.starting_values) * width).reshape(-1, width)
        registers[:] = program.starting_values[:, None]
        state = np.tile(np.arange(len(registers) + 1), (3, 1))
        totals = np.empty((size, len(program.outputs) + 1))
        rows = span.stop - span.start
        machine.run(
            instructions, program.outputs, tuple(inputs), groups, rows, registers, state, totals
        )
        return totals

    # Shorter spans round less, since their sums stay small. But each needs a table of totals.
    totals, *others = in_threads(run, spans(length, max(1 << 20, 64 * size)), "Summing")
    for other in others:
        machine.merge(program.outputs, other, totals)
    found = zip(program.aggregates, totals.T[:-1], strict=True)
    return {term: values[:1] if term.op == "example" else values for term, values in found}
