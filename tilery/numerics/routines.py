"""Formulas as compiled routines on arrays. Through these the interpreter gets the bits of native code."""

from __future__ import annotations

from functools import cache

import numpy as np

from tilery import llvm
from tilery.numerics import formulas
from tilery.numerics.formats import Array, Format, bits_of, format_of


def evaluate(formula: formulas.Formula, *operands: Array) -> Array:
    """A formula of f32s or f64s, on floats of one format and rounded to it. It needs `llvm.available()`."""
    routine = _routine(formula, format_of(operands[0]), len(operands))
    return routine(*map(_held, operands)).view(operands[0].dtype)


def convert(values: Array, target: Format) -> Array:
    return _conversion(format_of(values), target)(_held(values)).view(target.dtype)


def _held(values: Array) -> Array:
    return values if values.itemsize >= 4 else bits_of(values)


@cache
def _routine(formula: formulas.Formula, form: Format, count: int) -> np.ufunc:
    kind = formulas.kind_of(form)
    return llvm.ufunc(formulas.in_format(formula, form), [kind] * count, kind)


@cache
def _conversion(source: Format, target: Format) -> np.ufunc:
    def formula(x: llvm.Register) -> llvm.Register:
        return formulas.convert(formulas.widen(x, source), target)

    return llvm.ufunc(formula, [formulas.kind_of(source)], formulas.kind_of(target))
