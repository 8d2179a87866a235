"""Importing this module makes `cuda.tile.launch` run host arrays on the CPU."""

from tilery.cutile import disable, enable

__all__ = ["disable", "enable"]
