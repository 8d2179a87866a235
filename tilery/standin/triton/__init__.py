"""Triton, which cuTile projects use for references and timers. Its kernels run in its own interpreter."""

from tilery.standin.triton import driver, launches, narrow_floats


def install() -> None:
    for part in (driver, launches, narrow_floats):
        part.install()
