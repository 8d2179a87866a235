"""Ways to move the elements of lazy tiles that several ops share."""

from __future__ import annotations

from collections.abc import Sequence

from tilery.plugin import Code, LazyTile, Register, Stretch, axis_bits, log2


def tiled_bits(source: Sequence[int], result: Sequence[int]) -> list[int | None]:
    """For `Code.rearrange`: each axis of the source is cut off, or repeated, to the result's length."""
    bits: list[int | None] = []
    for axis in reversed(range(len(result))):
        bits += [*axis_bits(source, axis), *[None] * log2(result[axis])][: log2(result[axis])]
    return bits


def index_matches(code: Code, size: int, bits: Sequence[int], wanted: Register | int) -> LazyTile:
    """True at the row-major indices that are `wanted` if all but these bits are cleared."""
    mask = sum(1 << bit for bit in bits)

    def compute(at: Stretch) -> Register:
        index = at.indices("i32") if mask & at.lanes - 1 else at.start.resize("i32")
        return (index & mask).equals(code.builder.register(wanted, "i64").resize("i32"))

    return code.tile(size, "i1", compute, 2)


def interleaved(code: Code, first: LazyTile, second: LazyTile, bit: int) -> LazyTile:
    """Twice as many elements: `first`'s where the index has this bit clear, and `second`'s elsewhere."""
    bits = [*range(bit), None, *range(bit, log2(first.size))]
    halves = (code.rearrange(each, bits) for each in (first, second))
    return code.map(first.kind, Register.select, index_matches(code, 2 * first.size, [bit], 0), *halves)
