"""A virtual machine that runs CUDA Tile IR on a CPU.

Public are the names here, those of `tilery.plugin`, and what the manual lists. All else is internal.

PYTEST_DONT_REWRITE: under `tilery python -m pytest` this package is imported before pytest is.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tilery.version import __version__

__all__ = [
    "Error", "InvalidLaunch", "InvalidProgram", "KernelFault", "Module", "PluginError", "Tensor",
    "TraceStep", "Unsupported", "__version__", "launch", "load", "record", "trace", "using",
]  # fmt: skip

if TYPE_CHECKING:
    from tilery.errors import Error, InvalidLaunch, InvalidProgram, KernelFault, PluginError, Unsupported
    from tilery.launching import launch
    from tilery.plugin import using
    from tilery.program import Module, load
    from tilery.runtime.arrays import Tensor
    from tilery.tools.record import record
    from tilery.tools.trace import TraceStep, trace
else:
    # Every pytest run imports this package for its plugin, and must not pay for NumPy.
    _HOMES = {
        "launch": "launching",
        "load": "program",
        "Module": "program",
        "record": "tools.record",
        "Tensor": "runtime.arrays",
        "trace": "tools.trace",
        "TraceStep": "tools.trace",
        "using": "plugin",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'tilery' has no attribute '{name}'")
        globals()[name] = getattr(import_module(f"tilery.{_HOMES.get(name, 'errors')}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


def load_ipython_extension(shell: object) -> None:
    """`%load_ext tilery`: the stand-in device, until the notebook's kernel is restarted."""
    import_module("tilery.standin").install()
