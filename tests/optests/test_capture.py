"""The verdicts of parity's capture and op_coverage tools. The GPU's outcomes here are made up."""

import importlib.util
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from parity.formats import op_coverage
from parity.gpu import bundles, capture, runner
from tilery.optests.case import read_case
from tilery.optests.harness import Harness

MACHINE = bundles.Machine("Some GPU", "sm_90", "1.2", "tileiras 3.4")
CASE = """\
//! format: 1
entry @k() {
  %x = iota : tile<8xi32>
  //! want %x:{}
  return
}
"""


@pytest.fixture
def record(tmp_path):
    def run(want, got, update=False, **changes):
        path = tmp_path / "case.mlir"
        path.write_text(CASE.replace("{}", want))
        harness = Harness(read_case(path), as_on_gpu=True)
        job = capture.job_for(harness)
        outcome = bundles.Outcome(job.name, job.digest, [np.array(got, np.int32).tobytes()], "", None, True)
        results = bundles.Results(MACHINE, {job.name: replace(outcome, **changes)}, {})
        return capture.record(harness, results, update), path.read_text()

    return run


def test_an_empty_want_is_filled_and_the_machine_named(record):
    problems, text = record("", range(8))
    assert problems == []
    assert "//! gpu: Some GPU (sm_90), driver 1.2, tileiras 3.4\n" in text
    assert "  //! want %x: 0..7\n" in text


def test_a_job_does_not_depend_on_where_its_case_lies(tmp_path):
    case = capture.OPTESTS / "control" / "return.mlir"
    moved = tmp_path / "return.mlir"
    moved.write_text("// One more line.\n" + case.read_text())
    first, second = (capture.job_for(Harness(read_case(path), as_on_gpu=True)) for path in (case, moved))
    assert first.digest == second.digest


def test_open_elements_and_bits_stay_so(record):
    assert "want %x: ? 0x1 2..7\n" in record(" ? 0x1 2..7", [9, *range(1, 8)])[1]


def test_a_contradicted_expectation_is_kept_unless_updating(record):
    problems, text = record(" 0..7", [7] * 8)
    assert problems[0].startswith("the GPU differs")
    assert text == CASE.replace("{}", " 0..7")
    problems, text = record(" 0..7", [7] * 8, update=True)
    assert problems[0].startswith("tilery differs")
    assert "want %x: 7*8\n" in text


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"digest": "other"}, "not of this case"),
        ({"error": "illegal address"}, "illegal address"),
        ({"stable": False}, "from run to run"),
        ({"printed": "surprise"}, "it printed 'surprise'"),
    ],
)
def test_a_doubtful_outcome_is_not_stored(record, changes, problem):
    problems, text = record("", range(8), **changes)
    assert problem in problems[0]
    assert "gpu:" not in text


@pytest.mark.skipif(importlib.util.find_spec("cupy") is not None, reason="CuPy is installed")
def test_the_runner_says_when_it_has_no_gpu(tmp_path):
    command = [sys.executable, runner.__file__, tmp_path / "in.zip", tmp_path / "out.zip"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (bundles.NO_GPU, "no GPU to run on: CuPy is not installed\n")


def test_an_archive_keeps_its_bytes_and_has_a_format(tmp_path):
    path = tmp_path / "archive.zip"
    runner.write_archive(path, {"jobs": [{"cubin": b"\0\1"}]})
    assert runner.read_archive(path)["jobs"] == [{"cubin": b"\0\1"}]
    runner.write_archive(path, {"format": 2})
    with pytest.raises(bundles.Unavailable, match="has format 2"):
        runner.read_archive(path)


@pytest.fixture(scope="module")
def rows():
    return op_coverage.survey()


def test_the_op_table_is_current(rows):
    page = op_coverage.OPS_PAGE.read_text(encoding="utf-8")
    assert page == op_coverage.ops_page(rows), "run `python -m parity.formats.op_coverage --docs`"


def test_coverage_finds_each_kind_of_gap(rows):
    rows = rows | {"addi": replace(rows["addi"], optests=0), "addf": replace(rows["addf"], goldens=0)}
    mnemonics = op_coverage.mnemonics_in(
        'def A : CudaTileMathOpDef<"pow", "13.1">\ndef B :\n  CudaTileMathOpDef<"gamma", "13.1">'
    )
    assert sorted(op_coverage.gaps(rows, mnemonics, {0: "encode_AbsFOp", 1: "encode_AddFOp"})) == [
        "addf has no GPU golden, and no case says why",
        "gamma of Ops.td is not registered",
        "no optest executes addi",
        "opcode 1 is not registered as cuda-tile's encode_AddFOp",
    ]
