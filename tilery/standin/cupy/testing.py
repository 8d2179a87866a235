"""`cupy.testing`: NumPy's assertions, on arrays of either side."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ._array import STRICT, ndarray, shared
from ._flows import mapped
from ._transfers import read


def _compare(assertion: Any, *args: Any, **kwargs: Any) -> Any:
    __tracebackhide__ = True

    def on_host(value: Any) -> Any:
        value = shared(value) if STRICT else value
        return read(value, f"is compared by `{assertion.__name__}`") if isinstance(value, ndarray) else value

    with np.errstate(all="ignore"):
        return assertion(*mapped(on_host, args), **{key: mapped(on_host, x) for key, x in kwargs.items()})


def __getattr__(name: str) -> Any:
    if not name.startswith("assert_"):
        raise AttributeError(f"tilery's stand-in for module '{__name__}' has no attribute '{name}'")
    return partial(_compare, getattr(np.testing, name))


def assert_allclose(
    actual: Any,
    desired: Any,
    rtol: float = 1e-7,
    atol: float = 0,
    err_msg: str = "",
    *args: Any,
    **kwargs: Any,
) -> None:
    # NumPy's fifth parameter is another.
    _compare(np.testing.assert_allclose, actual, desired, rtol, atol, err_msg=err_msg, **kwargs)
