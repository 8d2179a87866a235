"""Making views and asking about them. At run time every view is a `TensorView`; its tiling is in its type."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from tilery.ops.common import index_of
from tilery.ops.indexing import tiled_bits
from tilery.ops.memory.access_rules import pointer_type
from tilery.ops.memory.family import family
from tilery.ops.memory.view_syntax import SHAPE_QUERY_SYNTAX, TENSOR_VIEW_SYNTAX, rank_of
from tilery.plugin import (
    INT_SCALAR,
    POINTER_SCALAR,
    TENSOR_VIEW,
    TILE_VIEW,
    Array,
    Box,
    Code,
    Constraint,
    Context,
    KernelFault,
    LazyBox,
    LazyPlace,
    LazyTile,
    Op,
    Operand,
    Place,
    Register,
    Result,
    Run,
    axis_range,
    forward,
    forwarding,
    indexed_lanes,
    ir,
    kind_of,
    numerics,
    per_block,
    same_type,
    where_defined,
)


@dataclass(frozen=True, slots=True)
class TensorView:
    """A pointer, and an extent and a stride in elements for each axis: all int64 scalars."""

    base: Array
    extents: tuple[Array, ...]
    strides: tuple[Array, ...]

    def map_blocks(self, change: Callable[[Array], Array]) -> TensorView:
        return TensorView(
            change(self.base), tuple(map(change, self.extents)), tuple(map(change, self.strides))
        )


_WIDEST_LAZY_OFFSET = 54
"""In bits, of the elements along one axis."""


class LazyView(NamedTuple):
    """The same in native code."""

    base: Register
    extents: Sequence[Register]
    strides: Sequence[Register]


class Tiling:
    """Where the tiles of the view in one of an op's operands lie."""

    def __init__(self, op: Op, operand: str = "view") -> None:
        self.type = cast(ir.TileViewType, op.operand(operand).type)
        # A gather/scatter view counts its dense indices in elements.
        is_sparse = self.type.sparse_dim is not None
        self.steps = (
            (1,) * len(self.type.tile_shape)
            if is_sparse
            else self.type.traversal_strides or self.type.tile_shape
        )

    def place(self, tensor: TensorView, indices: Sequence[Array]) -> Place:
        view = self.type
        element, shape = view.tensor.element, view.tile_shape
        extents = tuple([tensor.extents[axis] for axis in view.dim_map])
        strides = tuple([tensor.strides[axis] for axis in view.dim_map])
        if view.sparse_dim is None:
            starts = tuple(map(index_of, indices, self.steps))
            return Box(element, shape, tensor.base, starts, extents, strides)
        positions = [self._gathered(axis, index) for axis, index in enumerate(indices)]
        return indexed_lanes(element, shape, tensor.base, positions, extents, strides)

    def lazy_place(self, code: Code, tensor: LazyView, indices: Sequence[LazyTile]) -> LazyPlace:
        view, sparse = self.type, self.type.sparse_dim
        starts = [
            code.builder.constant("i64", 0)
            if axis == sparse
            else index.value.resize("i64", signed=False) * step
            for axis, (index, step) in enumerate(zip(indices, self.steps))
        ]
        extents, strides = ([sizes[axis] for axis in view.dim_map] for sizes in tensor[1:])
        box = LazyBox(view.tensor.element, view.tile_shape, tensor.base, starts, extents, strides)
        if sparse is None:
            return box
        rows = code.map("i64", lambda index: index.resize("i64"), indices[sparse])
        upright = [size if axis == sparse else 1 for axis, size in enumerate(box.shape)]
        return box.lanes({sparse: code.rearrange(rows, tiled_bits(upright, box.shape))})

    def _gathered(self, axis: int, index: Array) -> Array:
        shape = self.type.tile_shape
        if axis != self.type.sparse_dim:
            return per_block(index_of(index), len(shape)) + axis_range(shape, axis)
        index = numerics.interpret(index, signed=True).astype(np.int64)
        return index.reshape(index.shape[:-1] + tuple(n if i == axis else 1 for i, n in enumerate(shape)))


def sizes_fill_view(op: Op) -> str | None:
    view, pointer = cast(ir.TensorViewType, op.results[0].type), pointer_type(op.operand("base"))
    if pointer != ir.PointerType(view.element, view.attribute):
        return (
            f"the base of this view must be a {ir.PointerType(view.element, view.attribute)}, not a {pointer}"
        )
    for name, sizes in ("dynamicShape", view.shape), ("dynamicStrides", view.strides):
        if len(op.variadic(name)) != sizes.count(None):
            return f"expected {sizes.count(None)} values in '{name}', not {len(op.variadic(name))}"
    return None


def lower_tensor_view(
    code: Code, base: LazyTile, shape: Sequence[LazyTile], strides: Sequence[LazyTile]
) -> LazyView:
    view = cast(ir.TensorViewType, code.op.results[0].type)

    def sizes(static: tuple[int | None, ...], dynamic: Sequence[LazyTile]) -> list[Register]:
        given = (tile.value.resize("i64", signed=False) for tile in dynamic)
        return [next(given) if size is None else code.builder.constant("i64", size) for size in static]

    def width(size: Register) -> Register:
        return 64 - code.builder.call("llvm.ctlz.i64", "i64", size, code.builder.constant("i1", 0))

    tensor = LazyView(base.value, sizes(view.shape, shape), sizes(view.strides, strides))
    for extent, stride in zip(*tensor[1:]):  # an offset in bytes must not wrap around into the array
        code.give_up_if(width(extent) + width(stride) > _WIDEST_LAZY_OFFSET)
    return tensor


@family.op(
    "make_tensor_view",
    [
        Operand("base", POINTER_SCALAR),
        Operand("dynamicShape", INT_SCALAR, variadic=True),
        Operand("dynamicStrides", INT_SCALAR, variadic=True),
        Result("result", TENSOR_VIEW),
    ],
    opcode=67,
    syntax=TENSOR_VIEW_SYNTAX,
    rules=[sizes_fill_view, same_type("dynamicShape", "dynamicStrides")],
    lower=lower_tensor_view,
)
def make_tensor_view(op: Op) -> Run:
    """A strided array at a pointer."""
    view = cast(ir.TensorViewType, op.results[0].type)

    def sizes(static: tuple[int | None, ...], dynamic: tuple[Array, ...]) -> tuple[Array, ...]:
        given = iter(dynamic)
        return tuple(
            [index_of(next(given)) if size is None else np.array([size], np.int64) for size in static]
        )

    return lambda context, base, shape, strides: TensorView(
        base, sizes(view.shape, shape), sizes(view.strides, strides)
    )


def cuts_operand(op: Op) -> str | None:
    given, wanted = op.operand("tensor_view").type, cast(ir.TileViewType, op.results[0].type).tensor
    return None if given == wanted else f"the operand is a {given}, but is used here as a {wanted}"


def tile_view_maker(kind: str, opcode: int, since: tuple[int, int], summary: str) -> None:
    made = Constraint(f"a {kind}", lambda t: isinstance(t, ir.TileViewType) and t.kind == kind)
    family.declare(
        f"make_{kind}",
        [Operand("tensor_view", TENSOR_VIEW), Result("result", made)],
        opcode=opcode,
        since=since,
        syntax="$tensor_view : type($result)",
        rules=[cuts_operand],
        execute=forwarding,
        lower=forward,
        summary=summary,
    )


tile_view_maker("partition_view", 66, (13, 1), "Cut a tensor into adjacent tiles.")
tile_view_maker("strided_view", 116, (13, 3), "Cut a tensor into tiles that overlap or leave gaps.")
tile_view_maker("gather_scatter_view", 115, (13, 3), "Make tiles from chosen rows of a tensor.")

Sizes = Callable[[TensorView], Sequence[Array]]
SIZES = Result("result", INT_SCALAR, variadic=True)


def one_size_per_axis(op: Op) -> str | None:
    rank = rank_of(op.operand("src").type)
    return (
        None
        if len(op.results) == rank
        else f"expected {rank} results, one for each axis, not {len(op.results)}"
    )


def shape_query(
    name: str, opcode: int, source: Constraint, sizes: Callable[[Op], Sizes], summary: str
) -> None:
    def execute(op: Op) -> Run:
        of, dtypes = sizes(op), [result.tile.dtype for result in op.results]
        return lambda context, tensor: tuple(map(numerics.wrap, of(tensor), dtypes))

    def fits(op: Op) -> Run:
        of = sizes(op)

        def check(context: Context, tensor: TensorView) -> KernelFault | None:
            for axis, (size, result) in enumerate(zip(of(tensor), op.results)):
                greatest = numerics.integer_range(result.tile.dtype, signed=False)[1]
                if (beyond := where_defined(context, op.operand("src"), size > greatest)).any():
                    message = f"the size {size.max()} of axis {axis} does not fit {result.tile.element}"
                    return context.fault("undefined-behavior", message, beyond, hint="ask for a wider type")
            return None

        return check

    def lower(code: Code, tensor: LazyView) -> list[LazyTile]:
        of: Any = sizes(code.op)
        return [
            LazyTile.of(size.resize(kind_of(r.tile.element))) for size, r in zip(of(tensor), code.op.results)
        ]

    family.declare(
        name,
        [Operand("src", source), SIZES],
        opcode=opcode,
        syntax=SHAPE_QUERY_SYNTAX,
        rules=[one_size_per_axis],
        execute=execute,
        lower=lower,
        precondition=fits,
        summary=summary,
    )


def tile_counts(op: Op) -> Sizes:
    tiling = Tiling(op, "src")
    return lambda tensor: [
        -(-tensor.extents[a] // step) for a, step in zip(tiling.type.dim_map, tiling.steps)
    ]


shape_query(
    "get_tensor_shape", 47, TENSOR_VIEW, lambda op: lambda tensor: tensor.extents, "A tensor's extents."
)
shape_query("get_index_space_shape", 45, TILE_VIEW, tile_counts, "How many tiles a view has along each axis.")
