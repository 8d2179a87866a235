"""Import hooks: act once a module has been imported, or supply a package under another name."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib import import_module, util
from importlib.machinery import ModuleSpec
from types import ModuleType

_actions: dict[str, list[Callable[[ModuleType], object]]] = {}
_folders: dict[str, str] = {}


def after(name: str, action: Callable[[ModuleType], object]) -> None:
    """Call `action` with the module `name` when that has been imported, which may be now."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        _actions.setdefault(name, []).append(action)


def provide(name: str, folder: str) -> None:
    """Make the package in `folder` the one that `import name` finds, even if another is installed."""
    for loaded in [module for module in sys.modules if module.partition(".")[0] == name]:
        del sys.modules[loaded]
    _folders[name] = folder


class _Finder:
    def find_spec(self, name: str, *where: object) -> ModuleSpec | None:
        if name in _folders:
            return util.spec_from_file_location(name, os.path.join(_folders[name], "__init__.py"))
        if name not in _actions:
            return None
        # Importing wrapt takes several times as long as starting Python, so it waits until it has work.
        for action in _actions.pop(name):
            import_module("wrapt").register_post_import_hook(action, name)
        return util.find_spec(name)


sys.meta_path.insert(0, _Finder())
