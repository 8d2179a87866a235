"""The host's arrays and lists that CuPy refuses. Many of its functions copy them to the device instead."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._array import ndarray
from ._flows import ufunc_method

_DEVICE_ONLY = {
    **dict.fromkeys(("all", "any", "argwhere", "broadcast_to", "cumprod", "cumsum", "expand_dims"), 1),
    **dict.fromkeys(("nanprod", "nansum"), 1),
    **dict.fromkeys(("dot", "searchsorted"), 2),
    "where": 3,
}
"""How many of the first arguments must be on the device."""
_JOINS = frozenset({"column_stack", "concat", "concatenate", "stack"})
_ONE_SIDE = {**dict.fromkeys(("array_equal", "inner", "kron", "outer", "tensordot", "vdot"), 2), "clip": 3}
"""The same, if any of them is."""
_CALL_A_METHOD = frozenset(
    {"amax", "amin", "max", "mean", "min", "prod", "ptp", "ravel", "reshape", "squeeze", "std", "sum", "var"}
)
_COMPARISONS = frozenset({"equal", "greater", "greater_equal", "less", "less_equal", "not_equal"})


def is_host_array(value: object) -> bool:
    if isinstance(value, (ndarray, np.generic, type)):
        return False
    return isinstance(value, (list, tuple, range)) or hasattr(value, "__array__")


def stays_on_host(name: str, args: Any) -> bool:
    """Whether CuPy only calls a method of a NumPy array, and so returns what NumPy does."""
    return name in _CALL_A_METHOD and bool(args) and isinstance(args[0], np.ndarray)


def refuse_host_operands(function: Any, name: str, args: Any, kwargs: dict[str, Any]) -> None:
    __tracebackhide__ = True
    operands = args[: _DEVICE_ONLY.get(name, 0)]
    if method := ufunc_method(function):
        operands = args if method == "__call__" else args[: 2 if method == "outer" else 1]
        if name in _COMPARISONS:
            operands = [each for each in operands if getattr(each, "ndim", 1)]
    elif name in _JOINS and args and isinstance(args[0], (list, tuple)):
        operands = args[0]
    elif name in _ONE_SIDE and any(isinstance(each, ndarray) for each in args[: _ONE_SIDE[name]]):
        operands = args[: _ONE_SIDE[name]]
    elif name in _CALL_A_METHOD and args and isinstance(args[0], (list, tuple)):
        raise AttributeError(f"'{type(args[0]).__name__}' object has no attribute '{name}'")
    elif name in ("copyto", "fill") and len(args) > 1 and is_host_array(args[1]):
        is_scalar = np.ndim(args[1]) == 0 if name == "fill" else np.size(args[1]) == 1
        if not is_scalar:
            raise ValueError(f"non-scalar numpy.ndarray cannot be used for {name}")
    out = kwargs.get("out")
    outs = out if isinstance(out, tuple) else (out,)
    for each in (*operands, *outs, *args[: name == "copyto"]):
        if is_host_array(each):
            raise (NotImplementedError if name == "searchsorted" else TypeError)(
                f"Unsupported type {type(each)}: `{name}` takes device arrays, and this is on the host. "
                "Copy it with `cupy.asarray`"
            )
