"""Matrix multiply and accumulate. Products are summed in f32 (f64 for f64), in an order of BLAS's choosing."""

from __future__ import annotations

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
    Op,
    Operand,
    Result,
    Run,
    flag,
    ir,
    numerics,
    tile_of,
)

family = Family("mma", effects=Effects.PURE, batched=True)

TYPES = "type($lhs), type($rhs), shared_type($result $acc)"
SCALE = tile_of(ir.F8E4M3FN, ir.F8E8M0FNU, ir.F8E5M3FNU)


def matrices(factors: Constraint, sums: Constraint) -> list[Field]:
    return [Operand("lhs", factors), Operand("rhs", factors), Operand("acc", sums), Result("result", sums)]


def multiply_add(lhs: Array, rhs: Array, acc: Array) -> Array:
    # BLAS picks its routine, and so its order of sums, by the layout. One layout gives one answer.
    lhs, rhs = np.ascontiguousarray(lhs), np.ascontiguousarray(rhs)
    product = np.matmul(lhs, rhs)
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
    syntax=f"$lhs, $rhs, $acc ($fast_acc)? : {TYPES}",
)
def mmaf(op: Op) -> Run:
    """`lhs @ rhs + acc` for floats."""
    target = format_of(op.results[0].tile.element)
    factor = tf32_factor if op.operand("lhs").tile.element is ir.TF32 else numerics.widen
    return lambda context, lhs, rhs, acc: numerics.convert(
        multiply_add(factor(lhs), factor(rhs), numerics.widen(acc)), target
    )


def tf32_factor(tile: Array) -> Array:
    """Tensor cores ignore the low bits, which a tf32 read from memory may have set."""
    return (numerics.bits_of(tile) & 0xFFFFE000).view(np.float32)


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
