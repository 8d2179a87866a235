"""Matrix multiply and accumulate. `numerics.products` has the order of the sums."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from tilery.ops.common import SIGNS, format_of
from tilery.plugin import (
    Array,
    Attribute,
    Code,
    Constraint,
    Context,
    Effects,
    Family,
    Field,
    Hazard,
    LazyTile,
    Op,
    Operand,
    PassesOn,
    Register,
    Result,
    Run,
    Target,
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


def flops(op: Op) -> int:
    return 2 * op.results[0].tile.size * op.operand("lhs").tile.shape[-1]


family = Family("mma", effects=Effects.PURE, batched=True, undefined=by_row_and_column, mma_flops=flops)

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


def shape_of(op: Op) -> numerics.products.Shape:
    *batch, rows, columns = op.results[0].shape
    return numerics.products.Shape(batch[0] if batch else None, rows, columns, op.operand("lhs").shape[-1])


def product_of(op: Op, target: Target) -> numerics.products.Product:
    factor, total = (format_of(op.operand(name).tile.element) for name in ("lhs", "acc"))
    card = target.architecture if target.card_sums else None
    return numerics.products.product(factor, total, shape_of(op), card, bool(op.attributes["fast_acc"]))


def product_in_f64(op: Op) -> numerics.products.Product:
    return numerics.products.product(format_of(ir.F64), format_of(ir.F64), shape_of(op))


def lazy_product(code: Code, product: numerics.products.Product, *matrices: LazyTile) -> LazyTile:
    """Call the interpreter's routine. The factors are copied, since an argument's rows evict each other."""
    b, kind, (batch, m, n, k) = code.builder, matrices[2].kind, product.shape
    lhs, rhs, acc = map(code.cells, matrices)
    lhs_pitch, rhs_pitch = b.constant("i64", k), b.constant("i64", n)
    out, scratch = code.result_cells(kind), code.scratch(product.scratch_bytes)
    with b.loop(0, batch or 1) as loop:
        left, right = lhs.at(loop.index * m * lhs_pitch, kind), rhs.at(loop.index * k * rhs_pitch, kind)
        sums = (each.at(loop.index * (m * n), kind) for each in (acc, code.cells(out)))
        sizes = (b.constant("i64", size) for size in (m, n, k))
        b.call(
            code.external(product.address), "void", left, lhs_pitch, right, rhs_pitch, *sums, *sizes, scratch
        )
    return out


def lower_mmaf(code: Code, *matrices: LazyTile) -> LazyTile:
    formulas, forms = numerics.formulas, [format_of(value.tile.element) for value in code.op.inputs()]
    wide = [
        tile if form.dtype.itemsize >= 4 else code.map("float", partial(formulas.widen, source=form), tile)
        for tile, form in zip(matrices, forms)
    ]
    sums, kind = lazy_product(code, product_of(code.op, code.target), *wide), matrices[2].kind
    return sums if sums.kind == kind else code.map(kind, partial(formulas.convert, target=forms[2]), sums)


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
    takes_target=True,
    lower=lower_mmaf,
)
def mmaf(op: Op, target: Target) -> Run:
    """`lhs @ rhs + acc` for floats."""
    product, total = product_of(op, target), format_of(op.results[0].tile.element)
    return lambda context, *matrices: numerics.convert(product(*map(numerics.widen, matrices)), total)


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
    product = product_in_f64(op)

    def scaled(tile: Array, scale: Array, axis: int) -> Array:
        # In f64, since one side's scale may overflow f32 where the other's makes up for it.
        scale = numerics.widen(scale).astype(np.float64)
        return numerics.widen(tile) * scale.repeat(tile.shape[axis] // scale.shape[axis], axis)

    def run(
        context: Context, lhs: Array, rhs: Array, acc: Array, lhs_scale: Array, rhs_scale: Array
    ) -> Array:
        lhs, rhs = scaled(lhs, lhs_scale, -1), scaled(rhs, rhs_scale, -2)
        return product(lhs, rhs, acc.astype(np.float64)).astype(np.float32)

    return run


def lower_mmai(code: Code, lhs: LazyTile, rhs: LazyTile, acc: LazyTile) -> LazyTile:
    """The products are summed in the narrowest float that holds their sums exactly."""
    formulas, shape = numerics.formulas, shape_of(code.op)
    signs = [code.op.attributes[f"signedness_{side}"] == "signed" for side in ("lhs", "rhs")]
    form = format_of(ir.F32 if shape.k * 255 * 255 < 1 << 24 else ir.F64)
    kind = formulas.kind_of(form)
    factors = (
        code.map(kind, partial(formulas.from_integer, signed=signed, target=form), tile)
        for tile, signed in zip((lhs, rhs), signs)
    )
    zeros = LazyTile.of(code.builder.constant(kind, 0), acc.size)
    sums = lazy_product(code, numerics.products.product(form, form, shape), *factors, zeros)

    def total(new: Register, old: Register) -> Register:
        return formulas.to_integer(new.resize("double") + old.cast("sitofp", "double"), "i32", signed=True)

    return code.map("i32", total, sums, acc, cost=8)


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
    lower=lower_mmai,
)
def mmai(op: Op) -> Run:
    """`lhs @ rhs + acc` for 8-bit integers, saturating to i32."""
    signs = [op.attributes[f"signedness_{side}"] == "signed" for side in ("lhs", "rhs")]
    product = product_in_f64(op)  # which holds these sums exactly

    def run(context: Context, lhs: Array, rhs: Array, acc: Array) -> Array:
        lhs, rhs = (
            numerics.interpret(tile, signed).astype(np.float64) for tile, signed in zip((lhs, rhs), signs)
        )
        return numerics.to_integer(product(lhs, rhs, acc.astype(np.float64)), acc.dtype, signed=True)

    return run
