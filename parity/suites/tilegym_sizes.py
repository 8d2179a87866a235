"""Pytest hooks that exclude a test as soon as it shows an oversized array.

That is an input that it makes before its first launch, or any array that it passes to a kernel.
"""

import functools
import math

import pytest

LARGEST = 4 * 2**20
_FACTORIES = ("empty", "full", "ones", "rand", "randn", "zeros")


def _require_small(elements: int) -> None:
    if elements > LARGEST:
        pytest.skip("excluded: an array holds more than 4M elements")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    # These must not be imported before the stand-in device is installed.
    import torch

    from tilery.cutile import dispatch
    from tilery.runtime.arrays import NamedArray

    launched = False
    run = dispatch.PreparedLaunch.run

    def guarded_run(launch):
        nonlocal launched
        launched = True
        for argument in launch.arguments:
            if isinstance(argument, NamedArray):
                for buffer in (argument, *argument.reaches):
                    _require_small(buffer.array.size)
        run(launch)

    def guarded(factory):
        @functools.wraps(factory)
        def make(*args, **kwargs):
            shape = kwargs.get("size", args[0] if args and isinstance(args[0], (tuple, list)) else args)
            if not launched:
                _require_small(math.prod(shape))
            return factory(*args, **kwargs)

        return make

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dispatch.PreparedLaunch, "run", guarded_run)
        for name in _FACTORIES:
            patch.setattr(torch, name, guarded(getattr(torch, name)))
        return (yield)
