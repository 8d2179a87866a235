"""How to make a Python variable's value from the tiles that the front end has split it into."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from tilery.cutile.frontend import tile
from tilery.dtypes import dtype_named
from tilery.plugin import Assembled, Computed, Known, Launch, Unavailable, Variable

Var: TypeAlias = Any

REMOVED = Known(Unavailable("nothing uses it, so the front end removed the load that it comes from"))
PER_ELEMENT = Known(Unavailable("this function runs for each element"))
_NUMPY_NAMES = {"tfloat32": "float32"}
_types: Any = tile._ir.type


def is_valid(var: Var) -> bool:
    return not isinstance(var.get_type_allow_invalid(), _types.InvalidType)


def is_computed(var: Var) -> bool:
    return isinstance(var.get_type_allow_invalid(), _types.TileTy) and not var.is_constant()


def variable(var: Var, positions: Mapping[Var, int], missing: Known) -> Variable:
    """`positions` has the tiles that are among a waypoint's values."""
    kind = var.get_type_allow_invalid()
    if var.is_constant():
        return Known(var.get_constant())
    if is_computed(var):
        return Computed(positions[var], len(kind.shape), _dtype(kind.dtype)) if var in positions else missing
    if not var.is_aggregate() or (build := _builder(var, kind)) is None:
        return Known(Unavailable(f"a {type(kind).__name__.removesuffix('Ty')} exists only for the front end"))
    parts = [variable(part, positions, missing) for part in var.get_aggregate().as_tuple()]
    if isinstance(kind, _types.TupleTy) or not any(part is missing for part in parts):
        return Assembled(build, parts)
    return missing


def _builder(var: Var, kind: Any) -> Callable[..., Any] | None:
    match type(kind).__name__:  # not every release has every class
        case "TupleTy":
            return lambda launch, *items: items
        case "ArrayTy":
            return partial(_array, _dtype(kind.dtype))
        case "TiledViewTy":
            return lambda launch, array: SimpleNamespace(array=array, tile_shape=kind.tile_shape)
        case "RangeIterType":
            return lambda launch, start, stop, step: range(start, stop, step or 1)
        case "DictTy":
            return lambda launch, *items: dict(zip(kind.keys, items))
        case "DataclassTy":
            names = var.get_aggregate().info.field_names
            return lambda launch, *items: SimpleNamespace(**dict(zip(names, items)))
        case "ListTy":
            return lambda launch, pointer, length: Unavailable(f"a list of {length} arrays; take an item")
    return None


def _dtype(dtype: Any) -> np.dtype[Any]:
    if tile._datatype.is_pointer_dtype(dtype):
        return np.dtype(np.int64)
    return dtype_named(_NUMPY_NAMES.get(dtype.name, dtype.name))


def _array(dtype: np.dtype[Any], launch: Launch, pointer: Any, *sizes: Any) -> Any:
    """A view of the caller's memory, so it shows each store at once."""
    shape, strides = sizes[: len(sizes) // 2], sizes[len(sizes) // 2 :]
    if (home := launch.allocation_at(int(pointer))) is None or dtype.name.startswith("float4"):
        return Unavailable("NumPy cannot show this array")
    steps = [int(stride) * dtype.itemsize for stride in strides]
    try:
        view: Any = np.ndarray(shape, dtype, home.bytes.data, int(pointer) - home.pointer, steps)
    except (TypeError, ValueError):
        return Unavailable(f"it reaches outside {home.name}")
    view.flags.writeable = False
    return view
