"""Runs the test files of the folder `inside`, which are written for a GPU."""

from importlib.util import find_spec

import pytest

pytest.importorskip("cuda.tile")


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_code_written_for_a_gpu(python, tmp_path, library):
    if library == "torch" and not find_spec("torch"):
        pytest.skip("needs torch")
    result = python("-m", "pytest", "--tilery", "--tb=short", *tmp_path.glob(f"{library}_*.py"))
    assert result.returncode == 0, result.stdout + result.stderr
