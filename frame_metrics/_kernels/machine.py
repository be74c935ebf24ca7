"""A small vector machine for row terms.

It takes a block of rows at a time, runs each instruction over the whole block, and adds the results
to their groups. Any mix of metrics is thereby one compiled function, and no formula is repeated.

A condition is held as 0s and 1s, with its count of 1s. Most conditions, such as "is not missing",
hold in all rows of a block or in none. Logic on those needs no loop: its result is in some register
already, and the target just points there.
"""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._kernels.jit import kernel, relaxed_kernel

BLOCK = 1024
FALSE, TRUE, FIRST_FREE = range(3)

ADD, SUB, MUL, DIV, ABS, WHERE, POW, SQRT, LOG, LOG1P, EXP, FLOOR, FLOAT32 = range(13)
EQ, LT, LE, IS_NUMBER, AND, OR, NOT, LOAD_FLOAT, LOAD_INT, LOAD_BOOL = range(13, 23)
SUM, MIN, MAX, EXAMPLE = range(23, 27)
_NAMES = """add sub mul div abs where pow sqrt log log1p exp floor float32
eq lt le is_number and or not load_float load_int load_bool sum min max example"""
OPCODES = {name: code for code, name in enumerate(_NAMES.split())}


@kernel
def run(
    instructions: Ints,
    outputs: Ints,
    columns: tuple[Array, ...],
    groups: Ints,
    length: int,
    registers: Floats,
    state: Ints,
    totals: Floats,
) -> None:
    """Fill `totals`, whose last column is a spare. An example goes in the first row."""
    # For each register: the one that holds its values, and how many of them are true.
    # `queue` is working space for `_accumulate`.
    source, trues, queue = state[0], state[1], state[2]
    for group in range(len(totals)):
        for output in range(len(outputs)):
            totals[group, output] = 0.0 if outputs[output, 0] == SUM else np.nan
    for start in range(0, length, BLOCK):
        n = min(BLOCK, length - start)
        trues[FALSE], trues[TRUE] = 0, n
        for step in instructions:
            opcode, target = step[0], step[1]
            if opcode >= LOAD_FLOAT:
                trues[target] = _load(opcode, columns[step[2]], start, registers[target, :n])
                continue
            a, b, c = source[step[2]], source[step[3]], source[step[4]]
            source[target] = _shortcut(opcode, a, b, c, trues[a], trues[b], n, target)
            if source[target] != target:
                continue
            if opcode >= EQ:
                trues[target] = _test(opcode, registers[target, :n], registers[a], registers[b])
            else:
                _compute(opcode, registers[target, :n], registers[a], registers[b], registers[c])
        _accumulate(outputs, groups[start : start + n], n, registers, source, trues, queue, totals)


@kernel
def merge(outputs: Ints, more: Floats, totals: Floats) -> None:
    for group in range(len(totals)):
        for output in range(len(outputs)):
            totals[group, output] = _merged(
                outputs[output, 0], totals[group, output], more[group, output]
            )


@kernel
def _merged(opcode: int, old: float, new: float) -> float:
    if opcode == SUM:
        return old + new
    is_beyond = new < old if opcode == MIN else new > old
    return new if is_beyond or np.isnan(old) else old


@kernel
def _shortcut(
    opcode: int, a: int, b: int, c: int, trues_in_a: int, trues_in_b: int, n: int, target: int
) -> int:
    """The register that already holds an instruction's result, or else `target`."""
    a_never, a_always = trues_in_a == 0, trues_in_a == n
    b_never, b_always = trues_in_b == 0, trues_in_b == n
    if opcode == AND:
        if a_never or b_always:
            return a
        if b_never or a_always:
            return b
    elif opcode == OR:
        if a_always or b_never:
            return a
        if b_always or a_never:
            return b
    elif opcode == NOT and (a_never or a_always):
        return TRUE if a_never else FALSE
    elif opcode == WHERE and (a_never or a_always):
        return b if a_always else c
    return target


@kernel
def _load(opcode: int, column: Array, start: int, out: Floats) -> int:
    trues = 0
    if opcode == LOAD_BOOL:
        flags = column[start : start + len(out)]
        for i in range(len(out)):
            out[i] = flags[i]
            trues += int(flags[i])
    elif opcode == LOAD_INT:
        integers = column[8 * start : 8 * (start + len(out))].view(np.int64)
        for i in range(len(out)):
            out[i] = integers[i]
    else:
        floats = column[8 * start : 8 * (start + len(out))].view(np.float64)
        for i in range(len(out)):
            out[i] = floats[i]
    return trues


@kernel
def _compute(opcode: int, out: Floats, a: Floats, b: Floats, c: Floats) -> None:
    if opcode == ADD:
        for i in range(len(out)):
            out[i] = a[i] + b[i]
    elif opcode == SUB:
        for i in range(len(out)):
            out[i] = a[i] - b[i]
    elif opcode == MUL:
        for i in range(len(out)):
            out[i] = a[i] * b[i]
    elif opcode == DIV:
        for i in range(len(out)):
            out[i] = a[i] / b[i]
    elif opcode == ABS:
        for i in range(len(out)):
            out[i] = abs(a[i])
    elif opcode == WHERE:
        for i in range(len(out)):
            then, otherwise = b[i], c[i]
            out[i] = then if a[i] != 0 else otherwise
    else:
        for i in range(len(out)):
            out[i] = _function(opcode, a[i], b[i])


@kernel
def _function(opcode: int, x: float, y: float) -> float:
    if opcode == LOG:
        return float(np.log(x))
    if opcode == LOG1P:
        return float(np.log1p(x))
    if opcode == EXP:
        return float(np.exp(x))
    if opcode == SQRT:
        return float(np.sqrt(x))
    if opcode == FLOOR:
        return float(np.floor(x))
    if opcode == FLOAT32:
        return float(np.float64(np.float32(x)))
    return float(x**y)


@relaxed_kernel("reassoc")
def _test(opcode: int, out: Floats, a: Floats, b: Floats) -> int:
    trues = 0.0
    if opcode in (EQ, IS_NUMBER, NOT):
        # IS_NUMBER is a == a. NOT is a == FALSE, which is the second operand where none is given.
        b = a if opcode == IS_NUMBER else b
        for i in range(len(out)):
            out[i] = flag = 1.0 if a[i] == b[i] else 0.0
            trues += flag
    elif opcode == LT:
        for i in range(len(out)):
            out[i] = flag = 1.0 if a[i] < b[i] else 0.0
            trues += flag
    elif opcode == LE:
        for i in range(len(out)):
            out[i] = flag = 1.0 if a[i] <= b[i] else 0.0
            trues += flag
    else:
        needed = 2.0 if opcode == AND else 1.0
        for i in range(len(out)):
            out[i] = flag = 1.0 if a[i] + b[i] >= needed else 0.0
            trues += flag
    return int(trues)


@relaxed_kernel("reassoc")
def _accumulate(
    outputs: Ints,
    groups: Ints,
    n: int,
    registers: Floats,
    source: Ints,
    trues: Ints,
    queue: Ints,
    totals: Floats,
) -> None:
    """Add a block to the totals. Its sums go in at once if all its rows are of one group."""
    group = groups[0] if len(groups) else 0
    differing = queued = 0
    for i in range(len(groups)):
        differing |= groups[i] ^ group
    for output in range(len(outputs)):
        opcode, spare = outputs[output, 0], outputs[output, 3]
        value, condition = source[outputs[output, 1]], source[outputs[output, 2]]
        if trues[condition] == 0 or (opcode == EXAMPLE and not np.isnan(totals[0, output])):
            continue
        if opcode != SUM:
            for i in range(n):
                if registers[condition, i]:
                    row = groups[i] if differing else group
                    if opcode == EXAMPLE:
                        row = 0
                    totals[row, output] = _merged(opcode, totals[row, output], registers[value, i])
            continue
        if trues[condition] < n:
            # Rows left out may hold NaN, so they cannot be multiplied away.
            _compute(
                WHERE,
                registers[spare, :n],
                registers[condition],
                registers[value],
                registers[FALSE],
            )
            value = spare
        if differing:
            source[spare], queue[queued] = value, output
            queued += 1
        else:
            block = 0.0
            for i in range(n):
                block += registers[value, i]
            totals[group, output] += block
    _add_by_group(outputs, groups, registers, source, queue[:queued], totals)


@kernel
def _add_by_group(
    outputs: Ints, groups: Ints, registers: Floats, source: Ints, queue: Ints, totals: Floats
) -> None:
    """Add the queued sums to their groups, several in each visit to a group's row."""

    def queued(place: int) -> tuple[np.uint64, Floats]:
        if place < len(queue):
            return np.uint64(queue[place]), registers[source[outputs[queue[place], 3]]]
        return np.uint64(len(outputs)), registers[FALSE]

    for place in range(0, len(queue), 4):
        (p, w), (q, x) = queued(place), queued(place + 1)
        (r, y), (s, z) = queued(place + 2), queued(place + 3)
        for i in range(len(groups)):
            group = np.uint64(groups[i])
            totals[group, p] += w[i]
            totals[group, q] += x[i]
            if place + 2 < len(queue):
                totals[group, r] += y[i]
                totals[group, s] += z[i]
