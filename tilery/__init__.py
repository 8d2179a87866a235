"""A virtual machine that runs CUDA Tile IR on a CPU.

Public are the names here, those of `tilery.plugin`, and what the manual lists. All else is internal.
"""

from tilery.errors import Error, InvalidLaunch, InvalidProgram, KernelFault, PluginError, Unsupported
from tilery.version import __version__

__all__ = [
    "Error", "InvalidLaunch", "InvalidProgram", "KernelFault", "Module", "PluginError", "Tensor",
    "Unsupported", "__version__", "launch", "load",
]  # fmt: skip
