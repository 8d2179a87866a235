"""What architectures lack: by tilery's table, and by the real tileiras where it is installed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import tilery
from tilery import toolchain
from tilery.cli import main
from tilery.toolchain import architectures, installation

OPTESTS = Path(__file__).parents[2] / "optests"
needs_tileiras = pytest.mark.skipif(installation.find() is None, reason="tileiras is not installed")


def viewing(element):
    view = f"%v = make_tensor_view %p, shape=[16], strides=[1] : tensor_view<16x{element}, strides=[1]>"
    return f"cuda_tile.module @m {{\nentry @k(%p: tile<ptr<{element}>>) {{\n{view}\nreturn }} }}"


@pytest.fixture(params=["off", pytest.param("background", marks=needs_tileiras)])
def strict(request, monkeypatch, tmp_path):
    monkeypatch.setenv("TILERY_STRICT", "1")
    monkeypatch.setenv("TILERY_TILEIRAS", request.param)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    yield lambda architecture: monkeypatch.setenv("TILERY_ARCH", architecture)
    toolchain.raise_late_refusal(wait=True)


def test_a_type_is_refused_at_its_line_and_only_in_strict_mode(strict, monkeypatch):
    module, bytes_ = tilery.load(viewing("f8E5M2")), np.zeros(16, ml_dtypes.float8_e5m2)
    strict("sm_90")
    tilery.launch(module, (1,), [bytes_])
    strict("sm_80")
    with pytest.raises(tilery.Unsupported, match=r"<text>:3:6: .*sm_80") as refusal:
        tilery.launch(module, (1,), [bytes_])
    assert "f8E5M2" in refusal.value.message
    monkeypatch.delenv("TILERY_STRICT")
    tilery.launch(module, (1,), [bytes_], check=True)


def test_the_command_refuses_an_architecture(strict, tmp_path, capsys):
    (tmp_path / "k.mlir").write_text("cuda_tile.module @m { entry @k() { return } }")
    for architecture, status in ("sm_75", 1), ("sm_80", 0):
        strict(architecture)
        assert main(["run", "--strict", str(tmp_path / "k.mlir"), "--grid", "1"]) == status
        assert ("sm_75" in capsys.readouterr().err) == bool(status)


def test_a_cutile_launch_raises_the_front_ends_error(strict):
    from support.cutile_kernels import ct, increment

    strict("sm_75")
    x = np.zeros(4)
    with pytest.raises(ct.TileCompilerExecutionError, match=r"(?s)sm_75.*cutile_kernels\.py"):
        ct.launch(0, (1,), increment, (x, 4))
    assert not x.any()


@needs_tileiras
def test_a_kernel_with_tilerys_own_checks_is_compiled(monkeypatch):
    from support.cutile_kernels import ct

    @ct.kernel
    def put(x):
        ct.scatter(x, 0, 1.0, check_bounds=False)

    monkeypatch.setenv("TILERY_STRICT", "1")
    monkeypatch.setenv("TILERY_TILEIRAS", "wait")
    monkeypatch.setattr(toolchain, "counts", {})
    ct.launch(0, (1,), put, (np.zeros(4, np.float32),))
    assert toolchain.counts == {"compiled": 1}


def said_by_tileiras(option):
    return subprocess.run([installation.find(), option], capture_output=True, text=True).stdout


@needs_tileiras
@pytest.mark.parametrize("architecture", architectures.ARCHITECTURES)
def test_the_table_is_what_tileiras_answers(architecture, tmp_path):
    if "release 13.5" not in said_by_tileiras("--version"):
        pytest.skip("the table is that of tileiras 13.5")
    assert tuple(re.findall(r"=(sm_\d+)", said_by_tileiras("--help"))) == architectures.ARCHITECTURES
    sources = [
        *map(viewing, ["f8E4M3FN", "f8E5M2", "f8E8M0FNU", "fnv8E5M3FNU", "f4E2M1FN"]),
        "cuda_tile.module @m { entry @k(%unused: tile<ptr<fnv8E5M3FNU>>) { return } }",
        *(OPTESTS / name for name in ["atomics/addf_bf16.mlir", "memory/multimem.mlir"]),
    ]
    for module in map(tilery.load, sources):
        (tmp_path / "kernel").write_bytes(bytes(module))
        command = [installation.find(), "kernel", "-o", "cubin", "--gpu-name", architecture]
        done = subprocess.run(command, cwd=tmp_path, env=installation.environment(), capture_output=True)
        assert bool(done.returncode) == bool(architectures.first_lack(module.body, architecture)), module


@pytest.mark.skipif(os.name != "posix", reason="needs a link")
def test_the_wheels_tileiras_comes_on_the_path_alone(tmp_path):
    programs = tmp_path / "nvidia" / "cu13" / "bin"
    programs.mkdir(parents=True)
    for name in "tileiras", "nvcc":
        (programs / name).touch(0o755)
    variables = {"PATH": str(tmp_path), "PYTHONPATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "tilery", "python", "-c", "import os; print(os.environ['PATH'])"]
    path = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True).stdout.strip()
    assert Path(shutil.which("tileiras", path=path)).resolve() == (programs / "tileiras").resolve()
    assert shutil.which("nvcc", path=path) is None
