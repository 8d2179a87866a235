"""Ops that make tiles or rearrange their elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tilery.ops.common import CONVERSION_TYPES, index_of, lazy_constant
from tilery.ops.indexing import index_matches, interleaved, tiled_bits
from tilery.plugin import (
    INT_TILE,
    NUMBER_TILE,
    TILE,
    Array,
    Attribute,
    Code,
    Context,
    Effects,
    Family,
    Field,
    KernelFault,
    Kind,
    LazyTile,
    Op,
    Operand,
    Parser,
    Register,
    Result,
    Run,
    Syntax,
    Value,
    axis_bits,
    axis_range,
    forward,
    ir,
    kind_of,
    moved_by,
    numerics,
    per_block,
    same_element,
    same_rank,
    same_type,
    tile_of,
    where_defined,
)

family = Family("shape", effects=Effects.PURE, batched=True)

SOURCE, RESULT = Operand("source", TILE), Result("result", TILE)
INDICES = Operand("indices", tile_of(ir.I32, scalar=True), variadic=True)
SAME_ELEMENT, SAME_RANK = same_element("source", "result"), same_rank("source", "result")


def rearrangement(name: str, fields: list[Field], **options: Any) -> Callable[[Callable[[Op], Run]], object]:
    """Declare an op whose result has only its operands' elements."""
    return lambda execute: family.op(name, fields, undefined=moved_by(execute), **options)(execute)


def shape_problem(result: ir.TileType, wanted: list[int]) -> str | None:
    return None if list(result.shape) == wanted else f"the result must have shape {wanted}, not be a {result}"


def batch_of(tile: Array, rank: int) -> tuple[int, ...]:
    return tile.shape[: tile.ndim - rank]


def is_type_of_value(op: Op) -> str | None:
    value, result = op.attributes["value"].type, op.results[0].type
    return None if value == result else f"the result must be a {value}, as the value is, not {result}"


def parse_constant(parser: Parser, op: Op) -> None:
    parser.read("$value")
    op.results = (Value(op.attributes["value"].type),)


@family.op(
    "constant",
    [Attribute("value", Kind.DENSE), Result("result", NUMBER_TILE)],
    opcode=16,
    syntax=Syntax(parse_constant, lambda printer, op: printer.write("$value")),
    rules=[is_type_of_value],
    lower=lambda code: lazy_constant(code, code.op.results[0].tile, code.op.attributes["value"].data),
)
def constant(op: Op) -> Run:
    """A tile of given elements."""
    tile = op.attributes["value"].array()[np.newaxis]
    return lambda context: tile


def counts_fit(op: Op) -> str | None:
    result = op.results[0].tile
    if result.rank != 1:
        return f"the result must have rank 1, not be a {result}"
    if result.size > 1 << (1 if result.element is ir.I1 else result.element.bits):
        return f"{result.element} cannot count {result.size} elements"
    return None


def as_ramp(op: Op, general: Run) -> Run:
    tile = op.results[0].tile
    if tile.element is ir.I1 or tile.size == 1:
        return general
    return lambda context: numerics.Ramp(np.zeros((1, 1), tile.dtype), (1,), tile.shape)


def lower_iota(code: Code) -> LazyTile:
    tile = code.op.results[0].tile
    return code.tile(tile.size, kind_of(tile.element), lambda at: at.indices(kind_of(tile.element)), 1)


@family.op(
    "iota",
    [Result("result", INT_TILE)],
    opcode=58,
    syntax=": type($result)",
    rules=[counts_fit],
    affine=as_ramp,
    lower=lower_iota,
)
def iota(op: Op) -> Run:
    """0, 1, 2 and so on."""
    result = op.results[0].tile
    return lambda context: numerics.wrap(np.arange(result.size), result.dtype)[np.newaxis]


def sizes_agree(op: Op) -> str | None:
    source, result = op.operand("source").tile, op.results[0].tile
    return None if source.size == result.size else f"{source} and {result} must have as many elements"


def reshaping_ramps(op: Op, general: Run) -> Run:
    """A ramp stays one if only axes of size 1 come or go."""
    source, shape = op.operand("source").shape, op.results[0].shape
    long_axes = [axis for axis, size in enumerate(source) if size > 1]
    keeps_axes = [source[axis] for axis in long_axes] == [size for size in shape if size > 1]

    def moved(per_axis: tuple[int, ...], filler: int) -> tuple[int, ...]:
        kept = (per_axis[axis] for axis in long_axes)
        return tuple([next(kept) if size > 1 else filler for size in shape])

    def run(context: Context, tile: Array | numerics.Ramp) -> Array | numerics.Ramp:
        if not (keeps_axes and isinstance(tile, numerics.Ramp)):
            return general(context, numerics.materialize(tile))
        batch, sizes = tile.base.shape[: -len(source)], tile.base.shape[-len(source) :]
        return numerics.Ramp(tile.base.reshape(batch + moved(sizes, 1)), moved(tile.steps, 0), shape)

    return run


@rearrangement(
    "reshape",
    [SOURCE, RESULT],
    opcode=91,
    syntax=f"$source {CONVERSION_TYPES}",
    rules=[SAME_ELEMENT, sizes_agree],
    affine=reshaping_ramps,
    lower=forward,
)
def reshape(op: Op) -> Run:
    """The same elements, in row-major order, in another shape."""
    rank, shape = op.operand("source").tile.rank, op.results[0].tile.shape
    return lambda context, source: source.reshape(batch_of(source, rank) + shape)


def only_ones_grow(op: Op) -> str | None:
    source, result = op.operand("source").tile, op.results[0].tile
    if all(size in (1, target) for size, target in zip(source.shape, result.shape)):
        return None
    return f"only dimensions of size 1 can grow, so {source} cannot become {result}"


def broadcasting_ramps(op: Op, general: Run) -> Run:
    shape = op.results[0].shape
    return lambda context, tile: (
        numerics.Ramp(tile.base, tile.steps, shape)
        if isinstance(tile, numerics.Ramp)
        else general(context, tile)
    )


def lower_broadcast(code: Code, source: LazyTile) -> LazyTile:
    return code.rearrange(source, tiled_bits(code.op.operand("source").shape, code.op.results[0].shape))


@rearrangement(
    "broadcast",
    [SOURCE, RESULT],
    opcode=11,
    syntax=f"$source {CONVERSION_TYPES}",
    rules=[SAME_ELEMENT, SAME_RANK, only_ones_grow],
    affine=broadcasting_ramps,
    lower=lower_broadcast,
)
def broadcast(op: Op) -> Run:
    """Repeat along the axes of size 1."""
    shape = op.results[0].tile.shape
    return lambda context, source: numerics.expand(source, shape)


def is_permuted(op: Op) -> str | None:
    source, result, axes = op.operand("source").tile, op.results[0].tile, op.attributes["permutation"]
    if source.rank < 2:
        return f"the source must have rank 2 or more, not be a {source}"
    if sorted(axes) != list(range(source.rank)):
        return f"the permutation must name each of the {source.rank} dimensions once, not {list(axes)}"
    return shape_problem(result, [source.shape[axis] for axis in axes])


def lower_permute(code: Code, source: LazyTile) -> LazyTile:
    shape, axes = code.op.operand("source").shape, code.op.attributes["permutation"]
    return code.rearrange(source, [bit for axis in axes[::-1] for bit in axis_bits(shape, axis)])


@rearrangement(
    "permute",
    [SOURCE, Attribute("permutation", Kind.INTS), RESULT],
    opcode=83,
    syntax=f"$source $permutation {CONVERSION_TYPES}",
    rules=[SAME_ELEMENT, SAME_RANK, is_permuted],
    lower=lower_permute,
)
def permute(op: Op) -> Run:
    """Reorder the axes."""
    permutation = op.attributes["permutation"]
    axes = [axis - len(permutation) for axis in permutation]
    return lambda context, source: source.transpose(*range(source.ndim - len(axes)), *axes)


def is_joined(op: Op) -> str | None:
    lhs, rhs, dim = op.operand("lhs").tile, op.operand("rhs").tile, op.attributes["dim"]
    if not 0 <= dim < lhs.rank:
        return f"dim {dim} is out of range for {lhs}"
    if any(a != b for axis, (a, b) in enumerate(zip(lhs.shape, rhs.shape)) if axis != dim):
        return f"the shapes of {lhs} and {rhs} may differ only along dim {dim}"
    shape = [a + b if axis == dim else a for axis, (a, b) in enumerate(zip(lhs.shape, rhs.shape))]
    return shape_problem(op.results[0].tile, shape)


def lower_cat(code: Code, lhs: LazyTile, rhs: LazyTile) -> LazyTile:
    return interleaved(code, lhs, rhs, axis_bits(code.op.results[0].shape, code.op.attributes["dim"])[-1])


@rearrangement(
    "cat",
    [Operand("lhs", TILE), Operand("rhs", TILE), Attribute("dim", Kind.INT), RESULT],
    opcode=12,
    syntax="$lhs, $rhs dim = $dim : type($lhs), type($rhs) -> type($result)",
    rules=[same_element("lhs", "rhs", "result"), same_rank("lhs", "rhs", "result"), is_joined],
    lower=lower_cat,
)
def cat(op: Op) -> Run:
    """Join two tiles along an axis."""
    rank = op.results[0].tile.rank

    def run(context: Context, *tiles: Array) -> Array:
        batch = np.broadcast_shapes(*(batch_of(tile, rank) for tile in tiles))
        spread = [np.broadcast_to(tile, batch + tile.shape[-rank:]) for tile in tiles]
        return np.concatenate(spread, axis=op.attributes["dim"] - rank)

    return run


def slice_problem(op: Op, whole: Value, part: Value) -> str | None:
    if any(n % size for n, size in zip(whole.tile.shape, part.tile.shape)):
        return f"the shape of {part.type} must divide that of {whole.type}"
    count = len(op.variadic("indices"))
    return None if count == whole.tile.rank else f"expected {whole.tile.rank} indices, not {count}"


def slice_index(
    batch: tuple[int, ...], whole: ir.TileType, part: ir.TileType, indices: tuple[Array, ...]
) -> tuple[object, ...]:
    """The NumPy index of each block's slice. An index out of range is undefined, and wraps around here."""
    starts = [
        index_of(index) % (n // size) * size for index, n, size in zip(indices, whole.shape, part.shape)
    ]
    if all(start.size == 1 for start in starts):
        return (..., *(slice(start.item(), start.item() + size) for start, size in zip(starts, part.shape)))
    blocks = [per_block(axis_range(batch, axis), part.rank) for axis in range(len(batch))]
    return (
        *blocks,
        *(per_block(start, part.rank) + axis_range(part.shape, axis) for axis, start in enumerate(starts)),
    )


def slice_exists(op: Op, verb: str, whole: Value, part: Value) -> Run:
    def check(context: Context, *operands: Any) -> KernelFault | None:
        for axis, (index, value) in enumerate(zip(operands[-1], op.variadic("indices"))):
            count = whole.shape[axis] // part.shape[axis]
            if (outside := where_defined(context, value, (index < 0) | (index >= count))).any():
                wanted = np.broadcast_to(index, outside.shape)[outside][0]
                message = (
                    f"{verb} of slice {wanted} along axis {axis}, "
                    f"where a tile of shape {list(whole.shape)} has only {count} of shape {list(part.shape)}"
                )
                hint = "the index counts slices, not elements"
                return context.fault("undefined-behavior", message, outside, hint=hint)
        return None

    return check


def slice_start(whole: Value, part: Value, indices: tuple[LazyTile, ...]) -> Register | int:
    """The row-major index of the slice's first element."""
    start: Any = 0
    for axis, (index, n, size) in enumerate(zip(indices, whole.shape, part.shape)):
        number: Any = index.value.resize("i64") if index.value.known is None else int(index.value.known)
        start += (number & n // size - 1) * (size << axis_bits(whole.shape, axis).start) if n > size else 0
    return start


def lower_extract(code: Code, source: LazyTile, indices: tuple[LazyTile, ...]) -> LazyTile:
    whole, part = code.op.operand("source"), code.op.results[0]
    return code.rearrange(source, tiled_bits(whole.shape, part.shape), slice_start(whole, part, indices))


@rearrangement(
    "extract",
    [SOURCE, INDICES, RESULT],
    opcode=38,
    syntax=f"$source[$indices] {CONVERSION_TYPES}",
    rules=[SAME_ELEMENT, SAME_RANK, lambda op: slice_problem(op, op.operand("source"), op.results[0])],
    precondition=lambda op: slice_exists(op, "extract", op.operand("source"), op.results[0]),
    lower=lower_extract,
)
def extract(op: Op) -> Run:
    """One slice of a tile that is cut into slices of the result's shape."""
    whole, part = op.operand("source").tile, op.results[0].tile
    return lambda context, source, indices: source[
        slice_index(batch_of(source, whole.rank), whole, part, indices)
    ]


def lower_insert(
    code: Code, source: LazyTile, destination: LazyTile, indices: tuple[LazyTile, ...]
) -> LazyTile:
    whole, part = code.op.results[0], code.op.operand("source")
    bits, start = tiled_bits(part.shape, whole.shape), slice_start(whole, part, indices)
    is_inside = index_matches(
        code, whole.tile.size, [at for at, bit in enumerate(bits) if bit is None], start
    )
    return code.map(source.kind, Register.select, is_inside, code.rearrange(source, bits), destination)


@rearrangement(
    "insert",
    [SOURCE, Operand("destination", TILE), INDICES, RESULT],
    opcode=118,
    since=(13, 4),
    syntax="$source, $destination[$indices] : type($source), shared_type($result $destination)",
    rules=[
        same_type("destination", "result"),
        SAME_ELEMENT,
        SAME_RANK,
        lambda op: slice_problem(op, op.results[0], op.operand("source")),
    ],
    precondition=lambda op: slice_exists(op, "insert", op.results[0], op.operand("source")),
    lower=lower_insert,
)
def insert(op: Op) -> Run:
    """A tile with one slice replaced."""
    whole, part = op.results[0].tile, op.operand("source").tile

    def run(context: Context, source: Array, destination: Array, indices: tuple[Array, ...]) -> Array:
        batch = np.broadcast_shapes(
            batch_of(source, part.rank),
            batch_of(destination, whole.rank),
            *(index.shape for index in indices),
        )
        result = np.broadcast_to(destination, batch + whole.shape).copy()
        result[slice_index(batch, whole, part, indices)] = source  # type: ignore[index]
        return result

    return run
