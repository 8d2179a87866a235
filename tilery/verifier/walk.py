"""The walk over a module."""

from __future__ import annotations

from tilery import ir
from tilery.errors import InvalidProgram
from tilery.plugin.registry import Registry


def verify(module: ir.Module, registry: Registry) -> None:
    """Raise `InvalidProgram` at the first op that breaks a rule."""
    for op in ir.Region(ops=module.ops).walk():
        spec = registry.specs[op.name]
        for operand in spec.operands:
            given = op.operands[operand.name]
            for value in given if isinstance(given, tuple) else () if given is None else (given,):
                if not operand.constraint.accepts(value.type):
                    problem = f"'{operand.name}' must be {operand.constraint.description}, not {value.type}"
                    raise InvalidProgram(f"{op.name}: {problem}", op.location or op.position)
