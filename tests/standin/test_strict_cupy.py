from importlib.util import find_spec

import pytest

pytest.importorskip("cuda.tile")


def test_cupy_in_strict_mode(python):
    files = [
        "cupy_arrays.py",
        "strict_cupy.py",
        *(["strict_cupy_with_torch.py"] if find_spec("torch") else []),
    ]
    result = python("-m", "pytest", "--tilery-strict", "--tb=short", *files)
    assert result.returncode == 0, result.stdout + result.stderr
