"""How tilery's time and memory change with size and threads, and what it costs to start."""

import json
import os
import subprocess
import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from timing import best_of, in_fresh_process
from workloads import KERNEL_OF, inputs

THREADS_SCALE = 8
"""Enough for matmul and attention to have eight chunks."""


def measure(workload: str, scale: int) -> tuple[float, float]:
    """Warm seconds on the clock, and the interpreter's peak megabytes beyond the arguments."""
    from peers.with_tilery import KERNELS

    call = partial(KERNELS[KERNEL_OF[workload]], *inputs(workload, scale))
    call()
    warm = best_of(call, time.perf_counter, budget=3)
    os.environ["TILERY_NATIVE"] = "never"  # native code allocates nothing
    call()
    tracemalloc.start()
    call()
    return warm, tracemalloc.get_traced_memory()[1] / 1e6


def million_blocks() -> float:
    from peers.with_tilery import ct, vadd

    arrays = [np.ones(16 * 10**6, np.float32) for _ in range(3)]
    return best_of(lambda: ct.launch(None, (10**6,), vadd, (*arrays, 16)), time.perf_counter)


def start_up() -> tuple[float, float]:
    example = Path(__file__).parents[1] / "examples" / "minimal.py"
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

    def wall_time(*arguments: object) -> float:
        run = partial(
            subprocess.run, [sys.executable, *arguments], env=environment, check=True, capture_output=True
        )
        return best_of(run, time.perf_counter, budget=8)

    return wall_time(example), wall_time("-c", "import numpy, cuda.tile")


def measured(workload: str, scale: int, threads: int = 1) -> list[float]:
    return in_fresh_process(__file__, workload, str(scale), TILERY_THREADS=str(threads))


def main() -> None:
    print("| At 10 times the size | Time | The interpreter's memory, MB (at the usual size) |\n|---|--:|--:|")
    for workload in KERNEL_OF:
        if workload != "tiny":
            (usual, usual_peak), (large, large_peak) = measured(workload, 1), measured(workload, 10)
            print(f"| {workload} | {large / usual:.1f} x | {large_peak:.1f} ({usual_peak:.1f}) |", flush=True)
    print()
    for workload in ("matmul_f32", "attention"):
        one, two = (measured(workload, THREADS_SCALE, threads)[0] for threads in (1, 2))
        print(f"- {workload} at {THREADS_SCALE} x the size: two threads are {one / two:.2f} x as fast as one")
    print(f"- vadd on a million blocks of 16 elements: {million_blocks():.2f} s")
    example, imports = start_up()
    print(
        f"- examples/minimal.py: {example:.2f} s, of which importing NumPy and cuda.tile is {imports:.2f} s"
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure(sys.argv[2], int(sys.argv[3]))))
    else:
        main()
