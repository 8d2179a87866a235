"""What each kind of atomic does to memory."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial

import numpy as np

from tilery.ops.atomics.sequence import in_sequence
from tilery.ops.common import format_of, intrinsic
from tilery.plugin import Array, Change, Formula, Register, ir, numerics

_LONGEST_SUM, _CROWD = 4096, 8
_UFUNCS: dict[str, np.ufunc] = {
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "add": np.add,
    "addf": np.add,
    "max": np.maximum,
    "min": np.minimum,
    "umax": np.maximum,
    "umin": np.minimum,
}
_FORMULAS: dict[str, Formula] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "add": operator.add,
    "max": intrinsic("smax"),
    "min": intrinsic("smin"),
    "umax": intrinsic("umax"),
    "umin": intrinsic("umin"),
}


def modification(mode: str, is_float: bool, wants_old: bool) -> Change:
    if mode == "xchg":
        return exchange
    if is_float and mode in ("max", "min"):
        return partial(
            in_sequence, combine=partial(numerics.extreme, largest=mode == "max", propagate_nan=False)
        )
    ufunc = _UFUNCS[mode]

    def change(cells: Array, indices: Array, operands: Sequence[Array]) -> Array | None:
        [values] = operands
        if cells.dtype == np.float32 and (_has_tiny(values) or _has_tiny(cells[indices])):
            return in_sequence(cells, indices, operands, _add_flushing, _running_sum_flushing)
        dtype = cells.dtype
        if mode in ("umax", "umin"):
            cells, values = numerics.bits_of(cells), numerics.bits_of(values)
        if not wants_old:
            ufunc.at(cells, indices, values)
            return None
        running = partial(ufunc.accumulate, dtype=cells.dtype)
        return in_sequence(cells, indices, [values], ufunc, running).view(dtype)

    return change


def modification_formula(mode: str, element: ir.ElementType) -> Formula:
    if mode == "xchg":
        return lambda old, new: new
    if not element.is_float:
        return _FORMULAS[mode]
    formulas = numerics.formulas
    add = formulas.flushing(operator.add) if element is ir.F32 else operator.add
    return formulas.in_format(add, format_of(element))


def swap_formula(old: Register, expected: Register, new: Register) -> Register:
    return old.bits().equals(expected.bits()).select(new, old)


def exchange(cells: Array, indices: Array, operands: Sequence[Array]) -> Array:
    return in_sequence(cells, indices, operands, lambda old, new: new, lambda values: values)


exchange.overwrites = True  # type: ignore[attr-defined]


def compare_and_swap(cells: Array, indices: Array, operands: Sequence[Array]) -> Array:
    def swap(old: Array, expected: Array, new: Array) -> Array:
        return np.where(numerics.bits_of(old) == numerics.bits_of(expected), new, old)

    if len(indices) < _CROWD:
        return in_sequence(cells, indices, operands, swap)
    # Of the many that try one lock, the first wins and the rest change nothing. That needs no turns.
    expected = numerics.bits_of(operands[0])
    found, lanes = cells[indices], np.arange(len(indices))
    hits = lanes[numerics.bits_of(found) == expected]
    taken, first = np.unique(indices[hits], return_index=True)
    if len(taken):
        winners, at = hits[first], np.minimum(taken.searchsorted(indices), len(taken) - 1)
        cells[taken] = operands[1][winners]
        later = lanes[(taken[at] == indices) & (lanes > winners[at])]
        found[later] = cells[indices[later]]
        if (numerics.bits_of(found[later]) == expected[later]).any():
            found[later] = in_sequence(cells, indices[later], [each[later] for each in operands], swap)
    return found


def _has_tiny(values: Array) -> bool:
    """Whether sums of these can be subnormal."""
    return bool(((np.abs(values) < 2.0**-100) & (values != 0)).any())


def _running_sum_flushing(values: Array) -> Array:
    """Sum at full speed, and start again after each partial sum that has to be flushed."""
    sums, start = numerics.flush_subnormals(values), 0
    while start < len(sums) - 1:
        run = np.add.accumulate(sums[start : start + _LONGEST_SUM])
        flushed = numerics.flush_subnormals(run)
        changed = np.flatnonzero((flushed == 0) & (run != 0))
        good = changed[0] + 1 if len(changed) else len(run)
        sums[start : start + good] = flushed[:good]
        start += good - 1
    sums[0] = values[0]
    return sums


def _add_flushing(a: Array, b: Array) -> Array:
    """The card's atomic f32 addition flushes subnormals."""
    flush = numerics.flush_subnormals
    return flush(flush(a) + flush(b))
