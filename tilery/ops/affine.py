"""A fast path for address arithmetic, as a wrapper of the ops that it is made of.

Most tiles of pointers are `base + block * size + arange(size)`. Kept as a `Ramp` they cost a number for each
block instead of one for each element, and memory moves them as strided boxes. The results are the same, but
other wrappers would see the ramps, so this is used only when there are none.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Generator
from typing import Any, TypeAlias, cast

import numpy as np

from tilery.numerics.ramps import Ramp, expand
from tilery.plugin import Array, Context, Op, Run, hookimpl, ir, numerics
from tilery.plugin.values import TakesDeferred, materialize

Tile: TypeAlias = Array | Ramp
Shortcut: TypeAlias = Callable[[Op, Run], Run | None]
"""From an op and its general `run` to one that takes ramps, or None if the op's types do not suit."""

name = "tilery.ops.affine"


@hookimpl(wrapper=True)
def tilery_execute(op: Op) -> Generator[None, Run, Run | TakesDeferred]:
    general = yield
    if op.name in ("load_ptr_tko", "store_ptr_tko"):
        return TakesDeferred(_through_pointers(general), defers=False)
    tiles = [value.type for value in (*op.inputs(), *op.results)]
    if op.name not in _SHORTCUTS or not all(isinstance(t, ir.TileType) and t.shape for t in tiles):
        return general
    shortcut = _SHORTCUTS[op.name](op, general)
    return general if shortcut is None else TakesDeferred(shortcut, defers=_is_word(op.results[0]))


def _through_pointers(general: Run) -> Run:
    return lambda context, pointers, *rest: general(
        context, pointers, *[materialize(context, v) for v in rest]
    )


def _is_word(value: ir.Value) -> bool:
    return value.tile.dtype.kind == "i"


def _on_elements(general: Run, context: Context, shape: tuple[int, ...], *ramps: Ramp) -> Array:
    """Run an elementwise op on just the elements that differ."""
    return expand(general(context, *[ramp.elements() for ramp in ramps]), shape)


def _exact_bounds(ramp: Ramp, signed: bool) -> tuple[int, int] | None:
    """Bounds on the values, unless one may have wrapped around or have a sign bit that counts as a digit."""
    low, high = ramp.bounds()
    least, greatest = numerics.integer_range(ramp.base.dtype, signed=True)
    return (low, high) if (least if signed else 0) <= low and high <= greatest else None


def _iota(op: Op, general: Run) -> Run | None:
    tile = op.results[0].tile
    if not _is_word(op.results[0]) or tile.size == 1:
        return None
    return lambda context: Ramp(np.zeros((1, 1), tile.dtype), (1,), tile.shape)


def _reshape(op: Op, general: Run) -> Run | None:
    source, shape = op.operand("source").tile.shape, op.results[0].tile.shape
    long_axes = [axis for axis, size in enumerate(source) if size > 1]
    if not _is_word(op.results[0]) or [source[axis] for axis in long_axes] != [n for n in shape if n > 1]:
        return None

    def moved(per_axis: tuple[int, ...], filler: int) -> tuple[int, ...]:
        kept = (per_axis[axis] for axis in long_axes)
        return tuple([next(kept) if size > 1 else filler for size in shape])

    def run(context: Context, tile: Tile) -> Tile:
        if not isinstance(tile, Ramp):
            return general(context, tile)
        batch, sizes = tile.base.shape[: -len(source)], tile.base.shape[-len(source) :]
        return Ramp(tile.base.reshape(batch + moved(sizes, 1)), moved(tile.steps, 0), shape)

    return run


def _broadcast(op: Op, general: Run) -> Run | None:
    shape = op.results[0].tile.shape
    return lambda context, tile: (
        Ramp(tile.base, tile.steps, shape) if isinstance(tile, Ramp) else expand(tile, shape)
    )


def _linear(combine: Callable[[Any, Any], Any]) -> Shortcut:
    def shortcut(op: Op, general: Run) -> Run | None:
        shape = op.results[0].tile.shape

        def run(context: Context, lhs: Tile, rhs: Tile) -> Tile:
            a, b = Ramp.of(lhs, shape), Ramp.of(rhs, shape)
            return Ramp(combine(a.base, b.base), tuple(map(combine, a.steps, b.steps)), shape).simplified()

        return run if _is_word(op.results[0]) else None

    return shortcut


def _muli(op: Op, general: Run) -> Run | None:
    shape = op.results[0].tile.shape

    def run(context: Context, lhs: Tile, rhs: Tile) -> Tile:
        a, b = Ramp.of(lhs, shape), Ramp.of(rhs, shape)
        for tile, ramp, factor in ((lhs, a, b.factor), (rhs, b, a.factor)):
            if factor == 1:
                return tile
            if factor is not None:
                return Ramp(
                    ramp.base * factor, tuple([step * factor for step in ramp.steps]), shape
                ).simplified()
        return _on_elements(general, context, shape, a, b)

    return run if _is_word(op.results[0]) else None


def _exti(op: Op, general: Run) -> Run | None:
    result, signed = op.results[0].tile, op.attributes["signedness"] == "signed"

    def run(context: Context, source: Tile) -> Tile:
        if isinstance(source, Ramp) and _exact_bounds(source, signed):
            return Ramp(source.base.astype(result.dtype), source.steps, result.shape)
        return _on_elements(general, context, result.shape, Ramp.of(source, result.shape))

    return run if _is_word(op.operand("source")) else None


def _offset(op: Op, general: Run) -> Run | None:
    result = op.results[0].tile
    size = cast(ir.PointerType, result.element).pointee.bits // 8

    def run(context: Context, pointers: Tile, elements: Tile) -> Tile:
        a, b = Ramp.of(pointers, result.shape), Ramp.of(elements, result.shape)
        if any(b.steps) and not _exact_bounds(b, signed=True):
            b = Ramp.of(b.materialize(), result.shape)
        steps = tuple([first + second * size for first, second in zip(a.steps, b.steps)])
        return Ramp(general(context, a.base, b.base), steps, result.shape).simplified()

    return run if size and _is_word(op.operand("offset")) else None


_ORDERINGS = {
    "less_than": operator.lt,
    "less_than_or_equal": operator.le,
    "greater_than": operator.gt,
    "greater_than_or_equal": operator.ge,
}


def _cmpi(op: Op, general: Run) -> Run | None:
    shape, signed = op.results[0].tile.shape, op.attributes["signedness"] == "signed"
    ordered = _ORDERINGS.get(op.attributes["comparison_predicate"])
    all_true = np.broadcast_to(True, (1, *shape))

    def run(context: Context, lhs: Tile, rhs: Tile) -> Array:
        a, b = Ramp.of(lhs, shape), Ramp.of(rhs, shape)
        if ordered and (isinstance(lhs, Ramp) or isinstance(rhs, Ramp)):
            left, right = _exact_bounds(a, signed), _exact_bounds(b, signed)
            if left and right and all(ordered(x, y) for x in left for y in right):
                return all_true
        return _on_elements(general, context, shape, a, b)

    return run if _is_word(op.operand("lhs")) else None


def _andi(op: Op, general: Run) -> Run | None:
    shape = op.results[0].tile.shape

    def run(context: Context, lhs: Array, rhs: Array) -> Array:
        return expand(general(context, numerics.compact(lhs), numerics.compact(rhs)), shape)

    return run if op.results[0].tile.element is ir.I1 else None


_SHORTCUTS: dict[str, Shortcut] = {
    "iota": _iota,
    "reshape": _reshape,
    "broadcast": _broadcast,
    "addi": _linear(operator.add),
    "subi": _linear(operator.sub),
    "muli": _muli,
    "exti": _exti,
    "offset": _offset,
    "cmpi": _cmpi,
    "andi": _andi,
}
