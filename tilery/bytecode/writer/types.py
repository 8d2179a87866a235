"""The type table."""

from __future__ import annotations

from tilery import ir
from tilery.bytecode import format
from tilery.bytecode.format import TypeTag
from tilery.bytecode.writer.encoder import Encoder, Table, require
from tilery.plugin.fields import FIRST_VERSION, Version

_NUMBER_TAGS = {number: tag for tag, number in format.NUMBER_TAGS.items()}


class Types(Table):
    def __init__(self, version: Version) -> None:
        super().__init__()
        self._version = version
        self._known: dict[ir.Type, int] = {}

    def of(self, type: ir.Type) -> int:
        index = self._known.get(type)
        if index is None:
            index = self._known[type] = self.index(self._encode(type))
        return index

    def _encode(self, type: ir.Type) -> Encoder:
        match type:
            case ir.NumberType():
                return self._start(_NUMBER_TAGS[type], type)
            case ir.TokenType():
                return self._start(TypeTag.TOKEN, type)
            case ir.TileType():
                out = self._start(TypeTag.TILE, type).varints(self.of(type.element))
                out.integers("q", type.shape)
                return out
            case ir.PointerType():
                return self._addressed(TypeTag.POINTER, type, type.pointee)
            case ir.TensorViewType():
                return self._addressed(TypeTag.TENSOR_VIEW, type, type.element, type.shape, type.strides)
            case ir.TileViewType():
                return self._tile_view(type)
            case ir.FunctionType():
                out = self._start(TypeTag.FUNCTION, type).counted([*map(self.of, type.inputs)])
                return out.counted([*map(self.of, type.results)])

    def _start(self, tag: int, type: ir.Type) -> Encoder:
        require(format.TYPE_TAG_SINCE.get(tag, FIRST_VERSION), self._version, type)
        return Encoder().varints(tag)

    def _addressed(
        self,
        tag: TypeTag,
        type: ir.PointerType | ir.TensorViewType,
        element: ir.ElementType,
        *size_lists: tuple[int | None, ...],
    ) -> Encoder:
        out = self._start(tag, type)
        if self._version >= format.POINTER_FLAGS:
            out.varints(type.attribute is not None)
        out.varints(self.of(element))
        for sizes in size_lists:
            out.integers("q", [format.DYNAMIC if size is None else size for size in sizes])
        if type.attribute is not None:
            require(format.POINTER_ATTRIBUTE_SINCE[type.attribute], self._version, type)
            out.varints(ir.POINTER_ATTRIBUTES.index(type.attribute))
        return out

    def _tile_view(self, view: ir.TileViewType) -> Encoder:
        out = self._start(TypeTag[view.kind.upper()], view)
        flags_lead = self._version >= format.LEADING_VIEW_FLAGS
        if flags_lead:
            out.varints(view.padding_value is not None)
        out.integers("i", view.tile_shape)
        if view.traversal_strides is not None:
            out.integers("i", view.traversal_strides)
        out.varints(self.of(view.tensor))
        if view.sparse_dim is None:
            out.integers("i", view.dim_map)
        else:
            out.varints(view.sparse_dim)
        if not flags_lead:
            out.varints(view.padding_value is not None)
        if view.padding_value is not None:
            out.varints(ir.PADDING_VALUES.index(view.padding_value))
        return out
