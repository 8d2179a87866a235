"""Timing a call, and running a measurement in a process of its own."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

Clock = Callable[[], float]


def seconds(call: Callable[[], object], clock: Clock, repeats: int = 1) -> float:
    start = clock()
    for _ in range(repeats):
        call()
    return (clock() - start) / repeats


def best_of(call: Callable[[], object], clock: Clock = time.process_time, budget: float = 1.5) -> float:
    """The least time of up to 40 calls, within about `budget` seconds."""
    times = [seconds(call, clock)]
    repeats = max(1, int(0.005 / max(times[0], 1e-6)))
    while len(times) < 40 and sum(times) * repeats < budget:
        times.append(seconds(call, clock, repeats))
    return min(times)


def in_fresh_process(script: str, *arguments: str, **settings: str) -> Any:
    """Run `script --measure ARGUMENTS` and return the JSON on the last line that it prints."""
    # These two pin OpenBLAS to an old kernel on some machines.
    environment = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    command = [sys.executable, script, "--measure", *arguments]
    done = subprocess.run(command, env=environment | settings, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"measuring {' '.join(arguments)} failed")
    return json.loads(done.stdout.splitlines()[-1])
