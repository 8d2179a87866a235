"""Float and integer arithmetic, comparison and selection."""

from tilery.ops.arith import compare, floats, integers  # noqa: F401  (they declare the ops)
from tilery.ops.arith.family import family

__all__ = ["family"]
