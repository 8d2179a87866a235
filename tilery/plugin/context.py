"""What a running op can reach. The runtime implements these; plugins only call them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias

from tilery.errors import FaultKind, KernelFault
from tilery.ir import ElementType, Location, Op, Value
from tilery.plugin.places import Place
from tilery.plugin.spec import Array

Change: TypeAlias = Callable[[Array, Array, Sequence[Array]], Array | None]
"""`change(cells, indices, operands)` applies an atomic to `cells[indices]`, one index after the other, and
returns what each found there, or None if nobody wants that. All the arrays are flat."""


@dataclass(slots=True)
class Access:
    """One op's access to memory, for all the blocks of a context."""

    kind: Literal["load", "store", "update"]
    place: Place
    footprint: Any
    """Internal: the cells that the place came to."""
    order: str = "weak"
    scope: str | None = None
    padded: bool = True
    """False for a load whose inactive elements are undefined."""
    values: Sequence[Array] = ()
    """What a store writes, or the operands of an update."""
    found: Array | None = None
    """What a load or an update found there."""


class Observer(Protocol):
    def access(self, context: Context, access: Access) -> None:
        """Called right after each access."""


class Launch(Protocol):
    kernel: str
    grid: tuple[int, int, int]
    entry: Op
    state: dict[object, Any]
    """For plugins to keep what lasts for one launch, each under a key of its own."""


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
        """A pointer for each block to `size` bytes of its own, the same each time that this op runs."""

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
    ) -> KernelFault:
        """The error to raise at this op, for the first block whose scalar in `where` is true."""

    def shadow(self, name: str, value: Value) -> Array | None:
        """The shadow of an operand, or of a result once the op has run.

        A shadow is None or an array with its value's tile axes; a value that is not a tile has none.
        It follows the value through branches, loop carries and hoisting. Where blocks meet again and only
        some have a shadow, the others get zeros.
        """

    def set_shadow(self, name: str, result: Value, shadow: Array | None) -> None: ...
