"""What strict mode makes of torch's reads and writes."""

from importlib.util import find_spec

import pytest

pytest.importorskip("cuda.tile")
pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="needs torch")
POISON = {"TILERY_UNDEFINED": "poison"}


def test_unwritten_memory_and_streams(python, tmp_path):
    files = tmp_path.glob("accesses_*.py")
    result = python("-m", "pytest", "--tilery-strict", "--tb=short", *files, environment=POISON)
    assert result.returncode == 0, result.stdout + result.stderr


def test_poison_needs_no_strict_mode(tilery_python):
    program = """if True:
        import torch
        x = torch.ones(1, device="cuda")
        byte, half = x.new_empty(1, dtype=torch.uint8), torch.empty_like(x.half())
        print(byte.item(), half.item(), x.resize_(2).tolist())
    """
    result = tilery_python("-c", program, environment=POISON)
    assert result.stdout == "171 nan [1.0, nan]\n", result.stderr
