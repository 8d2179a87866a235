"""Pointers, views, tokens and storage."""

from tilery.ops.memory import pointers, storage, tokens, view_access, views  # noqa: F401  (they declare the ops)
from tilery.ops.memory.family import family

__all__ = ["family"]
