"""Run a bundle of compiled kernels on a GPU.

    python runner.py BUNDLE.zip RESULTS.zip [BUNDLE.zip RESULTS.zip ...]

This one file and CuPy are all that the GPU's machine needs. `bundles.py` writes bundles and reads results.
Both are archives: a zip of `index.json` and of the blobs that it names by their hash.
"""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import hashlib
import importlib.util
import io
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

FORMAT = 1
REPEATS = 3
"""Each job is run this often from the start, to tell whether its outcome is repeatable."""
PATIENCE_SECONDS = 30
PRINTF_BUFFER_LIMIT = 1
NO_GPU = 2


class Unavailable(Exception):
    """A GPU, a tool or a file that is needed is not there."""


def write_archive(path: Path, index: dict[str, Any]) -> None:
    """Store `index`, which is JSON except that it may hold `bytes`."""
    blobs = {}

    def store(data: bytes) -> dict[str, str]:
        name = hashlib.sha256(data).hexdigest()[:24]
        blobs[name] = data
        return {"blob": name}

    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("index.json", json.dumps({"format": FORMAT, **index}, default=store))
        for name, data in blobs.items():
            archive.writestr(name, data)


def read_archive(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            index = json.loads(
                archive.read("index.json"),
                object_hook=lambda item: archive.read(item["blob"]) if "blob" in item else item,
            )
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise Unavailable(f"cannot read {path}: {error}") from None
    if index.get("format") != FORMAT:
        raise Unavailable(f"{path} has format {index.get('format')}, and this tool reads format {FORMAT}")
    return index


def run_bundle(bundle: Path, results: Path) -> int:
    """Returns the number of jobs that failed on the GPU."""
    if importlib.util.find_spec("cupy") is None:
        raise Unavailable("no GPU to run on: CuPy is not installed")
    index = read_archive(bundle)
    outcomes: list[dict[str, Any]] = []
    machine = _run_until_failure(bundle, index["jobs"], outcomes)
    while len(outcomes) < len(index["jobs"]):
        _run_until_failure(bundle, index["jobs"], outcomes)
    machine["toolchain"] = index["toolchain"]
    write_archive(results, {"machine": machine, "outcomes": outcomes, "refused": index["refused"]})
    return sum(outcome["error"] is not None for outcome in outcomes)


def _run_until_failure(
    bundle: Path, jobs: list[dict[str, Any]], outcomes: list[dict[str, Any]]
) -> dict[str, str]:
    """A faulting kernel spoils its CUDA context for good, so the jobs run in a process that can be ended."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    worker = context.Process(target=_work, args=(bundle, len(outcomes), sender))
    worker.start()
    sender.close()
    try:
        machine = _receive(receiver, 4 * PATIENCE_SECONDS)
        if isinstance(machine, str):
            raise Unavailable(f"no GPU to run on: {machine}")
        for job in jobs[len(outcomes) :]:
            outcome = _receive(receiver, PATIENCE_SECONDS)
            if isinstance(outcome, str):
                outcome = {"buffers": [], "printed": "", "error": outcome, "stable": True}
            outcomes.append({"name": job["name"], "digest": job["digest"], **outcome})
            if outcome["error"] is not None:
                break
        return machine
    finally:
        worker.kill()
        worker.join()


def _receive(receiver: Connection, seconds: int) -> Any:
    """The worker's next message, or a string that says why there is none."""
    try:
        return receiver.recv() if receiver.poll(seconds) else f"no answer in {seconds} seconds"
    except EOFError:
        return "the process died"


def _work(bundle: Path, start: int, sender: Connection) -> None:
    sys.stderr = io.StringIO()  # after a fault, CuPy cannot free anything and says so at length
    try:
        import cupy

        cupy.cuda.runtime.deviceSetLimit(PRINTF_BUFFER_LIMIT, 16 << 20)
        sender.send(_describe_machine(cupy))
    except Exception as error:
        sender.send(f"{type(error).__name__}: {error}")
        return
    for job in read_archive(bundle)["jobs"][start:]:
        runs = [_run_job(cupy, job)]
        while len(runs) < REPEATS and runs[-1]["error"] is None:
            runs.append(_run_job(cupy, job))
        sender.send({**runs[-1], "stable": all(run == runs[0] for run in runs)})


def _describe_machine(cupy: Any) -> dict[str, str]:
    properties = cupy.cuda.runtime.getDeviceProperties(0)
    try:
        query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
        driver = subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()[0]
    except (OSError, subprocess.CalledProcessError, IndexError):
        driver = f"for CUDA {cupy.cuda.runtime.driverGetVersion()}"
    return {
        "device": properties["name"].decode(),
        "architecture": f"sm_{properties['major']}{properties['minor']}",
        "driver": driver,
    }


def _run_job(cupy: Any, job: dict[str, Any]) -> dict[str, Any]:
    import numpy as np

    outcome: dict[str, Any] = {"buffers": [], "error": None}
    with _captured_output(outcome):
        try:
            module = cupy.cuda.function.Module()
            module.load(job["cubin"])
            args = tuple(
                cupy.asarray(np.frombuffer(arg["buffer"], np.uint8))
                if "buffer" in arg
                else np.dtype(f"u{arg['size']}").type(arg["bits"])
                for arg in job["args"]
            )
            kernel = module.get_function(job["entry"])
            for _ in range(job["launches"]):
                kernel(tuple(job["grid"]), (1, 1, 1), args)
            cupy.cuda.runtime.deviceSynchronize()
            buffers = (arg for arg, described in zip(args, job["args"]) if "buffer" in described)
            outcome["buffers"] = [buffer.get().tobytes() for buffer in buffers]
        except Exception as error:
            outcome["error"] = f"{type(error).__name__}: {error}"
    return outcome


@contextlib.contextmanager
def _captured_output(outcome: dict[str, Any]) -> Iterator[None]:
    """The driver prints through C's streams, so it is the file descriptors that must be redirected."""
    with tempfile.TemporaryFile() as file:
        saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        for descriptor in saved:
            os.dup2(file.fileno(), descriptor)
        try:
            yield
        finally:
            ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
            for descriptor, copy in saved.items():
                os.dup2(copy, descriptor)
                os.close(copy)
            file.seek(0)
            outcome["printed"] = file.read().decode(errors="backslashreplace")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="BUNDLE RESULTS")
    paths = parser.parse_args().paths
    if len(paths) % 2:
        parser.error("each bundle needs a file for its results")
    try:
        for bundle, results in zip(paths[::2], paths[1::2]):
            print(f"{results}: written; {run_bundle(bundle, results)} jobs failed on the GPU", flush=True)
    except Unavailable as error:
        print(error, file=sys.stderr)
        return NO_GPU
    return 0


if __name__ == "__main__":
    sys.exit(main())
