import pytest


@pytest.fixture(autouse=True)
def checked_mode(monkeypatch):
    monkeypatch.setenv("TILERY_CHECK", "1")
