"""Which types are well formed."""

from __future__ import annotations

import math
from collections.abc import Iterable

from tilery import ir, numerics
from tilery.limits import MAX_RANK, MAX_TILE_ELEMENTS


def type_problem(checked: ir.Type) -> str | None:
    """What is wrong with a type or its parts, if anything."""
    match checked:
        case ir.TileType():
            return _tile_problem(checked)
        case ir.PointerType():
            return _stored_problem("what a pointer points to", checked.pointee)
        case ir.TensorViewType():
            return _tensor_view_problem(checked)
        case ir.TileViewType():
            return _tile_view_problem(checked)
        case ir.FunctionType():
            return next(filter(None, map(type_problem, checked.inputs + checked.results)), None)
    return None


def _stored_problem(role: str, element: ir.Type) -> str | None:
    if isinstance(element, ir.NumberType) and element is not ir.I4:
        return None
    return f"{role} must be a number type other than i4, not {element}"


def _tile_problem(tile: ir.TileType) -> str | None:
    if not isinstance(tile.element, ir.NumberType | ir.PointerType):
        return f"a tile's element must be a number type or a pointer, not {tile.element}"
    if tile.rank > MAX_RANK:
        return f"a tile of rank {tile.rank} exceeds the rank limit of {MAX_RANK}"
    if any(size <= 0 for size in tile.shape):
        return f"dimensions must be positive, unlike those of {tile}"
    if math.prod(tile.shape) > MAX_TILE_ELEMENTS:
        return f"{tile} exceeds the tile size limit of {MAX_TILE_ELEMENTS} elements"
    if any(size & (size - 1) for size in tile.shape):
        return f"dimensions must be powers of two, unlike those of {tile}"
    if tile.element is ir.F4E2M1FN and tile.size % 2:
        return f"{tile} must have an even number of elements, since two share a byte"
    if tile.shape and isinstance(tile.element, ir.PointerType) and tile.element.pointee is ir.F4E2M1FN:
        return f"a tile of {tile.element} must be a scalar; 4-bit elements are reached through views"
    return type_problem(tile.element)


def _tensor_view_problem(view: ir.TensorViewType) -> str | None:
    if len(view.shape) > MAX_RANK:
        return f"a tensor_view of rank {len(view.shape)} exceeds the rank limit of {MAX_RANK}"
    if len(view.shape) != len(view.strides):
        return f"a tensor_view of rank {len(view.shape)} needs as many strides, not {len(view.strides)}"
    if not _all_positive(view.shape + view.strides, bits=64):
        return f"dimensions and strides must be positive 64-bit integers, unlike those of {view}"
    return _stored_problem("a tensor_view's element", view.element)


def _tile_view_problem(view: ir.TileViewType) -> str | None:
    if not isinstance(view.tensor, ir.TensorViewType):
        return f"a {view.kind} must be of a tensor_view, not {view.tensor}"
    rank = len(view.tile_shape)
    if rank == 0:
        return f"a {view.kind} cannot have tiles of rank 0"
    if rank != len(view.tensor.shape):
        return f"the tiles have rank {rank}, but the tensor_view has rank {len(view.tensor.shape)}"
    if problem := type_problem(view.tensor) or _tile_problem(view.tile):
        return problem
    if sorted(view.dim_map) != list(range(rank)):
        return f"dim_map must name each of the {rank} dimensions once, not {list(view.dim_map)}"
    strides = view.traversal_strides
    if strides is not None and (len(strides) != rank or not _all_positive(strides, bits=32)):
        return f"traversal_strides must be {rank} positive 32-bit integers, not {list(strides)}"
    if view.sparse_dim is not None and not 0 <= view.sparse_dim < rank:
        return f"sparse_dim {view.sparse_dim} is out of range for rank {rank}"
    return _padding_problem(view.padding_value, view.tensor.element)


def _padding_problem(padding: str | None, element: ir.ElementType) -> str | None:
    if padding in (None, "zero"):
        return None
    if not isinstance(element, ir.NumberType) or not element.is_float:
        reason = "is not a float type"
    elif padding in ("pos_inf", "neg_inf") and not numerics.FORMATS[element.name].has_infinity:
        reason = "has no infinity"
    elif padding == "nan" and not numerics.FORMATS[element.name].has_nan:
        reason = "has no NaN"
    else:
        return None
    return f"a view of {element} cannot be padded with {padding}, because {element} {reason}"


def _all_positive(sizes: Iterable[int | None], bits: int) -> bool:
    return all(size is None or 0 < size < 1 << (bits - 1) for size in sizes)
