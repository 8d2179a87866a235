"""Installs the stand-in device in each Python that has this folder on its PYTHONPATH."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [path for path in sys.path if os.path.abspath(path) != here]
    # A child process may be some other Python, which has no tilery.
    if find_spec("tilery"):
        import_module("tilery.standin").install()
    # Give way to the sitecustomize module that this one hides.
    this = sys.modules.pop(__name__)
    try:
        if find_spec(__name__):
            import_module(__name__)
    finally:
        sys.modules.setdefault(__name__, this)


_start()
