"""Sorting and searching within a tile, for trying out top-k routing, sampling and bucketing in Tile IR.

Integers count as signed. NaN is greater than every number, and the two zeros are equal.
"""

import numpy as np

from tilery.plugin import (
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
    flag,
    ir,
    numerics,
    tile_of,
)

family = Family("sorting")

KEYS = tile_of(ir.I8, ir.I16, ir.I32, ir.I64, *ir.FLOAT_TYPES)
INDICES = tile_of(ir.I32)


def comparable(keys: Array) -> Array:
    """NumPy orders NaN reliably only in its own float types."""
    return keys if keys.dtype.kind == "i" else numerics.widen(keys)


def dim_is_an_axis(op: Op) -> str | None:
    dim, tile = op.attributes["dim"], op.operand("keys").tile
    return None if 0 <= dim < tile.rank else f"{tile} has no axis {dim}"


def one_index_per_key(op: Op) -> str | None:
    expected = ir.TileType(op.operand("keys").tile.shape, ir.I32)
    return None if op.results[-1].type == expected else f"the indices must be {expected}"


def edges_fit_the_keys(op: Op) -> str | None:
    edges, element = op.operand("edges").tile, op.operand("keys").tile.element
    return (
        None if edges.rank == 1 and edges.element is element else f"the edges must be a vector of {element}"
    )


@family.op(
    "sorting.sort",
    [
        Operand("keys", KEYS),
        Attribute("dim", Kind.INT),
        flag("descending"),
        Result("sorted", KEYS),
        Result("indices", INDICES),
    ],
    syntax="$keys along $dim ($descending)? : shared_type($keys $sorted) -> type($indices)",
    rules=[dim_is_an_axis, one_index_per_key],
    effects=Effects.PURE,
    batched=True,
)
def sort(op: Op) -> Run:
    """Sort along an axis, and give the index that each key had. Equal keys keep their order."""
    # Batch axes come first, so the tile's axes are counted from the right.
    axis = op.attributes["dim"] - op.operand("keys").tile.rank
    descending = op.attributes["descending"]

    def run(context: Context, keys: Array) -> tuple[Array, Array]:
        if descending:
            from_the_end = np.argsort(np.flip(comparable(keys), axis), axis, kind="stable")
            indices = keys.shape[axis] - 1 - np.flip(from_the_end, axis)
        else:
            indices = np.argsort(comparable(keys), axis, kind="stable")
        return np.take_along_axis(keys, indices, axis), indices.astype(np.int32)

    return run


@family.op(
    "sorting.search",
    [Operand("keys", KEYS), Operand("edges", KEYS), flag("right"), Result("indices", INDICES)],
    syntax="$keys in $edges ($right)? : type($keys), type($edges) -> type($indices)",
    rules=[edges_fit_the_keys, one_index_per_key],
    effects=Effects.MAY_FAULT,
)
def search(op: Op) -> Run:
    """Count the ascending edges below each key, or with `right` those not above it."""
    right = op.attributes["right"]

    # np.searchsorted takes one vector of edges, so this op is plain: it is called for each block.
    def run(context: Context, keys: Array, edges: Array) -> Array:
        edges = comparable(edges)
        if not np.array_equal(edges, np.sort(edges), equal_nan=True):
            raise context.fault("undefined-behavior", "the edges are not in ascending order")
        return np.asarray(np.searchsorted(edges, comparable(keys), "right" if right else "left"), np.int32)

    return run
