"""Tiles and places in native code.

A tile there is a recipe for any run of its elements, in row-major order. A chain of ops thus becomes one loop
over vectors, with nothing stored in between. Sizes are powers of two, so moving elements about is a matter of
moving the bits of their index.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, TypeAlias

from tilery import ir, llvm, numerics
from tilery.llvm import Register

IndexBits: TypeAlias = Sequence[int | None]
"""For each bit of an index, from the lowest, the bit of another index that it becomes, if any."""


def kind_of(element: ir.ElementType) -> str:
    """The kind of register that holds an element. A pointer, and a float of under 32 bits, is an integer."""
    if isinstance(element, ir.PointerType):
        return "i64"
    if element.bits < 8:
        raise NotImplementedError
    return numerics.formulas.kind_of(numerics.FORMATS[element.name]) if element.is_float else element.name


def vector_lanes() -> int:
    return max(llvm.host().vector_bytes // 4, 8)


def log2(size: int) -> int:
    return size.bit_length() - 1


def axis_bits(shape: Sequence[int], axis: int) -> range:
    """The bits of an element's index that are its position along an axis."""
    return range(log2(math.prod(shape[axis + 1 :])), log2(math.prod(shape[axis:])))


def moved_bits(index: Register, bits: IndexBits) -> Register:
    moved = index.builder.constant("i64", 0)
    for distance, run in groupby(range(len(bits)), lambda at: None if (to := bits[at]) is None else to - at):
        if distance is not None:
            part = index & sum(1 << at for at in run)
            moved += part << distance if distance > 0 else part >> -distance if distance else part
    return moved


def lane_offsets(bits: IndexBits) -> list[int]:
    """`moved_bits` of every index that has just these bits."""
    offsets = [0]
    for bit in bits:
        offsets += offsets if bit is None else [offset | 1 << bit for offset in offsets]
    return offsets


def concatenate(parts: Sequence[Register]) -> Register:
    while len(parts) > 1:
        parts = [low.shuffle(range(2 * low.lanes), high) for low, high in zip(parts[::2], parts[1::2])]
    return parts[0]


@dataclass(slots=True)
class Stretch:
    """The elements from `start`, which is a multiple of their number."""

    start: Register
    lanes: int
    computed: dict[object, Register] = field(default_factory=dict)
    """What this turn of a loop has already."""

    def moved(self, start: Register, lanes: int) -> Stretch:
        return Stretch(start, lanes, self.computed)

    def indices(self, kind: str) -> Register:
        return self.start.resize(kind, signed=False) + self.start.builder.vector(kind, range(self.lanes))


@dataclass(eq=False, slots=True)
class LazyTile:
    size: int
    kind: str
    compute: Callable[[Stretch], Register]
    cost: int = 0
    """Roughly how many instructions a `read` writes."""
    cells: Register | None = None
    """A pointer to all its elements, if it is in scratch memory."""
    scalar: Register | None = None
    """The one value of all its elements, if it has one."""

    @classmethod
    def of(cls, scalar: Register, size: int = 1) -> LazyTile:
        return cls(size, scalar.kind, lambda at: scalar, scalar=scalar)

    @property
    def value(self) -> Register:
        """That of a tile of one element."""
        assert self.scalar is not None
        return self.scalar

    def read(self, at: Stretch) -> Register:
        """A vector, or else a scalar that stands for all its lanes."""
        key = (self, at.start.text, at.lanes)
        if key not in at.computed:
            at.computed[key] = self.compute(at)
        return at.computed[key]

    def picked(self, bits: IndexBits, flipped: Register | int = 0) -> LazyTile:
        """The tile whose element `i` is this one's at `moved_bits(i, bits) ^ flipped`.

        A register in `flipped` may have none of `bits`. Elements that are picked twice are computed twice.
        """
        if self.scalar is not None:
            return LazyTile.of(self.scalar, 1 << len(bits))

        def compute(at: Stretch) -> Register:
            lane_bits = bits[: log2(at.lanes)]
            run = self._run_bits(lane_bits, bits, isinstance(flipped, int))
            within = flipped & (1 << run) - 1 if isinstance(flipped, int) else 0
            start = moved_bits(at.start, [*[None] * len(lane_bits), *bits[len(lane_bits) :]])
            start ^= flipped - within
            offsets = [offset ^ within for offset in lane_offsets(lane_bits)]
            pieces = sorted({offset >> run for offset in offsets})
            parts = [self.read(at.moved(start ^ piece << run, 1 << run)) for piece in pieces]
            if len(parts) == 1 == parts[0].lanes:
                return parts[0]
            order = [pieces.index(offset >> run) << run | offset & (1 << run) - 1 for offset in offsets]
            parts = [part.splat(1 << run) for part in parts]
            half = len(parts) // 2
            return concatenate(parts[: half or 1]).shuffle(order, concatenate(parts[half:]))

        return LazyTile(1 << len(bits), self.kind, compute, self.cost + 1)

    def _run_bits(self, lane_bits: IndexBits, bits: IndexBits, may_skip: bool) -> int:
        """How long a run is worth reading whole: one of which all elements are wanted, or every other."""
        useful = 0
        for bit in range(log2(min(self.size, vector_lanes()))):
            if bit in lane_bits:
                useful = bit + 1
            elif bit in bits or not may_skip:
                break
            else:
                may_skip = False
        return useful


class LazyLanes(NamedTuple):
    """As `Lanes`."""

    element: ir.ElementType
    shape: tuple[int, ...]
    pointers: LazyTile
    mask: LazyTile | None = None


class LazyBox(NamedTuple):
    """As `Box`, with a scalar i64 for each number."""

    element: ir.ElementType
    shape: tuple[int, ...]
    base: Register
    starts: Sequence[Register]
    extents: Sequence[Register]
    strides: Sequence[Register]

    def lanes(self, indices: dict[int, LazyTile] | None = None) -> LazyLanes:
        """`indices` has, for some axes, a tile of i64s to add to the start in place of 0, 1, 2 and so on."""
        size = math.prod(self.shape)

        def positions(at: Stretch) -> list[Register]:
            return [
                start + indices[axis].read(at) if indices and axis in indices else start + along(at, axis)
                for axis, start in enumerate(self.starts)
            ]

        def along(at: Stretch, axis: int) -> Register:
            bits = axis_bits(self.shape, axis)
            index = at.indices("i64") if bits and bits.start < log2(at.lanes) else at.start
            return (index >> bits.start) & self.shape[axis] - 1

        def pointers(at: Stretch) -> Register:
            steps = (
                each * (stride * (self.element.bits // 8))
                for each, stride in zip(positions(at), self.strides)
            )
            return sum(steps, self.base)

        def mask(at: Stretch) -> Register:
            inside = at.start.builder.constant("i1", 1)
            for position, extent in zip(positions(at), self.extents):
                inside &= (position >= 0) & (position < extent)
            return inside

        return LazyLanes(
            self.element, self.shape, LazyTile(size, "i64", pointers), LazyTile(size, "i1", mask)
        )


LazyPlace: TypeAlias = LazyLanes | LazyBox
