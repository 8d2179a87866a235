import pytest

from tilery.toolchain import answers
from tilery.toolchain.answers import Answer


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_a_damaged_file_forgets_and_never_lies():
    answers.keep("key", Answer(5, "no"))
    file = answers._file("key")
    whole = file.read_bytes()
    assert answers.recall("key") == (5, "no")
    for at in range(len(whole)):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 5]) + whole[at + 1 :]:
            file.write_bytes(damaged)
            assert answers.recall("key") is None
    answers.keep("key", Answer(0, ""))
    assert answers.recall("key") == (0, "")


def test_the_oldest_answers_give_way(monkeypatch):
    monkeypatch.setattr(answers, "_FILES", 1)
    for key in range(40):
        answers.keep(str(key), Answer(key, ""))
    assert [key for key in range(40) if answers.recall(str(key))] == list(range(8, 40))


def test_only_a_private_folder_is_believed():
    answers.keep("key", Answer(0, ""))
    folder = answers._file("key").parent
    assert folder.stat().st_mode & 0o077 == 0
    folder.chmod(0o777)
    assert answers.recall("key") is None
