"""The `cupyx` that programs import under the stand-in. `cupyx.scipy` needs SciPy."""

from __future__ import annotations

from typing import Any

import cupy
import numpy as np
from cupy._mirror import mirror_module

from . import profiler

__all__ = ["profiler"]

scipy = mirror_module(f"{__name__}.scipy", "scipy", "fft", "linalg", "ndimage", "signal", "special")

scatter_add = cupy.add.at
scatter_max = cupy.maximum.at
scatter_min = cupy.minimum.at
empty_pinned = np.empty
empty_like_pinned = np.empty_like
zeros_pinned = np.zeros
zeros_like_pinned = np.zeros_like


def rsqrt(x: Any) -> Any:
    return 1 / cupy.sqrt(x)
