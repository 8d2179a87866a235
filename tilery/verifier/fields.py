"""Checks an op's operands, results and attributes against its declaration."""

from __future__ import annotations

from typing import Any

from tilery import ir
from tilery.plugin.fields import Attribute, Enum, Kind
from tilery.plugin.spec import OpSpec
from tilery.verifier.types import type_problem

_HOLDERS: dict[Kind, type | tuple[type, ...]] = {
    Kind.FLAG: bool,
    Kind.BOOL: bool,
    Kind.INT: int,
    Kind.STRING: str,
    Kind.SYMBOL: str,
    Kind.TYPE: object,
    Kind.INTS: tuple,
    Kind.BOOLS: tuple,
    Kind.DENSE: ir.Dense,
    Kind.ARRAY: tuple,
    Kind.PREDICATE: (ir.DivBy, ir.Bounded, ir.SameElements),
    Kind.HINTS: dict,
}


def field_problem(op: ir.Op, spec: OpSpec) -> str | None:
    for attribute in spec.attributes:
        if problem := _attribute_problem(attribute, op.attributes.get(attribute.name)):
            return problem
    for operand in spec.operands:
        given = op.operands.get(operand.name)
        if given is None and not operand.optional:
            return f"the operand '{operand.name}' is missing"
        for value in given if isinstance(given, tuple) else () if given is None else (given,):
            if not operand.constraint.accepts(value.type):
                return f"operand '{operand.name}' must be {operand.constraint.description}, not {value.type}"
    if len(op.results) != len(spec.results):
        variadic = any(result.variadic for result in spec.results)
        if not variadic or len(op.results) < len(spec.results) - 1:
            return f"expected {len(spec.results)} results, not {len(op.results)}"
    for result, values in zip(spec.results, spec.split_results(op)):
        for value in values:
            if not result.constraint.accepts(value.type):
                return f"result '{result.name}' must be {result.constraint.description}, not {value.type}"
    if len(op.regions) != len(spec.regions):
        return f"expected {len(spec.regions)} regions, not {len(op.regions)}"
    return None


def shape_problem(op: ir.Op) -> str | None:
    """For an elementwise op."""
    tiles = [value.type for value in (*op.inputs(), *op.results) if isinstance(value.type, ir.TileType)]
    for tile in tiles:
        if tile.shape != tiles[0].shape:
            return f"operands and results must have the same shape, not {tiles[0]} and {tile}"
    return None


def _attribute_problem(attribute: Attribute, value: Any) -> str | None:
    kind = attribute.kind
    if value is None:
        return None if attribute.optional else f"the attribute '{attribute.name}' is missing"
    if isinstance(kind, Enum):
        allowed = kind.allowed or kind.cases
        if value in allowed:
            return None
        wanted = f"one of {', '.join(allowed)}" if len(allowed) > 1 else allowed[0]
        return f"'{attribute.name}' must be {wanted}, not {value}"
    if not isinstance(value, _HOLDERS[kind]):
        return f"'{attribute.name}' must be {kind.value}"
    if kind is Kind.SYMBOL and not value:
        return f"'{attribute.name}' must not be empty"
    return _content_problem(value) if kind in (Kind.DENSE, Kind.ARRAY, Kind.HINTS, Kind.TYPE) else None


def _content_problem(value: Any) -> str | None:
    """The readers limit how deep this goes."""
    if isinstance(value, tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return next(filter(None, map(_content_problem, items)), None)
    if isinstance(value, ir.DivBy) and (value.every is None) != (value.along is None):
        return "div_by needs both 'every' and 'along', or neither"
    return type_problem(value.type if isinstance(value, ir.Dense) else value)
