"""Saying the facts of a launch in the terms of `cuda.tile.compilation`."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any

from tilery.cutile import frontend, layout
from tilery.cutile.frontend import compilation
from tilery.cutile.parameters import AggregateFacts, ArrayFacts, ConstantFacts, Facts, ListFacts


def signature(facts: Sequence[Facts], symbol: str | None = None) -> Any:
    version = max(map(_lowest_convention, facts), default=1)
    convention = compilation.CallingConvention.from_code(f"t{version}")
    return compilation.KernelSignature([constraint(part, version) for part in facts], convention, symbol)


def constraint(facts: Facts, convention: int) -> Any:
    if isinstance(facts, ArrayFacts):
        return _array_constraint(facts, convention)
    if isinstance(facts, ListFacts):
        item = _array_constraint(facts.item, convention)
        return compilation.ListConstraint(item, alias_groups=(), elements_may_alias=True)
    if isinstance(facts, ConstantFacts):
        return compilation.ConstantConstraint(
            struct.unpack("d", facts.bits)[0] if facts.bits else facts.value
        )
    if isinstance(facts, AggregateFacts):
        parts = [constraint(part, convention) for part in facts.parts]
        if facts.cls is tuple:
            return compilation.TupleConstraint(parts)
        return compilation.DataclassConstraint(facts.cls, parts)
    return compilation.ScalarConstraint(frontend.dtype_named(facts))


def _array_constraint(facts: ArrayFacts, convention: int) -> Any:
    dtype = frontend.dtype_named(facts.dtype)
    aligned_stride = layout.DIVISOR * 8 // dtype.bitwidth
    # The first convention has no constant extents, and cuda-tile 1.4 no word for them.
    extents = _constants(facts.static_extents, [unit and convention > 1 for unit in facts.unit_extents])
    return compilation.ArrayConstraint(
        dtype,
        len(extents),
        index_dtype=frontend.dtype_named(facts.index_dtype),
        stride_lower_bound_incl=0,
        alias_groups=(),
        may_alias_internally=not facts.disjoint,
        stride_constant=_constants(facts.static_strides, facts.unit_strides),
        stride_divisible_by=[aligned_stride if aligned else 1 for aligned in facts.aligned_strides],
        shape_divisible_by=[layout.DIVISOR if divisible else 1 for divisible in facts.divisible_extents],
        base_addr_divisible_by=layout.DIVISOR if facts.aligned else 1,
        **({"shape_constant": extents} if _any_known(extents) else {}),
    )


def _constants(static: Sequence[int | None], units: Sequence[bool]) -> list[int | None]:
    return [1 if unit else number for number, unit in zip(static, units)]


def _any_known(numbers: Sequence[int | None]) -> bool:
    return any(number is not None for number in numbers)


def _lowest_convention(facts: Facts) -> int:
    if isinstance(facts, ArrayFacts):
        return 2 if any(facts.unit_extents) or _any_known(facts.static_extents) else 1
    if isinstance(facts, ListFacts):
        return _lowest_convention(facts.item)
    if isinstance(facts, AggregateFacts):
        return max([2 if facts.cls is tuple else 3, *map(_lowest_convention, facts.parts)])
    if isinstance(facts, ConstantFacts) and facts.cls not in (bool, int, float):
        return 3
    return 1
