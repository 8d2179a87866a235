"""pytest and `tilery python` with a debugger, coverage or the trace, each in a process of its own."""

import json
import os
import subprocess
import sys

import pytest

pytest.importorskip("cuda.tile")

KERNELS = """\
import cuda.tile as ct, numpy as np

def clip(t, top):
    if top < 0:
        return t
    return ct.minimum(t, top)

@ct.kernel
def kernel(x, top, NEGATE: ct.Constant[bool]):
    t = ct.load(x, (ct.bid(0),), (2,))
    if NEGATE:
        t = -t
    else:
        t = clip(t, top)
    if ct.bid(0) < 2:
        ct.assert_(t < 10)
    ct.store(x, (ct.bid(0),), t)

def launch(top, negate):
    ct.launch(None, (2,), kernel, (np.int32([1, 2, 3, 40]), top, negate))
"""
TESTS = """\
from kernels import launch

def test_clipped():
    launch(5, False)

def test_negated():
    launch(5, True)
"""


@pytest.fixture
def python(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    (tmp_path / "test_kernels.py").write_text(TESTS)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("TILERY_", "COV"))}

    def run(line, typed="", **variables):
        command, environment = [sys.executable, "-m", *line.split()], inherited | variables
        pipes = {"input": typed, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(command, cwd=tmp_path, env=environment, timeout=200, **pipes).stdout

    return run


@pytest.mark.parametrize(
    ("options", "core"),
    [
        ("-n2", "ctrace"),
        ("--tilery-check", "pytrace"),
        pytest.param("", "sysmon", marks=pytest.mark.skipif(sys.version_info < (3, 12), reason="needs 3.12")),
    ],
)
def test_coverage_joins_specialisations_and_shows_the_exit_not_taken(python, options, core, tmp_path):
    has_branches = core != "sysmon" or sys.version_info >= (3, 14)
    line = f"pytest --tilery --cov=kernels --cov-report=json {options} {'--cov-branch' * has_branches}"
    assert "2 passed" in python(line, COVERAGE_CORE=core, TILERY_NATIVE="always")
    report = json.loads((tmp_path / "coverage.json").read_text())["files"]["kernels.py"]
    assert report["missing_lines"] == [5]
    assert not has_branches or report["missing_branches"] == [[4, 5], [15, 17]]


def test_pdb_from_the_configuration_lands_in_the_block_that_faulted(python, tmp_path):
    (tmp_path / "test_kernels.py").write_text(TESTS.replace("5, False", "20, False"))
    output = python("pytest --tilery", "p t.tolist(), __block__\nq\n", PYTEST_ADDOPTS="--pdb")
    assert "-> ct.assert_(t < 10)\n(Pdb) ([3, 20], (1, 0, 0))" in output


@pytest.mark.parametrize("option", ["-m pdb", "-mpdb"])
def test_pdb_as_a_module_lands_in_the_block_that_faulted(python, tmp_path, option):
    (tmp_path / "main.py").write_text("import kernels\nkernels.launch(20, False)\n")
    assert "([3, 20], (1, 0, 0))" in python(
        f"tilery python {option} main.py", "c\np t.tolist(), __block__\nq\nq\n"
    )


def test_a_breakpoint_with_a_condition_from_pytest_s_own_debugger(python):
    typed = "b kernels.py:6, t[0] == 3\nc\np t.tolist(), int(top)\nup\np NEGATE, __block__\nc\n"
    output = python("pytest --tilery --pdb --trace -k clipped", typed, TILERY_NATIVE="always")
    assert "([3, 40], 5)" in output and "(False, (1, 0, 0))" in output and "1 passed" in output


def test_the_trace_of_a_test_that_passes(python):
    output = python("pytest --tilery-trace -k negated", TILERY_NATIVE="always")
    assert "kernels.py:12: t = -t\n    t: int32[2] = [-1 -2]\n" in output and "(1, 0, 0)" not in output
    assert "--tilery-trace-block must be blocks such as" in python("pytest --tilery-trace-block first")


def test_the_trace_of_a_program_dumps_its_kernel_once(python, tmp_path):
    (tmp_path / "main.py").write_text("import kernels\nkernels.launch(5, False)\n")
    output = python("tilery python --trace-block 1 main.py", CUDA_TILE_DUMP_BYTECODE="dump")
    assert "    returned: int32[2] = [3 5]\n" in output and "(0, 0, 0)" not in output
    assert len(list((tmp_path / "dump").iterdir())) == 1
