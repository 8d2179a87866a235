"""The verdicts of parity's differential and live tools. The results here are made up, not a card's."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tilery
from parity.gpu import bundles, differential, runner
from parity.random_kernels import generate, module_text

MACHINE = {"device": "no card", "architecture": "sm_90", "driver": "none", "toolchain": "none"}
TIMEOUT = "no answer in 30 seconds"


def outcome(seed, level=3, **changes):
    kernel = generate(seed)
    args = kernel.fresh_arguments()
    tilery.launch(module_text([kernel]), kernel.grid, args)
    buffers = [arg.tobytes() for arg in args if arg.ndim]
    name = differential.job_name(seed, kernel, level)
    return {
        "name": name,
        "digest": "",
        "buffers": buffers,
        "printed": "",
        "error": None,
        "stable": True,
        **changes,
    }


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["differential.py", *map(str, words)])
        return differential.main(), "".join(capsys.readouterr())

    return run


@pytest.fixture
def compare(command, tmp_path):
    def run(*outcomes):
        path = tmp_path / "results.zip"
        runner.write_archive(path, {"machine": MACHINE, "outcomes": outcomes, "refused": {}})
        return command("compare", path)

    return run


def test_agreement_passes(compare):
    status, printed = compare(outcome(1), outcome(2), outcome(3, level=0))
    assert status == 0
    assert "3 agree in every bit (2 at -O3, 1 at -O0)" in printed


def test_one_wrong_bit_fails(compare):
    wrong = outcome(2)
    wrong["buffers"][-1] = bytes([wrong["buffers"][-1][0] ^ 1]) + wrong["buffers"][-1][1:]
    status, printed = compare(outcome(1), wrong)
    assert status == 1
    assert "FAILED seed 2 at -O3: 1 of" in printed


@pytest.mark.parametrize("changes", [{"error": TIMEOUT}, {"stable": False}])
def test_trouble_on_the_card_fails(compare, changes):
    assert compare(outcome(1, **changes))[0] == 1


def test_no_results_fail(compare):
    assert compare()[0] == 1


def test_a_known_defect_is_listed_and_excuses_only_its_own_symptom(compare):
    seed = next(seed for seed in itertools.count() if "for unsigned" in generate(seed).text)
    status, printed = compare(outcome(seed, error=TIMEOUT))
    assert status == 0
    assert f"seed {seed} at -O3: on the GPU: {TIMEOUT}" in printed
    assert compare(outcome(seed, level=0, error=TIMEOUT))[0] == 1
    assert compare(outcome(seed, stable=False))[0] == 1


@pytest.mark.parametrize("seed", [731, 1696])
def test_a_miscompiled_scan_is_excused_only_while_tilery_is_right(compare, monkeypatch, seed):
    wrong = outcome(seed)
    wrong["buffers"][-1] = bytes(len(wrong["buffers"][-1]))
    status, printed = compare(wrong)
    assert status == 0
    assert "known: a scan that feeds" in printed
    monkeypatch.setattr(tilery, "launch", lambda *args: None)
    assert compare(wrong)[0] == 1


def test_results_of_another_generator_are_refused(compare):
    status, printed = compare(outcome(1, name="1:00000000"))
    assert status == bundles.NO_GPU
    assert "compile and run again" in printed


def test_says_that_it_lacks_tileiras(command, monkeypatch, tmp_path):
    monkeypatch.setattr(bundles.shutil, "which", lambda *args, **options: None)
    status, printed = command("compile", tmp_path / "bundle.zip")
    assert status == bundles.NO_GPU
    assert "tileiras is not installed" in printed


def test_seed_ranges():
    assert differential.seed_ranges("3,10:13,0") == [3, 10, 11, 12, 0]


LIVE = """
import numpy as np
from parity.gpu import live

for case in live.cases("f32"):
    got = live.run_on_tilery(live.job_of(case))
    np.savez(case.kernel, *case.args[:-1], got)
    assert live.judge(case, got, got)[0]
    assert live.judge(case, got, np.nextafter(got, np.inf))[0] == (case.kernel not in ("vadd", "loopadd"))
    assert not live.judge(case, got, got * 1.001 + 0.001)[0]
    assert not live.judge(case, np.full_like(got, np.nan), got)[0]
"""


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def attention(q, k, v, scale):
    return softmax(np.where(np.tri(q.shape[1]), q @ k.mT * scale, -np.inf)) @ v


REFERENCES = {
    "vadd": np.add,
    "loopadd": lambda a, b, times: a + times * b,
    "row_sum": lambda x: x.sum(1),
    "row_cumsum": lambda x: x.cumsum(1),
    "gemm": np.matmul,
    "softmax": softmax,
    "atom": lambda x: np.bincount(np.arange(len(x)) // 64 % 20, x),
    "attention": attention,
}


def test_live_kernels_compute_what_numpy_does_and_errors_are_caught(tmp_path, monkeypatch):
    """In another process, because importing `live` diverts `ct.launch`."""
    pytest.importorskip("cuda.tile")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
    subprocess.run([sys.executable, "-c", LIVE], cwd=tmp_path, check=True)
    for name, reference in REFERENCES.items():
        with np.load(tmp_path / f"{name}.npz") as arrays:
            *inputs, got = (array.astype(np.float64) for array in arrays.values())
        np.testing.assert_allclose(got, reference(*inputs), rtol=1e-4, atol=1e-4, err_msg=name)
