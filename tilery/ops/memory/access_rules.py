"""Verifier rules for the ops that access memory, atomics included."""

from __future__ import annotations

from typing import cast

from tilery.plugin import Op, Rule, Value, ir, same_shape

_MULTIMEM_TYPES = (ir.I32, ir.I64, ir.F16, ir.BF16, ir.F32, ir.F64)


def _tile(op: Op, name: str) -> ir.TileType:
    return (op.results[0] if name == "result" else op.operand(name)).tile


def view_of(op: Op) -> ir.TileViewType:
    return cast(ir.TileViewType, op.operand("view").type)


def pointer_type(value: Value) -> ir.PointerType:
    return cast(ir.PointerType, value.tile.element)


def scope_fits_order(op: Op) -> str | None:
    order, scope = op.attributes["memory_ordering_semantics"], op.attributes["memory_scope"]
    if order == "weak" and scope:
        return f"a weak access must not have a memory scope, but this has '{scope}'"
    return f"a memory scope is required for '{order}'" if order != "weak" and not scope else None


def through_pointers(pointers: str, tile: str) -> list[Rule]:
    def points_to_tile(op: Op) -> str | None:
        pointer, element = pointer_type(op.operand(pointers)), _tile(op, tile).element
        if pointer.pointee != element:
            return f"'{pointers}' must point to {element}, as '{tile}' holds that, not be a {pointer}"
        return _multicast_problem(pointer.attribute, wanted=False)

    return [points_to_tile, same_shape(pointers, tile, "mask"), scope_fits_order]


def through_view(tile: str, multimem: bool = False) -> list[Rule]:
    def is_tile_of_view(op: Op) -> str | None:
        view = view_of(op)
        if _tile(op, tile) != view.tile:
            return f"'{tile}' must be the view's {view.tile}, not {_tile(op, tile)}"
        return _multicast_problem(view.tensor.attribute, wanted=multimem)

    return [_indices_fit, is_tile_of_view, scope_fits_order, _suits_multimem if multimem else _packs_nibbles]


def _multicast_problem(attribute: str | None, wanted: bool) -> str | None:
    if (attribute == "multicast") == wanted:
        return None
    return (
        "the view must be of a multicast pointer" if wanted else "only multimem ops take a multicast pointer"
    )


def _indices_fit(op: Op) -> str | None:
    view, indices, inbounds = view_of(op), op.variadic("index"), op.attributes["inbounds"]
    rank = len(view.tile_shape)
    if len(indices) != rank:
        return f"expected {rank} indices for this view, not {len(indices)}"
    if inbounds and len(inbounds) != rank:
        return f"expected {rank} entries in 'inbounds', not {len(inbounds)}"
    scalars = [index.tile for axis, index in enumerate(indices) if axis != view.sparse_dim]
    for scalar in scalars:
        if scalar.shape:
            return f"an index must be a scalar tile, not {scalar}"
        if scalar != scalars[0]:
            return f"the indices must have the same type, not {scalars[0]} and {scalar}"
    if view.sparse_dim is not None:
        sparse, size = indices[view.sparse_dim].tile, view.tile_shape[view.sparse_dim]
        if sparse.shape != (size,):
            return f"the index for sparse_dim must have shape [{size}], not be a {sparse}"
    return None


def _packs_nibbles(op: Op) -> str | None:
    view = view_of(op)
    if view.tensor.element.bits != 4:
        return None
    if view.tensor.strides.count(1) != 1:
        return "a view of 4-bit elements needs exactly one static stride of 1, along which they are packed"
    if view.sparse_dim == view.tensor.strides.index(1):
        return "sparse_dim must not be the dimension along which 4-bit elements are packed"
    return None


def _suits_multimem(op: Op) -> str | None:
    view = view_of(op)
    element, reduction = view.tensor.element, op.attributes.get("reduction")
    if view.kind != "partition_view":
        return f"the view must be a partition_view, not a {view.kind}"
    if element not in _MULTIMEM_TYPES:
        return f"the elements must be one of {', '.join(map(str, _MULTIMEM_TYPES))}, not {element}"
    if element.bits == 16 and (view.tile.size % 2 or view.tensor.strides.count(1) != 1):
        return f"{element} elements go in pairs: this needs an even tile and exactly one static stride of 1"
    extremes = ("min", "max") if element.bits == 16 and op.results[0].type != ir.TOKEN else ()
    if element.is_float and reduction not in (None, "add", *extremes):
        return f"the reduction '{reduction}' does not work with {element}"
    return None
