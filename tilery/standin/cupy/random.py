"""`cupy.random`. A seed repeats, but the numbers are NumPy's and not cuRAND's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tilery.standin import oversize

from ._calls import on_device

# These of NumPy's take a dtype of their own.
_INTEGERS = ("integers", "randint")


class _Source:
    """One of NumPy's generators. In CuPy every distribution takes a dtype."""

    def __init__(self, generator: object) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        method = getattr(self._generator, name)

        def draw(*args: Any, dtype: Any = None, **kwargs: Any) -> Any:
            if args and isinstance(args[-1], (type, np.dtype, str)):
                args, dtype = args[:-1], args[-1]
            if dtype is not None and (name in _INTEGERS or kwargs.get("out") is not None):
                kwargs["dtype"] = dtype
            oversize.asked_for(args if name in ("rand", "randn") else kwargs.get("size"))
            result = method(*args, **kwargs)
            return None if result is None else np.asarray(result, dtype)

        return on_device(draw)


class RandomState(_Source):
    def __init__(self, seed: Any = None, method: object = None) -> None:
        super().__init__(np.random.RandomState(np.random.MT19937()))
        self.seed(seed)

    def seed(self, seed: Any = None) -> None:
        # CuPy's seeds have 64 bits, and NumPy's legacy ones 32.
        self._generator.set_state(np.random.MT19937(None if seed is None else int(seed)).state)  # type: ignore[attr-defined]


class Generator(_Source):
    def __init__(self, bit_generator: Any) -> None:
        super().__init__(np.random.Generator(bit_generator))


XORWOW = MRG32k3a = Philox4x3210 = np.random.PCG64

_state = RandomState()


def default_rng(seed: Any = None) -> Generator:
    return seed if isinstance(seed, Generator) else Generator(np.random.default_rng(seed).bit_generator)


def get_random_state() -> RandomState:
    return _state


def __getattr__(name: str) -> Any:
    return getattr(_state, "random_sample" if name in ("ranf", "sample") else name)
