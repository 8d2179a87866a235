"""The text of the view ops whose operands or results follow from a type."""

from __future__ import annotations

from typing import cast

from tilery.plugin import Op, Parser, Printer, Syntax, Value, ir


def _parse_sizes(parser: Parser, name: str) -> list[int | Value]:
    sizes: list[int | Value] = []
    parser.expect(",", name, "=", "[")
    while not parser.accept("]"):
        if sizes:
            parser.expect(",")
        sizes.append(parser.operand() if parser.at_value() else parser.integer())
    return sizes


def _parse_tensor_view(parser: Parser, op: Op) -> None:
    parser.read("$base")
    shape, strides = _parse_sizes(parser, "shape"), _parse_sizes(parser, "strides")
    parser.expect(":")
    # The base's type is spelled if it has a pointer attribute, and then that of the dynamic sizes if any.
    spelled = parser.types()
    view = parser.type() if parser.accept("->") else spelled.pop()
    if not isinstance(view, ir.TensorViewType):
        raise parser.error(f"expected a tensor_view, found {view}")
    for name, sizes, static in ("shape", shape, view.shape), ("strides", strides, view.strides):
        given = [size if isinstance(size, int) else None for size in sizes]
        if given != list(static):
            shown = ", ".join("?" if size is None else str(size) for size in given)
            raise parser.error(f"{name} = [{shown}] does not match {view}")
    op.operands["dynamicShape"] = tuple(size for size in shape if isinstance(size, Value))
    op.operands["dynamicStrides"] = tuple(size for size in strides if isinstance(size, Value))
    base, *dynamic = op.inputs()
    if len(spelled) > bool(dynamic):
        parser.check_type(base, spelled.pop(0))
    if len(spelled) != bool(dynamic):
        raise parser.error("expected one type for all the dynamic sizes before '->', if there are any")
    for size in dynamic:
        parser.check_type(size, spelled[0])
    op.results = (Value(view),)


def _print_tensor_view(printer: Printer, op: Op) -> None:
    view = cast(ir.TensorViewType, op.results[0].type)
    base, *dynamic = op.inputs()
    names = map(printer.name, dynamic)
    shape, strides = (
        ", ".join(next(names) if size is None else str(size) for size in sizes)
        for sizes in (view.shape, view.strides)
    )
    spelled = ", ".join(str(value.type) for value in [base] * bool(view.attribute) + dynamic[:1])
    printer.text(f"{printer.name(base)}, shape = [{shape}], strides = [{strides}] :")
    printer.text(f"{spelled} -> {view}" if spelled else str(view))


def rank_of(view: ir.Type) -> int:
    tensor = view.tensor if isinstance(view, ir.TileViewType) else view
    return len(tensor.shape) if isinstance(tensor, ir.TensorViewType) else 0


def _parse_shape_query(parser: Parser, op: Op) -> None:
    parser.read("$src : type($src) ->")
    source, size = op.operand("src").type, parser.type()
    if not isinstance(source, ir.TensorViewType | ir.TileViewType):
        raise parser.error(f"expected a tensor_view or a tile view, found {source}")
    op.results = tuple(Value(size) for _ in range(rank_of(source)))


def _print_shape_query(printer: Printer, op: Op) -> None:
    if len({result.type for result in op.results}) == 1:
        printer.write("$src : type($src) -> shared_type($result)")
    else:
        printer.generic()


TENSOR_VIEW_SYNTAX = Syntax(_parse_tensor_view, _print_tensor_view)
SHAPE_QUERY_SYNTAX = Syntax(_parse_shape_query, _print_shape_query)
