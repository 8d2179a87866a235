import pytest

pytest.importorskip("cuda.tile")


def test_cupy_in_strict_mode(python):
    result = python("-m", "pytest", "--tilery-strict", "--tb=short", "cupy_arrays.py", "strict_cupy.py")
    assert result.returncode == 0, result.stdout + result.stderr
