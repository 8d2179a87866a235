"""Which values each predicate of `assume` can be about."""

from __future__ import annotations

from tilery.ops.common import is_power_of_two
from tilery.plugin import Op, ir

_LARGEST_DIVISOR = 1 << 62


def predicate_suits_value(op: Op) -> str | None:
    predicate, subject = op.attributes["predicate"], op.operand("value").type
    tile = subject if isinstance(subject, ir.TileType) and not subject.element.is_float else None
    if isinstance(predicate, ir.DivBy):
        if tile is None and not isinstance(subject, ir.TensorViewType):
            return f"div_by applies only to a tile of integers or pointers or a tensor_view, not {subject}"
        return _divisor_problem(predicate, tile.shape if tile else ())
    if isinstance(predicate, ir.Bounded):
        if tile is None or not isinstance(tile.element, ir.NumberType):
            return f"bounded applies only to a tile of integers, not {subject}"
        return _bounds_problem(predicate, tile.element)
    if tile is None:
        return f"same_elements applies only to a tile of integers or pointers, not {subject}"
    if len(predicate.values) != tile.rank:
        return f"same_elements needs a size for each of the {tile.rank} axes, not {len(predicate.values)}"
    if not all(0 <= run <= size for run, size in zip(predicate.values, tile.shape)):
        return f"same_elements sizes {list(predicate.values)} are out of range for {tile}"
    return None


def _divisor_problem(predicate: ir.DivBy, shape: tuple[int, ...]) -> str | None:
    if not is_power_of_two(predicate.divisor) or predicate.divisor > _LARGEST_DIVISOR:
        return f"the divisor must be a power of two up to 2^62, not {predicate.divisor}"
    every, along = predicate.every, predicate.along
    if every is None or along is None:
        return None if every is along else "div_by needs both 'every' and 'along', or neither"
    if not shape:
        return "'every' and 'along' apply only to a tile with axes"
    if not 0 <= along < len(shape) or not 0 <= every <= shape[along]:
        return f"every {every} along {along} is out of range for the shape {list(shape)}"
    return None


def _bounds_problem(predicate: ir.Bounded, element: ir.NumberType) -> str | None:
    half = 1 << (ir.value_bits(element) - 1)
    bounds = [bound for bound in (predicate.lower, predicate.upper) if bound is not None]
    for bound in bounds:
        if not -half <= bound < half:
            return f"the bound {bound} is out of range for {element}"
    return None if bounds == sorted(bounds) else "the lower bound must not exceed the upper bound"
