"""A tool that counts the bytes that kernels move, and finds stores that are overwritten unread."""

from collections import Counter

from tilery.plugin import Access, Context, Launch, Needs, ShadowMemory, first_lane, hookimpl


class Traffic:
    def __init__(self) -> None:
        self.read: Counter[str | int | None] = Counter()
        """Bytes by argument, as a GPU's blocks would move them."""
        self.written: Counter[str | int | None] = Counter()
        self.wasted: list[str] = []
        """A report for each store that hit what an earlier launch wrote and no kernel read."""
        self._unread = ShadowMemory("int32")
        self._launches = 0

    @hookimpl
    def tilery_needs(self) -> Needs:
        return Needs.ACCESSES | Needs.ORDER  # the counters are not safe for threads

    @hookimpl
    def tilery_observe(self, launch: Launch) -> "Traffic":
        self._launches += 1
        return self

    def access(self, context: Context, access: Access) -> None:
        for allocation, size in access.bytes_by_allocation().items():
            if access.kind != "store":
                self.read[allocation.argument] += size
            if access.kind != "load":
                self.written[allocation.argument] += size
        if access.kind == "store":
            writers = self._unread.read(access)
            if (stale := (writers != 0) & (writers != self._launches)).any():
                element = access.element_at(first_lane(stale, len(access.shape))[0])
                self.wasted.append(f"{context.op.location}: {element} is overwritten before it is read")
        self._unread.write(access, 0 if access.kind == "load" else self._launches)
