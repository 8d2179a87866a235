"""Tiles of pointers, from affine and arbitrary indices whose arithmetic may wrap around."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from parity.random_kernels.tiles import INDEX, Shape, Tile, Value, random_numbers
from parity.random_kernels.writer import Writer, commas, types_of


@dataclass(frozen=True)
class Pointers:
    addresses: Value
    mask: Value | None

    def operands(self, *between: Value) -> list[Value]:
        return [self.addresses, *between, *([self.mask] if self.mask else [])]


def _roundabout(w: Writer, index: Value) -> Value:
    """The same index, often by way of an overflow, or in another width."""
    way = w.random.randrange(8)
    if way == 0:
        offset = (1 << 31) - w.random.randint(1, 40)
        return w.binary("subi", w.binary("addi", index, w.parameter(offset)), w.parameter(offset))
    if way == 1:
        factor = w.random.getrandbits(31) | 1
        return w.binary("muli", w.binary("muli", index, w.parameter(factor)), pow(factor, -1, 1 << 32))
    return w.resize(index, "i64") if way < 4 else index


def _point(w: Writer, base: Value, index: Value) -> Value:
    def advance(pointers: Value, by: Value) -> Value:
        return w.op(pointers.type, f"offset {pointers}, {by} : {pointers.type}, {by.type} -> {pointers.type}")

    if w.chance(0.25):  # from further on, so that some offsets are negative
        start = w.varying(9)
        base, index = advance(base, start), w.binary("subi", index, start)
    return advance(w.spread(base, index.type.shape), _roundabout(w, index))


def _affine(w: Writer, shape: Shape, start: Value) -> Value:
    index = w.spread(start, shape)
    for axis, extent in enumerate(shape):
        stride = w.pick(1, 1, 2, 5, -1, 0, extent, *shape[axis + 1 :])
        steps = w.binary("muli", w.iota((extent,)), w.parameter(stride) if w.chance(0.4) else stride)
        index = w.binary("addi", index, w.spread(steps, shape, axis))
    return index


def _narrowed(w: Writer, shape: Shape, mask: Value | None) -> Value | None:
    """The mask, perhaps with more elements turned off."""
    if w.chance(0.65):
        return mask
    extra = w.value(Tile("i1", shape))
    return w.binary("andi", mask, extra) if mask else extra


def anywhere(w: Writer, shape: Shape, allocate: Callable[[int], Value]) -> Pointers:
    """Pointers into a new buffer that may repeat. Those that the mask turns off may lie far outside it."""
    count, mask = w.random.randint(1, 40 + 2 * INDEX.shaped(*shape).size), None
    way = w.pick("affine", "affine", "affine", "byte", "remainder", "arbitrary")
    if way == "remainder":
        index = w.binary("remi", w.value(INDEX.shaped(*shape)), count, "unsigned")
    elif way == "byte":
        index = _affine(w, shape, w.binary("muli", w.varying(), 37))
        count, index = 256, w.resize(w.resize(index, "i8"), "i32", "unsigned")
    else:
        if way == "affine":
            index = _affine(w, shape, w.binary("subi", w.varying(count + 2), w.pick(0, 0, 3)))
        else:
            index = w.value(INDEX.shaped(*shape))
        limit = w.parameter(count)
        if w.chance(0.5):
            mask = w.compare("less_than", index, limit, "unsigned")
        else:
            above = w.compare("greater_than_or_equal", index, 0)
            mask = w.binary("andi", above, w.compare("less_than", index, limit))
    return Pointers(_point(w, allocate(count), index), _narrowed(w, shape, mask))


def own_elements(w: Writer, shape: Shape, allocate: Callable[[int], Value]) -> Pointers:
    """Pointers into a new buffer that differ from one another and from those of every other block."""
    size, lane, mask = INDEX.shaped(*shape).size, w.iota(shape), None
    way = w.random.randrange(6)
    if way == 0:
        lane = w.binary("xori", lane, w.varying(size))
    elif way == 1:
        lane = w.binary("andi", w.binary("addi", w.binary("muli", lane, 5), w.varying()), size - 1)
    elif way == 2:
        lane = w.binary("subi", w.constant(lane.type, size - 1), lane)
    if w.chance(0.25):
        index = w.binary("addi", w.binary("muli", lane, w.blocks), w.block)
    else:
        index = w.binary("addi", lane, w.binary("muli", w.block, size))
    count = size * w.blocks
    if w.chance(0.6):
        count -= w.random.randint(0, 2 * size)
        mask = w.compare("less_than", index, w.parameter(count))
    return Pointers(_point(w, allocate(count), index), _narrowed(w, shape, mask))


def read(w: Writer, pointers: Pointers, tile: Tile, ordered: bool = False) -> Value:
    operands = pointers.operands() + ([w.value(tile)] if pointers.mask else [])
    value = w.new(tile)
    w.access(f"load_ptr_tko weak {commas(operands)}", types_of(operands), value, ordered)
    return value


def load(w: Writer, tile: Tile) -> Value | None:
    """A gather from an input."""
    if tile.element == "i1":
        return None

    def allocate(count: int) -> Value:
        return w.buffer(tile.element, random_numbers(w.random, tile.element, count))

    return read(w, anywhere(w, tile.shape, allocate), tile)
