"""Importing this package makes `cuda.tile.launch` run host arrays on the CPU."""

from tilery.imports import without_collecting

with without_collecting():
    import tilery.launching  # noqa: F401  (the first launch would, at more cost)
    from tilery.cpu.switch import disable, enable

    enable()

__all__ = ["disable", "enable"]
