"""What a running op can reach. The runtime implements these; plugins only call them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np

from tilery.errors import FaultKind, KernelFault
from tilery.ir import ElementType, Location, Op, Value
from tilery.plugin.allocations import Allocation, Element
from tilery.plugin.fields import Array
from tilery.plugin.footprint import Footprint
from tilery.plugin.places import Lanes, Place
from tilery.plugin.spec import OpSpec, Target

Change: TypeAlias = Callable[[Array, Array, Sequence[Array]], Array | None]
"""`change(cells, indices, operands)` applies an atomic to `cells[indices]`, one index after the other, and
returns what each found there, or None if nobody wants that. All the arrays are flat. A function with a true
attribute `overwrites` ignores what was there."""


_VERBS = {"load": "load from", "store": "store to", "update": "atomic on"}


class Access:
    """One op's access to memory, for all the blocks of a context."""

    def __init__(
        self,
        kind: Literal["load", "store", "update"],
        place: Place,
        footprint: Footprint,
        order: str = "weak",
        scope: str | None = None,
        padded: bool = True,
        values: Sequence[Array] = (),
        found: Array | None = None,
        blocks: int = 1,
    ) -> None:
        self.kind, self._place, self.order, self.scope = kind, place, order, scope
        self.element, self.shape = place.element, place.shape
        self.footprint = footprint
        """The cells that the place came to."""
        self.padded = padded
        """False for a load whose inactive elements are undefined."""
        self.values = values
        """What a store writes, or the operands of an update."""
        self.found = found
        """What a load or an update found there."""
        self.overwrites = kind == "store"
        """Whether what it leaves in memory is independent of what was there, as after an exchange."""
        self.blocks = blocks
        """How many blocks made it."""

    @property
    def place(self) -> Place:
        """Pointers that were kept as a formula are written out only for an observer that asks for this."""
        return self._place.lanes() if isinstance(self._place, Lanes) else self._place

    @property
    def batch(self) -> tuple[int, ...]:
        """The footprint's batch axes. They have size 1, or are missing, where blocks share their cells."""
        return self.footprint.shape[: len(self.footprint.shape) - len(self.shape)]

    @property
    def verb(self) -> str:
        """Begins a message, such as "store to"."""
        return _VERBS[self.kind]

    def bytes_by_allocation(self) -> Counter[Allocation]:
        """As a GPU's blocks would move them: what several blocks share counts once for each."""
        sharers = self.blocks // math.prod(self.batch)
        moved: Counter[Allocation] = Counter()
        for piece in self.footprint.pieces:
            moved[piece.allocation] += -(-piece.size * sharers * self.element.bits // 8)
        return moved

    def element_at(self, lane: tuple[int, ...]) -> str:
        return str(self.element_of(lane))

    def element_of(self, lane: tuple[int, ...]) -> Element:
        """What an active lane touches. `lane` may have batch axes that the footprint shares."""
        shape = self.footprint.shape
        lane = tuple(at % size for at, size in zip(((0,) * len(shape) + lane)[-len(shape) :], shape))
        cells = np.full(shape, -1)
        for piece in self.footprint.pieces:
            cells[piece.target] = piece.cell_indices()
            if cells[lane] >= 0:
                return piece.allocation.element_of(self.element, int(cells[lane]))
        raise ValueError(f"lane {lane} is not active")


class Observer(Protocol):
    """It may also have `allocated(context, allocation, pointers)`, for each `Context.allocate`, and
    `ended(is_complete)`, for when the launch is over, even by a fault.
    """

    def access(self, context: Context, access: Access) -> None:
        """Called right after each access."""


class Launch(Protocol):
    kernel: str
    grid: tuple[int, int, int]
    state: dict[object, Any]
    """For plugins to keep what lasts for one launch, each under a key of its own."""

    @property
    def entry(self) -> Op:
        """The kernel as it runs, which is after the passes that the tools' needs allow."""

    @property
    def kernel_state(self) -> dict[object, Any]:
        """As `state`, for what lasts as long as `entry` does, such as an analysis of it."""

    @property
    def target(self) -> Target: ...

    @property
    def allocations(self) -> list[Allocation]: ...

    def allocation_at(self, pointer: int) -> Allocation | None:
        """The array that a pointer was derived from."""

    def reached_by(self, op: Op) -> list[Allocation] | None:
        """The arguments that an op's accesses may be meant for, or None if it may be anything."""

    def spec_of(self, op: Op) -> OpSpec: ...


class Context(Protocol):
    """The blocks that are running an op together.

    A tile is a read-only array shaped `batch + tile shape`. There is at least one batch axis, and the batch
    axes of a value need only broadcast to `batch`: they have size 1 where the blocks agree. So count tile
    axes from the right. An op that is not `batched` has one block, and its arrays have no batch axes.
    """

    op: Op

    @property
    def launch(self) -> Launch: ...

    @property
    def batch(self) -> tuple[int, ...]: ...

    @property
    def block_ids(self) -> tuple[Array, Array, Array]:
        """x, y and z as int32 scalars."""

    @property
    def block_numbers(self) -> Array:
        """Each block's place in the grid, counted with x fastest, shaped like the batch."""

    @property
    def block_ranks(self) -> Array:
        """The blocks' atomics take effect in the order of these. Outside strict mode they are the numbers."""

    def is_used(self, result: Value) -> bool:
        """An op may return None for a result that is not."""

    def undefined(self, element: ElementType) -> Array:
        """What an undefined element reads as, as an array with no axes."""

    def load(
        self, place: Place, padding: Array | None = None, order: str = "weak", scope: str | None = None
    ) -> Array:
        """Read a tile. Inactive elements come from `padding`, and are undefined without it."""

    def store(self, place: Place, values: Array, order: str = "weak", scope: str | None = None) -> None: ...

    def update(
        self, place: Place, change: Change, operands: Sequence[Array], order: str, scope: str | None
    ) -> Array | None:
        """Change memory atomically, block by block and element by element. Returns what was there."""

    def allocate(self, size: int, alignment: int) -> Array:
        """A pointer for each block to `size` bytes of its own. Each run of this op gets the same, anew."""

    def global_pointer(self, name: str) -> Array: ...

    def addresses_of(self, pointers: Array) -> Array:
        """The host's addresses. A pointer itself is opaque, apart from its low 12 bits and its arithmetic."""

    def pointers_to(self, addresses: Array) -> Array: ...

    def print(self, texts: Sequence[str]) -> None:
        """Print one text for each block, in the row-major order of `batch`."""

    def fault(
        self,
        kind: FaultKind,
        message: str,
        where: Array | None = None,
        *,
        notes: Sequence[tuple[str, Location | None]] = (),
        hint: str | None = None,
        at: Element | None = None,
    ) -> KernelFault:
        """The error to raise at this op, for the first block whose scalar in `where` is true.

        `at` gives it its argument and index.
        """

    def report(self, finding: KernelFault) -> None:
        """Hand a tool's finding to the sink. It is raised unless it is taken, waived or collected."""

    def shadow(self, name: str, value: Value) -> Array | None:
        """The shadow of an operand, or of a result once the op has run.

        A shadow is None or an array with its value's tile axes. A result has none until one is set.
        It follows the value through branches, loop carries and hoisting. Where blocks meet again and only
        some have a shadow, the others get zeros.
        """

    def set_shadow(self, name: str, result: Value, shadow: Array | None) -> None: ...
