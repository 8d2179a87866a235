import pytest

pytest.importorskip("cuda.tile")
pytest.importorskip("torch")


@pytest.mark.parametrize(
    ("flag", "environment"), [("--tilery-strict", {}), ("--tilery", {"TILERY_MMA": "card"})]
)
def test_libraries_sum_as_tensor_cores_do(python, flag, environment):
    result = python("-m", "pytest", flag, "--tb=short", "card_products.py", environment=environment)
    assert result.returncode == 0, result.stdout + result.stderr
