"""Makes a NumPy ufunc of a formula, so that NumPy does the broadcasting and frees the GIL."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from tilery.llvm.builder import Builder
from tilery.llvm.libraries import compiled, host
from tilery.llvm.registers import BITS, Register

_DTYPES = {"i8": np.uint8, "i16": np.uint16, "i32": np.uint32, "float": np.float32, "double": np.float64}
_NO_IDENTITY = -1
_kept: list[object] = []
"""NumPy points into these for as long as the process lasts."""


def ufunc(formula: Callable[..., Register], operands: Sequence[str], result: str) -> np.ufunc:
    """`formula` takes a register of each kind in `operands`. Integers are NumPy's unsigned ones."""
    library = compiled(_loop_text(formula, [*operands, result]))
    loops, data = (ctypes.c_void_p * 1)(library.address("loop")), (ctypes.c_void_p * 1)()
    types, name = bytes(np.dtype(_DTYPES[kind]).num for kind in (*operands, result)), b"formula"
    _kept.append((library, loops, data, types, name))
    made: np.ufunc = _from_func_and_data()(
        loops, data, types, 1, len(operands), 1, _NO_IDENTITY, name, name, 0
    )
    return made


def _loop_text(formula: Callable[..., Register], kinds: Sequence[str]) -> str:
    b, lanes = Builder(), host().vector_bytes // 4
    with b.function("loop", "ptr", "ptr", "ptr", "ptr") as (arrays, lengths, strides, _):
        length = b.load(lengths, "i64")
        starts = [b.load(arrays.at(n, "ptr"), "ptr") for n in range(len(kinds))]
        steps = [b.load(strides.at(n, "i64"), "i64") for n in range(len(kinds))]

        def run(
            first: Register | int, end: Register, width: int, places: Sequence[tuple[Register, Register]]
        ) -> None:
            with b.loop(first, end, width) as loop:
                *sources, target = (start.at(loop.index * step) for start, step in places)
                b.store(target, formula(*(b.load(at, kind, width) for at, kind in zip(sources, kinds))))

        # Vectors serve where each array is dense, or is an operand that repeats one element.
        suits, places = (length >= lanes) & steps[-1].equals(BITS[kinds[-1]] // 8), []
        for kind, start, step in zip(kinds[:-1], starts, steps):
            repeated = b.stack(lanes * 8)
            with b.when(suits):
                b.store(repeated, b.load(start, kind).splat(lanes))
            places.append((step.equals(0).select(repeated, start), step))
            suits &= step.equals(0) | step.equals(BITS[kind] // 8)
        whole = suits.select(length & -lanes, 0)
        run(0, whole, lanes, [*places, (starts[-1], steps[-1])])
        run(whole, length, 1, [*zip(starts, steps)])
    return b.text()


@cache
def _from_func_and_data() -> Any:
    """`PyUFunc_FromFuncAndData`, the second entry of the table that is NumPy's C interface."""
    from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

    pointer, text, number = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int
    open_capsule = ctypes.PYFUNCTYPE(ctypes.POINTER(pointer), ctypes.py_object, text)
    table = open_capsule(("PyCapsule_GetPointer", ctypes.pythonapi))(_multiarray_umath._UFUNC_API, None)
    return ctypes.PYFUNCTYPE(ctypes.py_object, pointer, pointer, text, *[number] * 4, text, text, number)(
        table[1]
    )
