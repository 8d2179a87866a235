import pytest

from parity import tiers
from tilery import llvm


@pytest.fixture(autouse=True)
def native(monkeypatch):
    """How many launches native code has `finished`, and how many it only `began`."""
    if not llvm.available():
        pytest.skip("needs llvmlite")
    for name in ("TILERY_CHECK", "TILERY_THREADS", "TILERY_UNDEFINED"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TILERY_NATIVE", "always")
    with tiers.counting() as counts:
        yield counts
