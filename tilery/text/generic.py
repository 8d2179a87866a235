"""Reads MLIR's generic form: `"name"(operands) <{attributes}> (regions) {attributes} : type`."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from tilery import ir
from tilery.text.tree import Tree, subtrees

if TYPE_CHECKING:
    from tilery.text.statement import StatementParser

SEGMENT_SIZES = "operandSegmentSizes"


def read_generic(parser: StatementParser, generic: Tree) -> None:
    op, (uses, *parts, function_type) = parser.op, subtrees(generic)
    operands = [parser.use(token) for token in uses.children if token.type == "VALUE"]
    op.regions = ()
    for part in parts:
        if part.data == "regions":
            op.regions = tuple(map(parser.add_region, subtrees(part)))
        else:
            parser.read_dictionary(part)
    signature = parser.reader.read(function_type, "type")
    if len(signature.inputs) != len(operands):
        raise parser.error(f"expected a type for each of the {len(operands)} operands")
    for value, spelled in zip(operands, signature.inputs):
        parser.check_type(value, spelled)
    op.results = tuple(map(ir.Value, signature.results))
    remaining = iter(operands)
    for field, size in zip(parser.spec.operands, _segment_sizes(parser, len(operands))):
        values = tuple(islice(remaining, size))
        op.operands[field.name] = values if field.variadic else values[0] if values else None


def _segment_sizes(parser: StatementParser, count: int) -> tuple[int, ...]:
    """How many of the operands belong to each declared field."""
    fields = parser.spec.operands
    variable = sum(field.variadic or field.optional for field in fields)
    spare = count - (len(fields) - variable)
    sizes = parser.segment_sizes
    if sizes is None:
        if variable > 1 and spare > 0:
            raise parser.error(f"expected the attribute '{SEGMENT_SIZES}', to tell the operands apart")
        sizes = tuple(spare if field.variadic or field.optional else 1 for field in fields)
    fits = all(
        size == 1 or (size == 0 and field.optional) or (size >= 0 and field.variadic)
        for field, size in zip(fields, sizes)
    )
    if not fits or len(sizes) != len(fields) or sum(sizes) != count:
        names = ", ".join(field.name for field in fields)
        raise parser.error(f"{count} operands do not fit the operands of {parser.spec.name} ({names})")
    return sizes
