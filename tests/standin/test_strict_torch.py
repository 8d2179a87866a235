import pytest

pytest.importorskip("cuda.tile")
pytest.importorskip("torch")


def test_torch_in_strict_mode(python):
    files = ("gpu_answers.py", "strict_torch.py", "torch_tensors.py", "torch_runtime.py")
    result = python("-m", "pytest", "--tilery-strict", "--tb=short", *files)
    assert result.returncode == 0, result.stdout + result.stderr
