"""Small cuTile kernels for the backend's tests, and a way to run a script in a fresh process."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ct = pytest.importorskip("cuda.tile")

from tilery.cutile import release  # noqa: E402


def since(*number):
    return pytest.mark.skipif(number > release.NUMBER, reason=f"needs cuda-tile {number[0]}.{number[1]}")


@ct.kernel
def copy(source, target, tile: ct.Constant[int]):
    ct.store(target, ct.bid(0), ct.load(source, ct.bid(0), tile))


@ct.kernel
def copy_matrix(source, target):
    ct.store(target, (0, 0), ct.load(source, (0, 0), (8, 8)))


@ct.kernel
def increment(x, tile: ct.Constant[int]):
    ct.store(x, ct.bid(0), ct.load(x, ct.bid(0), tile) + 1)


def run_script(folder, source, *, first_on_path=None):
    script = folder / "script.py"
    script.write_text(textwrap.dedent(source))
    paths = [first_on_path, Path(__file__).parents[1], os.environ.get("PYTHONPATH")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(str(path) for path in paths if path)}
    return subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)


def output_of(folder, source, **options):
    process = run_script(folder, source, **options)
    assert process.returncode == 0, process.stderr
    return process.stdout
