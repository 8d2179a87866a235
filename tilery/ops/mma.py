"""Matrix multiply and accumulate. Products are summed in f32 (f64 for f64), in an order that BLAS picks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from tilery.ops.common import SIGNS, format_of
from tilery.plugin import (
    Array,
    Attribute,
    Constraint,
    Context,
    Effects,
    Family,
    Field,
    Hazard,
    Op,
    Operand,
    PassesOn,
    Result,
    Run,
    along,
    any_of,
    flag,
    ir,
    numerics,
    same_element,
    same_rank,
    same_type,
    tile_of,
)


@PassesOn
def by_row_and_column(op: Op, operands: Sequence[Array], marks: Sequence[Array]) -> Array:
    """An undefined factor or scale spoils its own row or column, even where the other factor is zero."""
    lhs, rhs, acc, *scales = marks
    factors = zip([lhs, rhs, *scales], (-1, -2, -1, -2))
    return any_of(*(along(each, inner, keepdims=True) for each, inner in factors), acc)


family = Family("mma", effects=Effects.PURE, batched=True, undefined=by_row_and_column)

TYPES = "type($lhs), type($rhs), shared_type($result $acc)"
SCALE = tile_of(ir.F8E4M3FN, ir.F8E8M0FNU, ir.F8E5M3FNU)
SUMS: dict[ir.ElementType, tuple[ir.NumberType, ...]] = {
    **dict.fromkeys((ir.F8E4M3FN, ir.F8E5M2, ir.F16), (ir.F16, ir.F32)),
    **dict.fromkeys((ir.BF16, ir.TF32, ir.F32), (ir.F32,)),
    ir.F64: (ir.F64,),
}
RUN_LENGTHS: dict[tuple[ir.ElementType, ir.ElementType], tuple[int, ...]] = {
    (ir.F8E4M3FN, ir.F8E8M0FNU): (32,),
    (ir.F8E5M2, ir.F8E8M0FNU): (32,),
    (ir.F4E2M1FN, ir.F8E8M0FNU): (16, 32),
    (ir.F4E2M1FN, ir.F8E5M3FNU): (16, 32),
    (ir.F4E2M1FN, ir.F8E4M3FN): (16,),
}
"""How many elements share a scale, by the types of both."""


def matrices(factors: Constraint, sums: Constraint) -> list[Field]:
    return [Operand("lhs", factors), Operand("rhs", factors), Operand("acc", sums), Result("result", sums)]


def shapes_multiply(op: Op) -> str | None:
    lhs, rhs, acc = (op.operand(name).tile for name in ("lhs", "rhs", "acc"))
    if lhs.rank not in (2, 3):
        return f"the operands must have rank 2 or 3, not {lhs.rank}"
    *batch, rows, inner = lhs.shape
    if rhs.shape[:-1] != (*batch, inner) or acc.shape != (*batch, rows, rhs.shape[-1]):
        return f"the shapes must be [B,] M x K, K x N and M x N, not those of {lhs}, {rhs} and {acc}"
    return None


def sums_suit_factors(op: Op) -> str | None:
    factor, total = op.operand("lhs").tile.element, op.operand("acc").tile.element
    if total not in SUMS[factor]:
        return (
            f"products of {factor} must be accumulated in {' or '.join(map(str, SUMS[factor]))}, not {total}"
        )
    return None


def scales_suit_factors(op: Op) -> str | None:
    lhs, rhs, left, right = (op.operand(name).tile for name in ("lhs", "rhs", "lhs_scale", "rhs_scale"))
    *batch, rows, inner = lhs.shape
    runs = left.shape[-1]
    if left.shape != (*batch, rows, runs) or right.shape != (*batch, runs, rhs.shape[-1]):
        return f"the shapes of the scales must be [B,] M x S and S x N, not those of {left} and {right}"
    lengths = RUN_LENGTHS.get((lhs.element, left.element))
    if lengths is None:
        return f"factors of {lhs.element} cannot be scaled by {left.element}"
    if inner / runs not in lengths:
        wanted = " or ".join(map(str, lengths))
        return f"one {left.element} must scale {wanted} elements of {lhs.element}, not {inner / runs:g}"
    return None


PRODUCT = [
    same_type("acc", "result"),
    same_element("lhs", "rhs"),
    same_rank("lhs", "rhs", "acc"),
    shapes_multiply,
]


def row_major(tile: Array) -> Array:
    """BLAS picks its routine, and so its order of sums, by the layout. One layout gives one answer."""
    (rows, columns), (pitch, step) = tile.shape[-2:], tile.strides[-2:]
    usable = (
        min(rows, columns) > 1 and step == tile.itemsize and pitch >= columns * step and tile.flags.aligned
    )
    return tile if usable else tile.copy()


def multiply_add(lhs: Array, rhs: Array, acc: Array, longest_sum: int | None = None) -> Array:
    depth = longest_sum or lhs.shape[-1]
    lhs, rhs = row_major(lhs), row_major(rhs)
    product = np.matmul(lhs[..., :depth], rhs[..., :depth, :])
    for start in range(depth, lhs.shape[-1], depth):
        product += np.matmul(lhs[..., start : start + depth], rhs[..., start : start + depth, :])
    fits = acc.shape == product.shape or np.broadcast_shapes(acc.shape, product.shape) == product.shape
    return np.add(product, acc, out=product if fits else None)


@family.op(
    "mmaf",
    [
        *matrices(
            tile_of(ir.F16, ir.BF16, ir.F32, ir.F64, ir.TF32, ir.F8E4M3FN, ir.F8E5M2),
            tile_of(ir.F16, ir.F32, ir.F64),
        ),
        flag("fast_acc", (13, 3)),
    ],
    opcode=73,
    syntax=f"$lhs, $rhs, $acc $fast_acc : {TYPES}",
    rules=[*PRODUCT, sums_suit_factors],
)
def mmaf(op: Op) -> Run:
    """`lhs @ rhs + acc` for floats."""
    target = format_of(op.results[0].tile.element)
    element = op.operand("lhs").tile.element
    factor = tf32_factor if element is ir.TF32 else numerics.widen
    # Tensor cores round once for many products. BLAS rounds after each, which shows in a long sum.
    longest_sum = 32 if element is ir.F16 else None
    return lambda context, lhs, rhs, acc: numerics.convert(
        multiply_add(factor(lhs), factor(rhs), numerics.widen(acc), longest_sum), target
    )


def tf32_factor(tile: Array) -> Array:
    """Tensor cores ignore the low bits, which a tf32 read from memory may have set."""
    return (numerics.bits_of(tile) & 0xFFFFE000).view(np.float32)


def negative_scales(op: Op) -> Iterator[Hazard]:
    def test(result: Array, lhs: Array, rhs: Array, acc: Array, left: Array, right: Array) -> Array:
        return along(numerics.widen(left) < 0, -1, True) | along(numerics.widen(right) < 0, -2, True)

    if op.operand("lhs_scale").tile.element is ir.F8E4M3FN:
        yield Hazard(
            test, "a product with a negative scale", "a scale is negative here", "put the sign in the factor"
        )


@family.op(
    "mmaf_scaled",
    [
        *matrices(tile_of(ir.F8E4M3FN, ir.F8E5M2, ir.F4E2M1FN), tile_of(ir.F32)),
        Operand("lhs_scale", SCALE),
        Operand("rhs_scale", SCALE),
    ],
    opcode=114,
    since=(13, 3),
    syntax=f"$lhs, $rhs, $acc, $lhs_scale, $rhs_scale : {TYPES}, type($lhs_scale), type($rhs_scale)",
    rules=[
        *PRODUCT,
        same_element("lhs_scale", "rhs_scale"),
        same_rank("lhs", "lhs_scale", "rhs_scale"),
        scales_suit_factors,
    ],
    hazards=negative_scales,
)
def mmaf_scaled(op: Op) -> Run:
    """`mmaf` with a scale for each run of elements along K."""

    def scaled(tile: Array, scale: Array, axis: int) -> Array:
        # In f64, since one side's scale may overflow f32 where the other's makes up for it.
        scale = numerics.widen(scale).astype(np.float64)
        return numerics.widen(tile) * scale.repeat(tile.shape[axis] // scale.shape[axis], axis)

    def run(
        context: Context, lhs: Array, rhs: Array, acc: Array, lhs_scale: Array, rhs_scale: Array
    ) -> Array:
        return multiply_add(scaled(lhs, lhs_scale, -1), scaled(rhs, rhs_scale, -2), acc).astype(np.float32)

    return run


@family.op(
    "mmai",
    [
        *matrices(tile_of(ir.I8), tile_of(ir.I32)),
        Attribute("signedness_lhs", SIGNS),
        Attribute("signedness_rhs", SIGNS),
    ],
    opcode=74,
    syntax=f"$lhs, $rhs, $acc $signedness_lhs $signedness_rhs : {TYPES}",
    rules=PRODUCT,
)
def mmai(op: Op) -> Run:
    """`lhs @ rhs + acc` for 8-bit integers, saturating to i32."""
    signs = [op.attributes[f"signedness_{side}"] == "signed" for side in ("lhs", "rhs")]

    def run(context: Context, lhs: Array, rhs: Array, acc: Array) -> Array:
        # f64 holds these sums exactly, and BLAS has no integer routines.
        lhs, rhs = (
            numerics.interpret(tile, signed).astype(np.float64) for tile, signed in zip((lhs, rhs), signs)
        )
        return numerics.to_integer(multiply_add(lhs, rhs, acc), acc.dtype, signed=True)

    return run
