"""The precondition of an access through a view: its tile is not wholly outside, and fits if it says so."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilery.ops.memory.views import TensorView, Tiling
from tilery.plugin import Array, Context, KernelFault, Op, Run, numerics, per_block

_OUTSIDE_HINT = (
    "a padding value covers only a tile that overhangs; check the grid, or skip this tile with an `if`"
)
_PROMISE_HINT = "promise `inbounds` (check_bounds=False) only for tiles that fit"


def within_view(op: Op) -> Run:
    tiling = Tiling(op)
    view, names = tiling.type, list(op.operands)
    view_position, index_position = names.index("view"), names.index("index")
    promised = op.attributes["inbounds"] or (False,) * len(view.tile_shape)

    def check(context: Context, *operands: Any) -> KernelFault | None:
        tensor, indices = operands[view_position], operands[index_position]
        outside: Any
        overhangs: Any
        for axis, (index, size, step) in enumerate(zip(indices, view.tile_shape, tiling.steps)):
            extent = tensor.extents[view.dim_map[axis]]
            if axis == view.sparse_dim:
                index = numerics.interpret(index, signed=True)
                beyond = (index < 0) | (index >= per_block(extent, 1))
                outside, overhangs = beyond.all(axis=-1), beyond.any(axis=-1)
                index = np.where(beyond, index, np.iinfo(index.dtype).min).max(axis=-1)
            else:
                # Only a gather/scatter view can start below 0. An index, unlike a start, cannot overflow.
                at = numerics.interpret(index, signed=view.sparse_dim is not None).astype(np.int64)
                least = 0 if view.sparse_dim is None else 1 - size
                outside = (at < least) | (at >= -(-extent // step))
                overhangs = promised[axis] and (at < 0) | (at * step + size > extent)
            if outside.any():
                return fault(context, tensor, index, axis, outside, "lies wholly outside", _OUTSIDE_HINT)
            if promised[axis] and overhangs.any():
                problem = "is promised in bounds, but overhangs"
                return fault(context, tensor, index, axis, overhangs, problem, _PROMISE_HINT)
        return None

    def fault(
        context: Context, tensor: TensorView, index: Array, axis: int, blocks: Array, problem: str, hint: str
    ) -> KernelFault:
        blocks = np.broadcast_to(blocks, context.batch)
        base, extent, at = (
            int(np.broadcast_to(scalars, blocks.shape)[blocks][0])
            for scalars in (tensor.base, tensor.extents[view.dim_map[axis]], index)
        )
        home = context.launch.allocation_at(base)
        return context.fault(
            "out-of-bounds",
            f"the tile of shape {list(view.tile_shape)} with index {at} along axis {axis} {problem} "
            f"{home.name if home else 'its array'}, whose view has {extent} elements along it",
            blocks,
            hint=hint,
        )

    return check
