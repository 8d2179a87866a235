"""Ops that hold a kernel to cuTile's own rules, which its Tile IR no longer shows. They compute nothing."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

import numpy as np

from tilery import ir, numerics, plugin
from tilery.errors import KernelFault
from tilery.plugin import Array, Attribute, Context, Element, Kind, Op, Operand, Run, where_defined
from tilery.plugin.registry import Registry
from tilery.program import Module

INDEX, SLICE = "cutile.index", "cutile.slice"
_INDEX_HINT = "with check_bounds=False each index must stay on its own axis; mask the lanes that overhang"
_SLICE_HINT = "a slice needs 0 <= start <= stop <= extent; clamp its ends with min and max"


def insert(module: Module, checks: dict[Op, Op]) -> None:
    """Put each check before the op that is its key."""
    if checks:
        module.registry = _with_checks(module.registry)
        for region in [region for op in ir.Region((), module.body.ops).walk() for region in op.regions]:
            for op in filter(checks.__contains__, list(region.ops)):
                checks[op].location = op.location
                region.ops.insert(region.ops.index(op), checks[op])


def _index_on_its_axes(op: Op) -> Run:
    shape = np.broadcast_shapes(*(value.shape for value in op.inputs()))

    def lanes(value: ir.Value, tile: Array) -> Array:
        """A tile with the axes of the access."""
        batch = tile.shape[: tile.ndim - len(value.shape)]
        return tile.reshape(batch + (1,) * (len(shape) - len(value.shape)) + value.shape)

    def check(context: Context, *operands: Any) -> KernelFault | None:
        base, extents, indices, masks = (
            list(map(lanes, op.variadic(name), tiles)) for name, tiles in zip(op.operands, operands)
        )
        indices = list(map(numerics.interpret, indices, op.attributes["signed"]))
        outside = np.zeros(context.batch + shape, bool)
        for index, extent in zip(indices, extents):
            outside |= (index < 0) | (index >= extent)
        for mask in masks:
            outside &= mask
        if outside.any():
            for value in op.inputs():
                outside &= lanes(value, where_defined(context, value, np.ones((1, *value.shape), bool)))
        if not outside.any():
            return None
        lane, blocks = plugin.first_lane(outside, len(shape))
        [pointer], sizes, culprit = (_first(outside, each) for each in (base, extents, indices))
        variable, array = _described(context, pointer, sizes)
        message = f"{variable}{culprit} is outside {array}, whose shape is {sizes}"
        message, at = message + plugin.in_tile(lane, len(shape)), _element(context, pointer, tuple(culprit))
        return context.fault("out-of-bounds", message, blocks, hint=_INDEX_HINT, at=at)

    return check


def _slice_on_its_axis(op: Op) -> Run:
    axis = op.attributes["axis"]

    def check(context: Context, base: Any, extents: Any, ends: Any) -> KernelFault | None:
        start, stop = ends
        blocks = (stop < start) | (start < 0) | (stop > extents[axis]) if extents else stop < start
        for value in op.inputs():
            blocks = where_defined(context, value, np.broadcast_to(blocks, context.batch))
        if not blocks.any():
            return None
        pointer, start, stop, *sizes = _first(blocks, [*base, *ends, *extents])
        call = f"slice(axis={axis}, start={start}, stop={stop}) of {_described(context, pointer, sizes)[1]}"
        call += f", whose extent along that axis is {sizes[axis]}," if sizes else ""
        fault = partial(context.fault, where=blocks, hint=_SLICE_HINT, at=_element(context, pointer))
        if stop < start:
            return fault("undefined-behavior", f"{call} runs backwards")
        return fault("out-of-bounds", f"{call} reaches outside it")

    return check


def _first(where: Array, tiles: list[Array]) -> list[int]:
    """The tiles' elements at the first place that is true."""
    return [int(np.broadcast_to(tile, where.shape).flat[where.argmax()]) for tile in tiles]


def _element(context: Context, base: int, index: tuple[int, ...] | None = None) -> Element | None:
    home = context.launch.allocation_at(base)
    return Element(home, index) if home else None


def _described(context: Context, base: int, shape: list[int]) -> tuple[str, str]:
    """What to call an array before an index, and in a sentence."""
    if (home := context.launch.allocation_at(base)) is None:
        return "index ", "its array"
    is_whole = base == home.pointer and shape in ([], list(home.array.shape))
    return str(home.argument), home.name if is_whole else f"a slice of {home.name}"


@cache
def _with_checks(registry: Registry) -> Registry:
    """`extents` is empty where the front end has removed them."""
    family = plugin.Family("cutile", effects=plugin.Effects.PURE, batched=True)
    for name, operands, attribute, precondition in [
        (INDEX, ["base", "extents", "indices", "masks"], Attribute("signed", Kind.BOOLS), _index_on_its_axes),
        (SLICE, ["base", "extents", "ends"], Attribute("axis", Kind.INT), _slice_on_its_axis),
    ]:
        fields: list[plugin.Field] = [*(Operand(each, variadic=True) for each in operands), attribute]
        syntax = " ".join(f"[${each}]" for each in operands)
        family.op(name, fields, syntax=syntax, precondition=precondition)(lambda op: lambda *_: None)
    return registry.extended([family])
