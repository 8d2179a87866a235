"""Modules that repeat one of NumPy's or SciPy's, on device arrays."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from ._array import STRICT
from ._calls import on_device

_INDEXED = ("c_", "mgrid", "ogrid", "r_")


class _Indexed:
    """One of NumPy's objects that make arrays when they are indexed."""

    def __init__(self, maker: Any) -> None:
        self._make = on_device(maker.__getitem__, "grid")

    def __getitem__(self, key: Any) -> Any:
        return self._make(key)


def mirror(name: str, source: str) -> Callable[[str], Any]:
    """The `__getattr__` of the module `name`."""

    def find(attribute: str) -> Any:
        if attribute.startswith("_") or not hasattr(import_module(source), attribute):
            raise AttributeError(f"tilery's stand-in for module '{name}' has no attribute '{attribute}'")
        value = getattr(import_module(source), attribute)
        if callable(value) and not isinstance(value, type):
            value = _function(value)
        elif attribute in _INDEXED:
            value = _Indexed(value)
        elif STRICT and value is np.vectorize:
            value = type(attribute, (value,), {"__call__": on_device(value.__call__)})
        elif STRICT and value is np.broadcast:
            value = on_device(value)
        setattr(sys.modules[name], attribute, value)
        return value

    return find


def _function(function: Any) -> Any:
    wrapper = on_device(function)
    if isinstance(function, np.ufunc):
        for method in ("accumulate", "at", "outer", "reduce", "reduceat"):
            setattr(wrapper, method, on_device(getattr(function, method)))
    return wrapper


def mirror_module(name: str, source: str, *submodules: str) -> ModuleType:
    """A new module that can be imported as `name`. `source` is imported on first use."""
    module = sys.modules[name] = ModuleType(name)
    vars(module)["__getattr__"] = mirror(name, source)
    for submodule in submodules:
        setattr(module, submodule, mirror_module(f"{name}.{submodule}", f"{source}.{submodule}"))
    return module
