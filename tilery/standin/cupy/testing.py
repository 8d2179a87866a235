"""`cupy.testing`: NumPy's assertions, on arrays of either side."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._array import on_device


def __getattr__(name: str) -> Any:
    if not name.startswith("assert_"):
        raise AttributeError(f"tilery's stand-in for module '{__name__}' has no attribute '{name}'")
    return on_device(getattr(np.testing, name))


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
    on_device(np.testing.assert_allclose)(actual, desired, rtol, atol, err_msg=err_msg, **kwargs)
