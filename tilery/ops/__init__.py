"""The built-in op families. Each is an ordinary plugin."""

from tilery.ops import arith, atomics, control, convert, debug, math, memory, mma, reduce, shape

FAMILIES = tuple(
    module.family for module in (arith, math, convert, shape, reduce, memory, atomics, mma, control, debug)
)
