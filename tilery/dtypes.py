"""NumPy dtypes by name."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np


@cache
def dtype_named(name: str) -> np.dtype[Any]:
    """`ml_dtypes` takes most of a second to import, so only a narrow type does that."""
    return np.dtype(getattr(np, name, None) or getattr(import_module("ml_dtypes"), name))
