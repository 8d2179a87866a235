"""Ops that make tiles or rearrange their elements."""

from __future__ import annotations

import numpy as np

from tilery.ops.common import CONVERSION_TYPES, index_of
from tilery.plugin import (
    INT_TILE,
    NUMBER_TILE,
    TILE,
    Array,
    Attribute,
    Context,
    Effects,
    Family,
    Kind,
    Op,
    Operand,
    Result,
    Run,
    axis_range,
    ir,
    numerics,
    per_block,
    tile_of,
)

family = Family("shape", effects=Effects.PURE, batched=True)

SOURCE, RESULT = Operand("source", TILE), Result("result", TILE)
INDICES = Operand("indices", tile_of(ir.I32, scalar=True), variadic=True)


def batch_of(tile: Array, rank: int) -> tuple[int, ...]:
    return tile.shape[: tile.ndim - rank]


@family.op(
    "constant",
    [Attribute("value", Kind.DENSE), Result("result", NUMBER_TILE)],
    opcode=16,
    syntax="$value : type($result)",
)
def constant(op: Op) -> Run:
    """A tile of given elements."""
    tile = op.attributes["value"].array()[np.newaxis]
    return lambda context: tile


@family.op("iota", [Result("result", INT_TILE)], opcode=58, syntax=": type($result)")
def iota(op: Op) -> Run:
    """0, 1, 2 and so on."""
    result = op.results[0].tile
    return lambda context: numerics.wrap(np.arange(result.size), result.dtype)[np.newaxis]


@family.op("reshape", [SOURCE, RESULT], opcode=91, syntax=f"$source {CONVERSION_TYPES}")
def reshape(op: Op) -> Run:
    """The same elements, in row-major order, in another shape."""
    rank, shape = op.operand("source").tile.rank, op.results[0].tile.shape
    return lambda context, source: source.reshape(batch_of(source, rank) + shape)


@family.op("broadcast", [SOURCE, RESULT], opcode=11, syntax=f"$source {CONVERSION_TYPES}")
def broadcast(op: Op) -> Run:
    """Repeat along the axes of size 1."""
    shape = op.results[0].tile.shape
    return lambda context, source: np.broadcast_to(source, batch_of(source, len(shape)) + shape)


@family.op(
    "permute",
    [SOURCE, Attribute("permutation", Kind.INTS), RESULT],
    opcode=83,
    syntax=f"$source $permutation {CONVERSION_TYPES}",
)
def permute(op: Op) -> Run:
    """Reorder the axes."""
    permutation = op.attributes["permutation"]
    axes = [axis - len(permutation) for axis in permutation]
    return lambda context, source: source.transpose(*range(source.ndim - len(axes)), *axes)


@family.op(
    "cat",
    [Operand("lhs", TILE), Operand("rhs", TILE), Attribute("dim", Kind.INT), RESULT],
    opcode=12,
    syntax="$lhs, $rhs dim = $dim : type($lhs), type($rhs) -> type($result)",
)
def cat(op: Op) -> Run:
    """Join two tiles along an axis."""
    rank = op.results[0].tile.rank

    def run(context: Context, *tiles: Array) -> Array:
        batch = np.broadcast_shapes(*(batch_of(tile, rank) for tile in tiles))
        spread = [np.broadcast_to(tile, batch + tile.shape[-rank:]) for tile in tiles]
        return np.concatenate(spread, axis=op.attributes["dim"] - rank)

    return run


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


@family.op("extract", [SOURCE, INDICES, RESULT], opcode=38, syntax=f"$source[$indices] {CONVERSION_TYPES}")
def extract(op: Op) -> Run:
    """One slice of a tile that is cut into slices of the result's shape."""
    whole, part = op.operand("source").tile, op.results[0].tile
    return lambda context, source, indices: source[
        slice_index(batch_of(source, whole.rank), whole, part, indices)
    ]


@family.op(
    "insert",
    [SOURCE, Operand("destination", TILE), INDICES, RESULT],
    opcode=118,
    since=(13, 4),
    syntax="$source, $destination[$indices] : type($source), shared_type($result $destination)",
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
