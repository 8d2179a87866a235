import pytest

pytest.importorskip("cuda.tile")


def test_what_a_launch_refuses(python):
    result = python("-m", "pytest", "--tilery-strict", "--tb=short", "strict_launch.py")
    assert result.returncode == 0, result.stdout + result.stderr
