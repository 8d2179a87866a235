"""`tilery python` and `tilery serve`, which hand the process over to another part of tilery."""

from __future__ import annotations

from argparse import Namespace


def python(options: Namespace) -> int:
    from tilery.standin.runner import run_python

    return run_python(options.argv, options.check)


def serve(options: Namespace) -> int:
    from tilery.server import main

    return main()
