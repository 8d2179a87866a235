"""A stand-in GPU, for `tilery python` and `pytest --tilery`.

This is loaded as Python starts. It imports neither NumPy nor cuda.tile nor torch, so a script can still
set their environment variables before it imports them.
"""

from __future__ import annotations

import atexit
import os
from collections.abc import MutableMapping
from functools import cache
from importlib import import_module

from tilery import imports, toolchain
from tilery.findings import review
from tilery.findings.ledger import Ledger
from tilery.toolchain import installation

_HERE = os.path.dirname(os.path.abspath(__file__))
STARTUP_FOLDER = os.path.join(_HERE, "startup")


def pass_on(environment: MutableMapping[str, str]) -> None:
    """Make every Python that starts with `environment` install the stand-in."""
    paths = environment.get("PYTHONPATH", "").split(os.pathsep) if environment.get("PYTHONPATH") else []
    if STARTUP_FOLDER not in paths:
        environment["PYTHONPATH"] = os.pathsep.join([STARTUP_FOLDER, *paths])
    environment["CUDA_VISIBLE_DEVICES"] = ""
    environment.setdefault("TRITON_INTERPRET", "1")


@cache
def install() -> None:
    """Stand in for a GPU in this process and its children, for good."""
    pass_on(os.environ)
    installation.put_on_path(os.environ)
    if os.environ.pop(toolchain.SUMMARY_VARIABLE, None):
        atexit.register(toolchain.warn_of_what_was_not_compiled)
    if (ledger := Ledger.current()) and ledger.owner == os.getpid():  # `tilery python` became this process
        review.at_exit(ledger)
    imports.provide("cupy", os.path.join(_HERE, "cupy"))
    imports.provide("cupyx", os.path.join(_HERE, "cupyx"))
    imports.after("cuda.tile", lambda _: import_module("tilery.standin.launches").install())
    imports.after("torch", lambda _: import_module("tilery.standin.torch").install())
    imports.after("triton", lambda _: import_module("tilery.standin.triton").install())
