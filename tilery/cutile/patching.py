"""Changes to other packages that can be taken back."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from types import ModuleType


class Patches:
    """A set of changes, undone together."""

    def __init__(self) -> None:
        self._undo = ExitStack()

    def __enter__(self) -> Patches:
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()

    def set(self, owner: object, name: str, value: object) -> None:
        self._undo.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)

    def set_item(self, table: dict[object, object], key: object, value: object) -> None:
        if key in table:
            self._undo.callback(table.__setitem__, key, table[key])
        else:
            self._undo.callback(table.pop, key)
        table[key] = value

    def replace_everywhere(self, name: str, original: object, replacement: object) -> None:
        """Rebind `name` wherever `from ... import` has left `original` under it, except in tilery."""
        _rebind(name, original, replacement)
        self._undo.callback(_rebind, name, replacement, original)

    def undo(self) -> None:
        self._undo.close()


def _rebind(name: str, old: object, new: object) -> None:
    for module_name, module in list(sys.modules.items()):
        if issubclass(type(module), ModuleType) and not module_name.startswith("tilery."):
            names = object.__getattribute__(module, "__dict__")  # a plain look-up wakes lazy modules
            if names.get(name) is old:
                names[name] = new
