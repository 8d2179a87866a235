"""Getting kernels to a GPU and their results back, in steps that can run on different machines.

`bundle` compiles with tileiras and needs no GPU. `runner.py` needs a GPU and CuPy, and nothing else.
`read_results` needs neither.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from parity.gpu.runner import NO_GPU, Unavailable, read_archive, run_bundle, write_archive

__all__ = [
    "NO_GPU", "Job", "Machine", "Outcome", "Refused", "Results", "Unavailable", "assemble", "bundle",
    "find_tool", "read_results", "run_bundle", "toolchain",
]  # fmt: skip

ARCHITECTURE = os.environ.get("TILERY_ARCH") or "sm_90"
CUBIN_CACHE = Path(__file__).resolve().parents[2] / "build" / "cubins"
COMPILE_SECONDS = 120


class Refused(Exception):
    """tileiras would not compile a program. The message is its own."""


@dataclass(frozen=True)
class Job:
    """A kernel to launch. An array is one pointer; a NumPy scalar of the parameter's width is one scalar."""

    name: str
    bytecode: bytes
    entry: str
    grid: Sequence[int]
    args: Sequence[np.ndarray[Any, Any] | np.generic]
    launches: int = 1
    optimization: int = 3

    @property
    def digest(self) -> str:
        """Tells whether an outcome is this very job's."""
        digest = hashlib.sha256(self.bytecode)
        digest.update(repr((self.entry, tuple(self.grid), self.launches, self.optimization)).encode())
        for arg in self.args:
            digest.update(arg.tobytes())
        return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Machine:
    device: str
    architecture: str
    driver: str
    toolchain: str

    def __str__(self) -> str:
        return f"{self.device} ({self.architecture}), driver {self.driver}, {self.toolchain}"


@dataclass(frozen=True)
class Outcome:
    name: str
    digest: str
    buffers: list[bytes]
    """The job's arrays afterwards; none after an error."""
    printed: str
    error: str | None
    stable: bool
    """Whether three runs agreed."""

    def args(self, job: Job) -> list[np.ndarray[Any, Any] | np.generic]:
        """The job's arguments as the GPU left them."""
        buffers = iter(self.buffers)
        return [
            np.frombuffer(next(buffers), arg.dtype).reshape(arg.shape) if isinstance(arg, np.ndarray) else arg
            for arg in job.args
        ]


@dataclass(frozen=True)
class Results:
    machine: Machine
    outcomes: dict[str, Outcome]
    refused: dict[str, str]
    """What tileiras said of each job that it did not compile."""


def find_tool(name: str) -> Path:
    """One of the programs that come with tileiras, from its wheel or else from PATH."""
    wheels = [str(folder) for root in sys.path for folder in Path(root).glob("nvidia/cu*/bin")]
    if found := shutil.which(name, path=os.pathsep.join([*wheels, os.environ.get("PATH", "")])):
        return Path(found)
    raise Unavailable(f'{name} is not installed; `pip install "cuda-tile[tileiras]"` provides it')


@cache
def toolchain() -> str:
    banner = subprocess.run([find_tool("tileiras"), "--version"], capture_output=True, text=True).stdout
    version = re.search(r"V(\d+(?:\.\d+)+)", banner)
    return f"tileiras {version[1] if version else 'of unknown version'}"


def assemble(bytecode: bytes, architecture: str = ARCHITECTURE, optimization: int = 3) -> bytes:
    """Compile to a cubin, which is kept under `build/` for the next time."""
    options = [f"--gpu-name={architecture}", f"--opt-level={optimization}"]
    cached = CUBIN_CACHE / hashlib.sha256(repr((toolchain(), options)).encode() + bytecode).hexdigest()
    if not cached.exists():
        CUBIN_CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CUBIN_CACHE) as scratch:
            Path(scratch, "kernel.tileirbc").write_bytes(bytecode)
            command = [find_tool("tileiras"), "kernel.tileirbc", "-o", "kernel.cubin", *options]
            try:
                run = subprocess.run(command, cwd=scratch, capture_output=True, timeout=COMPILE_SECONDS)
            except subprocess.TimeoutExpired:
                raise Refused(f"no answer in {COMPILE_SECONDS} seconds") from None
            if run.returncode:
                raise Refused(_complaint(run))
            Path(scratch, "kernel.cubin").replace(cached)
    return cached.read_bytes()


def bundle(
    jobs: Iterable[Job], path: Path, architecture: str = ARCHITECTURE, workers: int | None = None
) -> dict[str, str]:
    """Compile the jobs into one file for `runner.py`. Returns what tileiras refused, by job name."""
    jobs = list(jobs)
    if len({job.name for job in jobs}) < len(jobs):
        raise ValueError("two jobs have one name")
    index: dict[str, Any] = {"toolchain": toolchain(), "jobs": [], "refused": {}}
    with ThreadPoolExecutor(workers or os.cpu_count()) as pool:
        cubins = [pool.submit(assemble, job.bytecode, architecture, job.optimization) for job in jobs]
        for job, cubin in zip(tqdm(jobs, "compiling", disable=None), cubins):
            try:
                index["jobs"].append(_described(job, cubin.result()))
            except Refused as refusal:
                index["refused"][job.name] = str(refusal)
    write_archive(path, index)
    return index["refused"]


def read_results(path: Path) -> Results:
    index = read_archive(path)
    if "outcomes" not in index:
        raise Unavailable(f"{path} is a bundle; runner.py makes results of it")
    outcomes = {outcome["name"]: Outcome(**outcome) for outcome in index["outcomes"]}
    return Results(Machine(**index["machine"]), outcomes, index["refused"])


def _complaint(run: subprocess.CompletedProcess[bytes]) -> str:
    """The first error, without the debug location that stands before it."""
    message = run.stderr.decode(errors="replace").strip()
    first = re.search(r"error: (.*)", message)
    return first[1] if first else message or f"tileiras ended with status {run.returncode}"


def _described(job: Job, cubin: bytes) -> dict[str, Any]:
    return {
        "name": job.name,
        "digest": job.digest,
        "cubin": cubin,
        "entry": job.entry,
        "grid": [*job.grid, 1, 1][:3],
        "launches": job.launches,
        "args": [
            {"buffer": arg.tobytes()}
            if isinstance(arg, np.ndarray)
            else {"size": arg.itemsize, "bits": int.from_bytes(arg.tobytes(), sys.byteorder)}
            for arg in job.args
        ],
    }
