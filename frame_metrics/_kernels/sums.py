"""Aggregate many terms by group in one pass, as a program for the vector machine."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._core.terms import ALWAYS, COLUMN_LEAVES, Term, walk
from frame_metrics._kernels import machine
from frame_metrics._kernels.jit import read_only
from frame_metrics._kernels.threads import in_threads, spans

# numba compiles once for each length of a tuple, so the columns are padded to one of these.
COLUMN_COUNTS = (16, 256)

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


@lru_cache(maxsize=128)
def assemble(aggregates: tuple[Term, ...]) -> Program:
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
    return Program(
        np.array(instructions, np.int64).reshape(-1, 5), np.array(outputs), columns, values
    )


def aggregate(
    program: Program, columns: Sequence[Array], length: int, codes: Ints | None, size: int
) -> Floats:
    """A row for each aggregate, with its value for each code. Without codes there is one group."""
    instructions, inputs = program.instructions.copy(), []
    for index, column in enumerate(columns):
        instructions[index, 0], dtype = _LOADS.get(column.dtype.kind, _LOADS["f"])
        inputs.append(read_only(column.astype(dtype, copy=False)).view(np.uint8))
    count = next(count for count in COLUMN_COUNTS if count >= len(inputs))
    padded = (*inputs, *[read_only(np.empty(0, np.uint8))] * (count - len(inputs)))
    groups = read_only(np.empty(0, np.int64) if codes is None else codes)

    def run(span: slice) -> Floats:
        registers = _aligned(len(program.starting_values), machine.BLOCK + 8)
        registers[:] = program.starting_values[:, None]
        state = np.tile(np.arange(len(registers) + 1), (3, 1))
        totals = np.empty((size, len(program.outputs) + 1))
        machine.run(
            instructions,
            program.outputs,
            padded,
            groups,
            span.start,
            span.stop,
            registers,
            state,
            totals,
        )
        return totals

    # Short spans keep running sums, and so their rounding, small. Each costs a table of totals.
    totals, *others = in_threads(run, spans(length, max(1 << 20, 64 * size)), "Summing")
    for other in others:
        machine.merge(program.outputs, other, totals)
    return totals.T[:-1]


def _aligned(rows: int, width: int) -> Floats:
    """A matrix that starts on a cache line, so that no vector straddles two."""
    room = np.empty(rows * width + 8)
    skip = -room.ctypes.data % 64 // 8
    return room[skip : skip + rows * width].reshape(rows, width)
