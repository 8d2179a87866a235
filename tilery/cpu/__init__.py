"""Importing this package makes `cuda.tile.launch` run host arrays on the CPU."""

from tilery.cpu.switch import disable, enable

__all__ = ["disable", "enable"]

enable()
