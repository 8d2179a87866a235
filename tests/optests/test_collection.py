"""The runner, from a project of its own."""

import subprocess
import sys

import pytest

CASE = """\
//! format: 1
//! reference: counting
entry @k() {
  %x = iota : tile<4xi32>
  //! want %x: 0..3
  return
}
"""


@pytest.fixture
def run_pytest(tmp_path):
    for folder in ("optests/first", "optests/mma", "more/second"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "count.mlir").write_text(CASE)
        (tmp_path / folder).parent.joinpath("conftest.py").write_text("from tilery.optests import *\n")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --import-mode=importlib -q\n")
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "not_a_case.mlir").write_text("")
    (tmp_path / "other" / "test_other.py").write_text("def test_other():\n    pass\n")

    def run(*args):
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *args], cwd=tmp_path, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    return run


def test_an_op_that_no_case_executes_fails(run_pytest):
    output = run_pytest()
    assert "executes 'mmaf_scaled'" in output
    assert "1 failed, 4 passed" in output


def test_one_family_is_selected(run_pytest):
    assert "1 passed, 3 deselected" in run_pytest("optests", "more", "--family", "second")


def test_an_unknown_family_is_an_error(run_pytest):
    assert "no optests of 'third'; the families are first, mma" in run_pytest("optests", "--family", "third")


def test_other_runs_do_not_get_the_option(run_pytest):
    assert "unrecognized arguments: --family" in run_pytest("other", "--family", "first")
