"""The methods of `cupy.ndarray`. Outside strict mode it inherits most of them from NumPy's array."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from types import GenericAlias
from typing import Any

import numpy as np

from . import _indexing, _transfers
from ._array import STRICT, elements_of, ndarray, wrap
from ._calls import call, on_device

_PRINTED, _CONVERTED = "is printed", "is turned into a Python value"
_PRIORITY = 100
_OPERATORS = ("add", "and", "floordiv", "matmul", "mod", "mul", "or", "sub", "truediv", "xor")


def _ops(names: str) -> dict[str, Any]:
    return {name: on_device(getattr(np.ndarray, name)) for name in names.split()}


def _on_host(function: Callable[..., Any], use: str | None) -> Callable[..., Any]:
    def method(self: ndarray, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return function(_transfers.read(self, use), *args, **kwargs)

    return method


def _layout(name: str) -> property:
    return property(
        lambda self: getattr(elements_of(self), name),
        lambda self, value: setattr(elements_of(self), name, value),
    )


def _view(name: str) -> property:
    return property(
        on_device(lambda elements: getattr(elements, name), "copy"),
        lambda self, value: _indexing.set_item(getattr(self, name), ..., value),
    )


def _deferring(name: str) -> Callable[..., Any]:
    """An operator that leaves the work to an operand of a higher priority, such as a torch tensor."""
    operator = getattr(np.lib.mixins.NDArrayOperatorsMixin, name)

    def method(self: ndarray, other: Any) -> Any:
        __tracebackhide__ = True
        outranks = getattr(other, "__array_priority__", 0) > _PRIORITY
        return NotImplemented if outranks and not hasattr(other, "__array_ufunc__") else operator(self, other)

    return method


def _array_ufunc(self: ndarray, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
    __tracebackhide__ = True
    return call(ufunc if method == "__call__" else getattr(ufunc, method), inputs, kwargs)


def _array_function(self: ndarray, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
    __tracebackhide__ = True
    return call(getattr(func, "_implementation", func), args, dict(kwargs), func.__name__)


def _refuse_conversion(self: ndarray, *args: Any, **kwargs: Any) -> Any:
    raise TypeError(
        "Implicit conversion to a NumPy array is not allowed. "
        "Please use `.get()` to construct a NumPy array explicitly."
    )


def _reinterpreted(self: ndarray, dtype: Any = None, type: Any = None) -> ndarray:
    elements = elements_of(self)
    return wrap(elements.view(elements.dtype if dtype is None else dtype), type or ndarray, self)


class _Flat:
    """`ndarray.flat`."""

    def __init__(self, array: ndarray) -> None:
        self.base = array

    def __len__(self) -> int:
        return self.base.size

    def __getitem__(self, key: Any) -> Any:
        return call(lambda elements, key: elements.flat[key], (self.base, key), {}, "__getitem__")

    def __setitem__(self, key: Any, value: Any) -> None:
        call(lambda elements, *item: elements.flat.__setitem__(*item), (self.base, key, value), {}, "putmask")

    def copy(self) -> ndarray:
        return self.base.flatten()


_ALWAYS = {
    **_ops("argmax argmin dot mean nonzero searchsorted std take trace var"),
    "__array_function__": _array_function,
    "__array_ufunc__": _array_ufunc,
    "__getitem__": _indexing.get_item,
    "__repr__": _on_host(repr, _PRINTED),
    "__str__": _on_host(str, _PRINTED),
    "get": _transfers.asnumpy,
    "set": _transfers.set_from_host,
    "toDlpack": lambda self: self.__dlpack__(),
}
_INSTEAD_OF_NUMPYS = {
    **_ops("all any argpartition argsort astype byteswap choose clip compress conj conjugate copy cumprod"),
    **_ops("cumsum diagonal fill flatten max min partition prod put ravel repeat reshape round sort squeeze"),
    **_ops("sum swapaxes transpose"),
    **{name: _layout(name) for name in ("dtype", "flags", "itemsize", "nbytes", "ndim", "shape", "size")},
    **{name: _view(name) for name in ("T", "imag", "mT", "real")},
    **{f"__{kind.__name__}__": _on_host(kind, _CONVERTED) for kind in (bool, complex, float, int)},
    **{name: _on_host(getattr(np.ndarray, name), _CONVERTED) for name in ("item", "tolist")},
    **{name: _on_host(getattr(np.ndarray, name), None) for name in ("tobytes", "tofile")},
    **{f"__{name}__": _deferring(f"__{name}__") for name in _OPERATORS},
    "__array__": _refuse_conversion,
    "__array_priority__": _PRIORITY,
    "__bytes__": _on_host(bytes, None),
    "__class_getitem__": classmethod(GenericAlias),
    "__copy__": lambda self: self.copy(),
    "__deepcopy__": lambda self, memo: self.copy(),
    "__dlpack__": _transfers.to_dlpack,
    "__dlpack_device__": lambda self: (2, 0),
    "__format__": _on_host(format, _PRINTED),
    "__iter__": lambda self: (self[index] for index in range(len(self))),
    "__len__": lambda self: len(elements_of(self)),
    "__reduce__": lambda self: (_transfers.array, (self.get(order="A"),)),
    "__setitem__": _indexing.set_item,
    "dump": lambda self, file: pickle.dump(self, file),
    "dumps": lambda self: pickle.dumps(self),
    "flat": property(_Flat),
    "ptp": on_device(np.ptp),
    "strides": _layout("strides"),
    "view": _reinterpreted,
}


def install() -> None:
    for name, method in (_ALWAYS | _INSTEAD_OF_NUMPYS if STRICT else _ALWAYS).items():
        setattr(ndarray, name, method)
