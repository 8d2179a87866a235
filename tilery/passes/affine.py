"""Keeping address arithmetic as a formula.

Most tiles of pointers are `base + block * size + arange(size)`. As a `Ramp` they cost a number for each block
instead of one for each element. Ops that are declared `affine` take ramps, and for all others this pass
puts a `tilery.materialize` in between.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping

from tilery.ir import Op, Region, Value
from tilery.passes.rewriting import is_pure, with_operands, with_regions
from tilery.plugin import TILE, Effects, Family, Operand, OpSpec, Result, Role, numerics

MATERIALIZE = "tilery.materialize"

family = Family("tilery.passes", effects=Effects.PURE, batched=True)
family.declare(
    MATERIALIZE,
    [Operand("ramp", TILE), Result("result", TILE)],
    syntax="$ramp : shared_type($ramp $result)",
    execute=lambda op: lambda context, ramp: numerics.materialize(ramp),
    elementwise=True,
    summary="Write out the elements of a tile that may be a formula.",
)


def takes_ramps(op: Op, spec: OpSpec) -> bool:
    if spec.affine is None or not spec.batched:
        return False
    return not is_pure(op, spec) or (
        all(map(_may_be_ramp, op.inputs())) and all(result.shape for result in op.results)
    )


def materialize_ramps(entry: Op, specs: Mapping[str, OpSpec]) -> Op:
    ramps: set[Value] = set()

    def rewritten(region: Region, outer: ChainMap[Value, Value]) -> Iterator[Op]:
        arrays = outer.new_child()
        added: list[Op] = []

        def given(field: Operand, value: Value) -> Value:
            if value not in ramps or (is_affine and field.role in (Role.DATA, Role.ADDRESS)):
                return value
            if value not in arrays:
                arrays[value] = Value(value.type)
                added.append(Op(MATERIALIZE, {"ramp": value}, {}, (arrays[value],), location=op.location))
            return arrays[value]

        for op in region.ops:
            spec = specs[op.name]
            if (is_affine := takes_ramps(op, spec)) and is_pure(op, spec):
                ramps.update(filter(_may_be_ramp, op.results))
            op = with_operands(op, spec, given)
            yield from added
            added.clear()
            yield with_regions(op, lambda inner: rewritten(inner, arrays))

    return with_regions(entry, lambda body: rewritten(body, ChainMap()))


def _may_be_ramp(value: Value) -> bool:
    return bool(value.shape) and value.tile.dtype.kind == "i"
