"""What an op's lowering to native code can reach. The native tier implements it; plugins only call it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from tilery.ir import ElementType, Op, Value
from tilery.llvm import Builder, Register
from tilery.numerics.formulas import Formula
from tilery.plugin.lazy import IndexBits, LazyPlace, LazyTile, Stretch, kind_of
from tilery.plugin.spec import Lowering, Target


class Code(Protocol):
    """The code of one block, as it is being written. A tile is a `LazyTile`, and a token is None."""

    op: Op
    target: Target
    builder: Builder
    block_ids: Sequence[Register]
    grid: Sequence[Register]

    def give_up_if(self, condition: Register) -> None:
        """Undo the block and have the interpreter run it, which is how a fault gets its report."""

    def is_used(self, result: Value) -> bool: ...

    def external(self, address: int) -> Register:
        """A pointer to a compiled routine. It is kept out of the code, which other processes use too."""

    def tile(self, size: int, kind: str, compute: Callable[[Stretch], Register], cost: int) -> LazyTile: ...

    def map(self, kind: str, formula: Formula, *tiles: LazyTile, cost: int = 2) -> LazyTile:
        """A formula of the tiles' elements. It gets vectors and scalars in any mix."""

    def rearrange(self, tile: LazyTile, bits: IndexBits, flipped: Register | int = 0) -> LazyTile:
        """`tile.picked`, with no element computed twice."""

    def keep(self, *tiles: LazyTile) -> list[LazyTile]:
        """The same tiles, computed here and now into scratch memory."""

    def cells(self, tile: LazyTile) -> Register:
        """A pointer to all its elements, for which it is kept if need be."""

    def scratch(self, size: int) -> Register:
        """A pointer to so many bytes."""

    def result_cells(self, kind: str) -> LazyTile:
        """A tile in scratch memory, of the size of the op's one result, for the op to write."""

    def any(self, mask: LazyTile) -> Register: ...

    def pointer_to(self, address: Register, pointee: ElementType) -> Register:
        """For the host address of an array in a list. At any other it gives up."""

    def load(self, place: LazyPlace, padding: LazyTile | None = None) -> LazyTile: ...

    def store(self, place: LazyPlace, values: LazyTile) -> None: ...

    def update(
        self, place: LazyPlace, change: Formula, *operands: LazyTile, wants_old: bool = True
    ) -> LazyTile:
        """Set each cell in turn to `change(cell, *operands)`. Returns what was there, if that is wanted."""

    def branch(self, condition: Register) -> tuple[Any, ...]:
        """As the request `Branch`."""

    def repeat(
        self, carried: Sequence[Any], counter: tuple[Register, Register, Register] | None = None
    ) -> tuple[Any, ...]:
        """As the request `Repeat`. `counter` has its trips as an i64, its start and its step."""

    def apply(self, *arguments: LazyTile) -> list[LazyTile]:
        """As the request `Apply`."""


def lanewise(formula_of: Callable[[Op], Formula], cost: int = 2) -> Lowering:
    """The lowering of an elementwise op. `cost` is roughly how many instructions the formula has."""

    def lower(code: Code, *tiles: LazyTile) -> LazyTile:
        return code.map(kind_of(code.op.results[0].tile.element), formula_of(code.op), *tiles, cost=cost)

    return lower
