"""Ops that move elements about or combine them, in ways whose result does not depend on the order."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from parity.random_kernels.arithmetic import convert, signedness, small_integers, without_nan
from parity.random_kernels.tiles import NUMBERS, Tile, Value, literal, random_shape
from parity.random_kernels.writer import Rule, Writer, commas, types_of

_LARGEST = 256
Combine = Callable[[Sequence[Value], Sequence[Value]], Sequence[Value]]
Fold = tuple[Sequence[Value], Sequence[float], Combine]
"""The operands of a reduction or scan, their identities and its body."""


def reshape(w: Writer, tile: Tile) -> Value:
    return w.change("reshape", w.value(tile.shaped(*random_shape(w.random, tile.size))), tile)


def broadcast(w: Writer, tile: Tile) -> Value | None:
    if tile.size == 1:
        return None
    axis = w.pick(*(axis for axis, extent in enumerate(tile.shape) if extent > 1))
    return w.change("broadcast", w.value(tile.resized(axis, 1)), tile)


def permute(w: Writer, tile: Tile) -> Value | None:
    if tile.rank < 2:
        return None
    axes = w.random.sample(range(tile.rank), tile.rank)
    source = w.value(tile.shaped(*(tile.shape[axes.index(axis)] for axis in range(tile.rank))))
    return w.change("permute", source, tile, str(axes))


def concatenate(w: Writer, tile: Tile) -> Value | None:
    if not tile.rank or tile.shape[axis := w.random.randrange(tile.rank)] == 1:
        return None
    half = tile.resized(axis, tile.shape[axis] // 2)
    return w.op(tile, f"cat {w.value(half)}, {w.value(half)} dim = {axis} : {half}, {half} -> {tile}")


def _slice_indices(w: Writer, whole: Tile, part: Tile) -> str:
    return commas(w.varying(big // small) for big, small in zip(whole.shape, part.shape))


def extract(w: Writer, tile: Tile) -> Value | None:
    if not tile.rank or tile.size > _LARGEST // 4:
        return None
    axis = w.random.randrange(tile.rank)
    whole = tile.resized(axis, tile.shape[axis] * w.pick(2, 4))
    return w.op(tile, f"extract {w.value(whole)}[{_slice_indices(w, whole, tile)}] : {whole} -> {tile}")


def insert(w: Writer, tile: Tile) -> Value | None:
    if tile.size == 1:
        return None
    part = tile.shaped(*(max(extent // w.pick(1, 2, 4), 1) for extent in tile.shape))
    operands = f"{w.value(part)}, {w.value(tile)}[{_slice_indices(w, tile, part)}]"
    return w.op(tile, f"insert {operands} : {part}, {tile}")


def _simple_fold(w: Writer, tile: Tile) -> Fold:
    attributes = ""
    identity: float
    if tile.is_float and w.chance(0.5):
        name, identity, source = "addf", 0.0, small_integers(w, tile)
    elif tile.is_float:
        name, identity = w.pick(("maxf", -math.inf), ("minf", math.inf))
        attributes, source = w.pick("", "propagate_nan"), w.value(tile)
        # A row of NaNs gives NaN or the identity, as the compiler pleases.
        source = source if attributes else without_nan(w, source)
    elif tile.is_integer and w.chance(0.3):
        name, attributes, source = w.pick("maxi", "mini"), signedness(w), w.value(tile)
        lowest = -(1 << (tile.bits - 1)) if attributes == "signed" else 0
        identity = lowest - (name == "mini")
    else:
        arithmetic = [("addi", 0), ("addi", 0), ("muli", 1)] * tile.is_integer
        (name, identity), source = w.pick(("andi", -1), ("ori", 0), ("xori", 0), *arithmetic), w.value(tile)
    return [source], [identity], lambda a, b: [w.binary(name, a[0], b[0], attributes)]


def _argmax(w: Writer, tile: Tile) -> Fold:
    """The least of the integers that stand beside the greatest key."""
    keys = w.value(tile.of(w.pick(*NUMBERS)))
    keys, how = (without_nan(w, keys), "ordered") if keys.type.is_float else (keys, "signed")

    def combine(a: Sequence[Value], b: Sequence[Value]) -> list[Value]:
        tie = w.binary("andi", w.compare("equal", a[1], b[1], how), w.compare("less_than", a[0], b[0]))
        wins = w.binary("ori", w.compare("greater_than", a[1], b[1], how), tie)
        return [w.select(wins, *pair) for pair in zip(a, b)]

    lowest = -math.inf if keys.type.is_float else -(1 << (keys.type.bits - 1))
    return [w.value(tile), keys], [(1 << (tile.bits - 1)) - 1, lowest], combine


def _recurrence(w: Writer, tile: Tile) -> Fold:
    """x[i] = x[i - 1] * factor[i] + term[i], which is associative but not commutative."""

    def combine(a: Sequence[Value], b: Sequence[Value]) -> list[Value]:
        return [w.binary("addi", w.binary("muli", a[0], b[1]), b[0]), w.binary("muli", a[1], b[1])]

    return [w.value(tile), w.binary("ori", w.value(tile), 1)], [0, 1], combine


def _write_fold(w: Writer, name: str, attributes: str, fold: Fold, result: Tile) -> Value:
    operands, identities, combine = fold
    elements = [operand.type.element for operand in operands]
    results = [w.new(result.of(element)) for element in elements]
    earlier, later = ([w.new(Tile(element)) for element in elements] for _ in range(2))
    starts = commas(
        literal(element, identity) + f" : {element}" * (element != "i1")
        for element, identity in zip(elements, identities)
    )
    types = " -> ".join(types_of(values) for values in (operands, results))
    w.line(f"{commas(results)} = {name} {commas(operands)} {attributes} identities=[{starts}] : {types}")
    with w.region(f"({commas(f'{value}: {value.type}' for pair in zip(earlier, later) for value in pair)})"):
        combined = combine(earlier, later)
        w.line(f"yield {commas(combined)} : {types_of(combined)}")
    return results[0]


def reduction(w: Writer, tile: Tile) -> Value | None:
    if tile.rank == 3 or tile.size > _LARGEST // 2:
        return None
    axis, length = w.random.randint(0, tile.rank), min(w.pick(1, 2, 4, 8, 32, 64), _LARGEST // tile.size)
    source = tile.shaped(*tile.shape[:axis], length, *tile.shape[axis:])
    fold = _argmax if tile.is_integer and w.chance(0.25) else _simple_fold
    return _write_fold(w, "reduce", f"dim={axis}", fold(w, source), tile)


def scan(w: Writer, tile: Tile) -> Value | None:
    if not tile.rank or tile.shape[axis := w.random.randrange(tile.rank)] > 64:
        return None
    fold = w.pick(_argmax, _recurrence) if tile.is_integer and w.chance(0.4) else _simple_fold
    return _write_fold(w, "scan", f"dim={axis} reverse={w.pick('false', 'true')}", fold(w, tile), tile)


def matrix_product(w: Writer, tile: Tile) -> Value | None:
    if tile.rank < 2 or tile.size > 64:
        return None
    inner = w.pick(2, 4, 16)
    shapes = tile.resized(tile.rank - 1, inner), tile.resized(tile.rank - 2, inner)
    if tile.is_float:
        factor = w.pick("f16", "bf16", "f32")
        name, signs = "mmaf", ""
        operands = [
            *(small_integers(w, shape.of(factor)) for shape in shapes),
            small_integers(w, tile.of("f32")),
        ]
    else:
        name, signs = "mmai", f"{signedness(w)} {signedness(w)} "
        # Short sums, as it is unspecified whether they wrap around or saturate.
        operands = [*(w.value(shape.of("i8")) for shape in shapes), w.resize(w.value(tile.of("i16")), "i32")]
    product = w.op(operands[2].type, f"{name} {commas(operands)} {signs}: {types_of(operands)}")
    return convert(w, product, tile.element)


RULES: dict[Rule, int] = {
    reshape: 3, broadcast: 4, permute: 5, concatenate: 3, extract: 3, insert: 2, reduction: 9, scan: 5,
    matrix_product: 2,
}  # fmt: skip
