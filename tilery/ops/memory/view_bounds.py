"""The precondition of an access through a view: its tile is not wholly outside, and fits if it says so."""

from __future__ import annotations

from typing import Any

import numpy as np

from tilery.ops.memory.views import Tiling
from tilery.plugin import Array, Context, Element, KernelFault, Op, Run, numerics, per_block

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
                problem, hint = "lies wholly outside", _outside_hint(index, extent, step, outside)
            elif promised[axis] and overhangs.any():
                problem, hint, outside = "is promised in bounds, but overhangs", _PROMISE_HINT, overhangs
            else:
                continue
            base, length, culprit = (_first(each, outside) for each in (tensor.base, extent, index))
            home = context.launch.allocation_at(base)
            name = home.argument if home and isinstance(home.argument, str) else "view"
            all_axes = (
                ":" if i == view.sparse_dim else str(_first(each, outside)) for i, each in enumerate(indices)
            )
            message = (
                f"the tile of shape {list(view.tile_shape)} with index {culprit} along axis {axis} {problem} "
                f"{home.name if home else 'its array'}, whose view has {length} elements along it "
                f"(tile {name}[{', '.join(all_axes)}])"
            )
            tile = tuple(_first(each, outside) for each in indices) if view.sparse_dim is None else None
            element = Element(home, tile) if home else None
            return context.fault("out-of-bounds", message, outside, hint=hint, at=element)
        return None

    return check


def _first(scalars: Array, blocks: Array) -> int:
    """The scalar of the first of some blocks."""
    scalars, blocks = np.broadcast_arrays(scalars, blocks)
    return int(scalars[blocks][0])


def _outside_hint(indices: Array, extents: Array, step: int, outside: Array) -> str:
    """Indices that are all whole tiles apart, and would fit as offsets, were most likely meant as offsets."""
    index, extent = _first(indices, outside), _first(extents, outside)
    if step == 1 or not 0 < index < extent or (indices.astype(np.int64) % step).any():
        return _OUTSIDE_HINT
    hint = f"give a tile index, not an element offset as in Triton: {index // step} for element {index}"
    return f"{hint}. Otherwise, {_OUTSIDE_HINT}" if index == -(-extent // step) else hint
