import pytest
from support.prefixed import prefixing

import tilery


@pytest.fixture(autouse=True)
def checked_mode(monkeypatch):
    monkeypatch.setenv("TILERY_CHECK", "1")


@pytest.fixture(params=["built-in", "prefixed"])
def whoever_declares_the_ops(request, monkeypatch):
    """Runs a test again with every op declared by a third party, which must change no verdict."""
    if request.param == "prefixed":
        monkeypatch.setattr(tilery, "launch", prefixing(tilery.launch))
