"""Time tilery beside NumPy, PyTorch, Triton's interpreter and Pallas's interpret mode, where installed.

Each peer runs in a fresh process on one core, with an empty cache, and each result is checked. The kernels of
ordinary.py have only NumPy for a peer. GPT-2 runs on all cores beside PyTorch. The output is Markdown.
"""

import argparse
import importlib
import importlib.util
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import ordinary
from timing import best_of, in_fresh_process, seconds
from workloads import KERNEL_OF, check, inputs

# peer: its title, and the package that it needs
PEERS = {
    "tilery": ("tilery", "tilery"),
    "interpreted": ("tilery, interpreted", "tilery"),
    "numpy": ("NumPy", "numpy"),
    "torch": ("PyTorch", "torch"),
    "pallas": ("Pallas interpret", "jax"),
    "triton": ("Triton interpreter", "triton"),
}
ONE_THREAD = dict.fromkeys(
    ("TILERY_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"
)
GPT2_TOKENS = 128

Times = dict[str, dict[str, list[float]]]
"""By peer and workload: the first call's seconds, and a warm one's."""


def measure_peer(name: str, workloads: list[str]) -> dict[str, list[float]]:
    if hasattr(os, "sched_setaffinity"):  # keeps XLA's pool on one core too
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    if name != "tilery":  # which does the same for itself
        np.empty(30 << 20, np.uint8)  # so that glibc keeps temporaries mapped
    peer = importlib.import_module(f"peers.with_{name}")
    peer.KERNELS["vadd"](*(peer.convert(a[:8]) for a in inputs("tiny")))  # "first" leaves out start-up
    times = {}
    for workload in workloads:
        print(f"{name}: {workload}", file=sys.stderr)
        if workload in KERNEL_OF:
            arrays = [peer.convert(array) for array in inputs(workload)]
            call = partial(peer.KERNELS[KERNEL_OF[workload]], *arrays)
            times[workload] = first_and_warm(call)
            arrays[-1] = peer.convert(inputs(workload)[-1])
            result = call.func(*arrays)
            check(workload, arrays[-1] if result is None else result)
        elif name in ("tilery", "numpy"):
            ours, theirs, tolerance = ordinary.WORKLOADS[workload](np.random.default_rng(0))
            times[workload] = first_and_warm(ours if name == "tilery" else theirs)
            ordinary.verify(ours, theirs, tolerance)
    return times


def first_and_warm(call: Callable[[], object]) -> list[float]:
    return [seconds(call, time.process_time), best_of(call)]


def measured(peer: str, workloads: list[str]) -> dict[str, list[float]]:
    name, native = ("tilery", "never") if peer == "interpreted" else (peer, "auto")
    with tempfile.TemporaryDirectory() as cache:
        settings = {"TILERY_NATIVE": native, "XDG_CACHE_HOME": cache, **ONE_THREAD}
        settings |= {"TRITON_INTERPRET": "1", "JAX_PLATFORMS": "cpu"}
        return in_fresh_process(__file__, name, "--only", *workloads, **settings)


def measure_gpt2() -> dict[str, float]:
    sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))
    import gpt2

    tokens = np.random.default_rng(0).integers(0, 50257, GPT2_TOKENS).tolist()
    ours, theirs = partial(gpt2.load_model().logits, tokens), partial(gpt2.load_reference(), tokens)
    first = seconds(ours, time.perf_counter)
    warm, reference = (best_of(call, time.perf_counter, budget=5) for call in (ours, theirs))
    difference = float(np.abs(ours() - theirs()).max())
    if not difference <= gpt2.TOLERANCE:
        sys.exit(f"the logits differ by {difference}")
    return {"first": first, "warm": warm, "torch": reference, "difference": difference}


def milliseconds(duration: float) -> str:
    return f"{duration * 1e3:,.0f}" if duration >= 0.1 else f"{duration * 1e3:.3g}"


def print_table(times: Times, workloads: list[str]) -> None:
    print("| ms, warm (first call) |", " | ".join(PEERS[peer][0] for peer in times), "|")
    print("|---|" + "--:|" * len(times))
    for workload in workloads:
        pairs = (by_workload.get(workload) for by_workload in times.values())
        cells = ("{1} ({0})".format(*map(milliseconds, pair)) if pair else "" for pair in pairs)
        print(f"| {workload} |", " | ".join(cells), "|")


def draw_chart(times: Times, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 6), layout="constrained")
    axes = figure.subplots()
    for (peer, by_workload), marker in zip(times.items(), "o.|s^D"):
        ratios = [warm / times["numpy"][workload][1] for workload, (_, warm) in by_workload.items()]
        axes.plot(
            ratios, list(by_workload), marker, label=PEERS[peer][0], markersize=9 if peer == "tilery" else 6
        )
    axes.set(xscale="log", xlabel="warm time as a multiple of NumPy's, on one core (less is faster)")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=len(times), frameon=False)
    figure.savefig(path, dpi=110)


def installed(*packages: str) -> bool:
    return all(map(importlib.util.find_spec, packages))


def main() -> None:
    everything = [*KERNEL_OF, *ordinary.WORKLOADS, "gpt2"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=everything, default=everything, metavar="WORKLOAD")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--chart", metavar="FILE", help="also draw a chart, with matplotlib")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    workloads = [name for name in options.only if name != "gpt2"]
    if options.measure:
        print(
            json.dumps(
                measure_gpt2() if options.measure == "gpt2" else measure_peer(options.measure, workloads)
            )
        )
        return
    if options.chart and not (workloads and "numpy" in options.peers and installed("matplotlib")):
        parser.error("--chart needs matplotlib, the numpy peer and a workload besides gpt2")
    times: Times = {}
    for peer in options.peers if workloads else ():
        if installed(PEERS[peer][1]):
            times[peer] = measured(peer, workloads)
        else:
            print(f"{PEERS[peer][1]} is not installed, so {PEERS[peer][0]} is left out", file=sys.stderr)
    if times:
        print_table(times, workloads)
    if options.chart:
        draw_chart(times, options.chart)
    if "gpt2" in options.only and installed("torch", "transformers"):
        found = in_fresh_process(__file__, "gpt2")
        print(
            f"\nGPT-2 small on {GPT2_TOKENS} tokens: {found['warm']:.2f} s "
            f"({found['first']:.2f} s at first), "
            f"{found['warm'] / found['torch']:.2f} times PyTorch's {found['torch']:.2f} s; "
            f"logits within {found['difference']:.1e}"
        )
    elif "gpt2" in options.only:
        print("the gpt2 extra is not installed, so GPT-2 is left out", file=sys.stderr)


if __name__ == "__main__":
    main()
