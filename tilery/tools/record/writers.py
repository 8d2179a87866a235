"""Who last wrote each element of memory."""

from __future__ import annotations

import math
import threading
import weakref
from bisect import bisect_right
from dataclasses import dataclass
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from tilery.ir import Location
from tilery.plugin import Access, Allocation, Array, Context, Mirror, piece_of


@dataclass(frozen=True, slots=True)
class Writer:
    kernel: str
    block: tuple[int, int, int]
    location: Location | None
    launch: int
    """Its place in `Run.launches`."""

    def __str__(self) -> str:
        return f"kernel '{self.kernel}', block {self.block}" + f", at {self.location}" * bool(self.location)


class Writers:
    """Each op that writes gets a number for every block of its launch, and memory has the last one's."""

    def __init__(self) -> None:
        self._mirrors: dict[tuple[int, int], Mirror] = {}
        """By the addresses that they span, since two libraries' views of one buffer share nothing else."""
        self._borrowed: list[object] = []
        self._sites: list[tuple[int, str, tuple[int, int, int], Location | None, int]] = []
        self._unused = 1
        self._lock = threading.Lock()

    def note(self, context: Context, access: Access, launch_number: int) -> None:
        launch = context.launch
        with self._lock:
            if (first := launch.state.get((self, context.op))) is None:
                first = launch.state[self, context.op] = self._unused
                self._sites.append((first, launch.kernel, launch.grid, context.op.location, launch_number))
                self._unused += math.prod(launch.grid)
            numbers = np.broadcast_to(first + _last_sharers(context, access), access.footprint.shape)
            for piece in access.footprint.pieces:
                if not piece.allocation.slots:
                    mirror = self._mirror_of(piece.allocation)
                    entries = mirror.entries(piece, access.element)
                    entries.write(mirror.layer(None, np.int64), numbers[piece.target][..., np.newaxis])

    def of(self, array: Any, index: Any) -> Writer | None:
        element = _addresses_of(array)[(*_numbers_in(index), ...)]
        if element.ndim:
            raise IndexError(f"{index!r} is not the index of one element of an array of shape {array.shape}")
        piece, number = piece_of(element)[0], 0
        with self._lock:
            for (start, end), mirror in self._mirrors.copy().items():
                if start <= piece.allocation.address and piece.allocation.end <= end:
                    entries = mirror.entries(piece)
                    number = max(number, int(entries.read(mirror.layer(None, np.int64)).max()))
        if not number:
            return None
        site = bisect_right(self._sites, number, key=itemgetter(0)) - 1
        first, kernel, grid, location, launch = self._sites[site]
        x, y, z = map(int, np.unravel_index(number - first, grid, order="F"))
        return Writer(kernel, (x, y, z), location, launch)

    def _mirror_of(self, allocation: Allocation) -> Mirror:
        keeper, start, end, is_private = allocation.owner
        if (start, end) not in self._mirrors:
            self._mirrors[start, end] = Mirror(start, end)
            if is_private:
                weakref.finalize(keeper, _forget, weakref.ref(self), (start, end)).atexit = False
            else:  # nothing would tell us when its real owner frees it, and another array moves in
                self._borrowed.append(keeper)
        return self._mirrors[start, end]


def _forget(reference: weakref.ref[Writers], span: tuple[int, int]) -> None:
    if writers := reference():
        del writers._mirrors[span]


def _last_sharers(context: Context, access: Access) -> Array:
    """The greatest block number for each entry of the footprint, shaped to broadcast against it."""
    numbers = context.block_numbers
    batch = (1,) * (numbers.ndim - len(access.batch)) + access.batch
    shared = tuple(axis for axis in range(-numbers.ndim, 0) if batch[axis] == 1)
    return numbers.max(axis=shared).reshape(access.batch + (1,) * len(access.shape))


def _numbers_in(index: Any) -> list[Any]:
    """It may be a row of `argwhere` or of `nonzero`, and on the device."""
    if isinstance(index, tuple | list):
        return [number for part in index for number in _numbers_in(part)]
    return _numbers_in(index.tolist()) if hasattr(index, "tolist") else [index]


def _addresses_of(array: Any) -> Array:
    """A NumPy array with the same layout. Its elements are never read, so they may be on any device."""
    if hasattr(array, "data_ptr"):
        size = array.element_size()
        address, strides = array.data_ptr(), tuple(stride * size for stride in array.stride())
    elif found := getattr(array, "__cuda_array_interface__", None) or getattr(
        array, "__array_interface__", None
    ):
        size, address, strides = array.dtype.itemsize, found["data"][0], found.get("strides")
    else:
        raise TypeError(f"expected an array of NumPy, torch or CuPy, not {type(array).__name__}")
    if not math.prod(array.shape):
        return np.empty(array.shape)
    layout = {
        "data": (address, True),
        "shape": tuple(array.shape),
        "strides": strides,
        "typestr": f"|V{size}",
    }
    return np.asarray(SimpleNamespace(__array_interface__={"version": 3, **layout}))
