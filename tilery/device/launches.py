"""Connects the stand-in device to the cuTile backend."""

from __future__ import annotations

from functools import partial

import tilery.cpu
from tilery.cpu import dispatch
from tilery.device import streams, tally


def connect() -> None:
    tilery.cpu.enable(exclusive=True)
    dispatch.intercept(_submit)


def _submit(stream: object, launch: dispatch.PreparedLaunch) -> None:
    if launch.has_lists and streams.capturing():
        raise RuntimeError("List argument in CUDAGraph isn't supported yet")
    streams.submit(partial(_run, launch))


def _run(launch: dispatch.PreparedLaunch) -> None:
    tally.add()
    launch.run()
