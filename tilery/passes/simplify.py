"""Leaving out what an interpreter need not run: tokens, assumptions, repeats and unused results."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress

from tilery.ir import Op, Region, TokenType, Value
from tilery.passes.rewriting import is_pure, with_operands, with_regions
from tilery.plugin import OpSpec, forwarding
from tilery.plugin.fields import Operand

Known = ChainMap[Hashable, tuple[Value, ...]]
"""The results of the pure ops that have run by some point, by what they compute."""


def simplify(entry: Op, specs: Mapping[str, OpSpec]) -> Op:
    same_as: dict[Value, Value] = {}
    used: set[Value] = set()
    first_token = next((value for value in entry.regions[0].ops[0].results if _is_token(value)), None)

    def substitute(field: Operand, value: Value) -> Value | None:
        if _is_token(value):  # a block runs its ops in order anyway
            return None if field.optional else first_token or value
        return same_as.get(value, value)

    def merged(region: Region, outer: Known) -> Iterator[Op]:
        known = outer.new_child()
        for op in region.ops:
            spec = specs[op.name]
            op = with_regions(with_operands(op, spec, substitute), lambda inner: merged(inner, known))
            results = op.results
            if spec.execute is forwarding and op.inputs()[0].type == results[0].type:
                results = (op.inputs()[0],)
            elif is_pure(op, spec):
                with suppress(TypeError):  # an attribute that cannot be hashed
                    results = known.setdefault(_computation(op), results)
            if results is op.results:
                yield op
            else:
                same_as.update(zip(op.results, results))

    def needed(region: Region) -> list[Op]:
        kept = []
        for op in reversed(region.ops):
            if not (used.isdisjoint(op.results) and is_pure(op, specs[op.name])):
                kept.append(with_regions(op, needed))
                used.update(op.inputs())
        return kept[::-1]

    return with_regions(with_regions(entry, lambda body: merged(body, ChainMap())), needed)


def _is_token(value: Value) -> bool:
    return isinstance(value.type, TokenType)


def _computation(op: Op) -> Hashable:
    return op.name, *op.operands.values(), *op.attributes.values(), *(value.type for value in op.results)
