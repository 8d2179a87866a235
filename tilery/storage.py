"""The memory of a module's globals."""

from __future__ import annotations

import numpy as np

from tilery import ir, numerics
from tilery.errors import InvalidProgram
from tilery.host_arrays import allocate
from tilery.limits import MAX_WORKING_BYTES
from tilery.plugin import Array


def allocate_globals(module: ir.Module) -> dict[str, Array]:
    """Memory for each global, with its first value."""
    storage, total = {}, 0
    for name, op in module.symbols(ir.GLOBAL).items():
        value, alignment = op.attributes["value"], op.attributes["alignment"]
        element = value.type.element
        total += value.type.size * element.dtype.itemsize + alignment
        if total > MAX_WORKING_BYTES:
            message = f"the globals exceed the working memory limit of {MAX_WORKING_BYTES >> 20} MiB"
            raise InvalidProgram(message, op.location or op.position)
        data = value.array().ravel()
        if element.bits < 8:
            data = numerics.pack_bytes(np.pad(numerics.bits_of(data), (0, len(data) % 2)), element.bits)
        storage[name] = allocate(data.nbytes, alignment).view(data.dtype)
        storage[name][:] = data
        storage[name].flags.writeable = not op.attributes["constant"]
    return storage
