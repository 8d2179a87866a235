"""Import hooks: act once a module has been imported, or supply a package under another name."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

_actions: dict[str, list[Callable[[], object]]] = {}
_folders: dict[str, str] = {}


def after(name: str, action: Callable[[], object]) -> None:
    """Call `action` when the module `name` has been imported, which may be now."""
    if name in sys.modules:
        action()
    else:
        _actions.setdefault(name, []).append(action)
        _go_first()


def provide(name: str, folder: str) -> None:
    """Make the package in `folder` the one that `import name` finds, even if another is installed."""
    for loaded in [module for module in sys.modules if module.partition(".")[0] == name]:
        del sys.modules[loaded]
    _folders[name] = folder
    _go_first()


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # A finder put ahead of this one, as pytest's is, could claim a module that we wait for. Moving
        # up does not disturb the search in progress: the finders yet to be asked keep their places.
        _go_first()
        if name in _folders:
            return spec_from_file_location(name, os.path.join(_folders[name], "__init__.py"))
        if name not in _actions:
            return None
        for finder in sys.meta_path[1:]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if spec.loader is not None:
                    spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


_FINDER = _Finder()


def _go_first() -> None:
    if sys.meta_path[0] is not _FINDER:
        sys.meta_path[:] = [_FINDER, *(finder for finder in sys.meta_path if finder is not _FINDER)]


class _Loader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        name = module.__spec__.name
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        # The import system binds a submodule to its parent only after we return.
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
        for action in _actions.get(name, ()):
            action()
        # Only now, so that an import which failed with its action does not succeed unpatched next time.
        _actions.pop(name, None)
