import pytest

from tilery.runtime.scheduling import chunks


@pytest.fixture
def small_chunks(monkeypatch):
    """At most 64 elements for each value, so that small grids span many chunks."""
    monkeypatch.setattr(chunks, "CHUNK_ELEMENTS", 64)


@pytest.fixture(autouse=True)
def default_settings(monkeypatch):
    for name in ("TILERY_CHECK", "TILERY_THREADS", "TILERY_UNDEFINED"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TILERY_NATIVE", "never")


@pytest.fixture(params=["never", "always"])
def either_tier(request, default_settings, monkeypatch):
    monkeypatch.setenv("TILERY_NATIVE", request.param)
