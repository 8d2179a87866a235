import gc
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tilery import llvm
from tilery.llvm import libraries, objects

pytestmark = pytest.mark.skipif(not llvm.available(), reason="needs llvmlite")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "tilery"


def triangle(scale):
    """The text of a function that gives `scale` times the sum of the odd numbers below its argument."""
    b = llvm.Builder()
    with b.function("f", "i64", returns="i64") as (end,):
        with b.loop(0, end, 1, b.constant("i64", 0)) as loop:
            (total,) = loop.values
            loop.values = b.choose((loop.index & 1).equals(1), lambda: [total + loop.index], lambda: [total])
        b.finish(f"ret {loop.values[0] * scale}")
    return b.text()


def call(text, argument=10):
    return llvm.compiled(text).function("f", 1)(argument)


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_loops_and_branches(folder):
    assert [call(triangle(2), end) for end in (0, 1, 2, 10)] == [0, 0, 2, 50]


def test_a_function_keeps_its_code(folder):
    function = llvm.compiled(triangle(3)).function("f", 1)
    gc.collect()
    assert function(10) == 75


def test_the_second_use_does_not_compile(folder, monkeypatch):
    assert call(triangle(2)) == 50
    monkeypatch.delattr(libraries, "object_code")
    assert call(triangle(2)) == 50


@pytest.mark.parametrize(
    "damage", [lambda d: b"", lambda d: d[:-9], lambda d: d[:200] + bytes(64) + d[264:-1]]
)
def test_a_damaged_file_is_made_again(folder, damage):
    call(triangle(2))
    [file] = files(folder)
    good = file.read_bytes()
    file.write_bytes(damage(good))
    assert call(triangle(2)) == 50 and file.read_bytes() == good


def test_the_file_of_other_code_is_not_used(folder):
    call(triangle(2)), call(triangle(3))
    first, second = files(folder)
    first.write_bytes(second.read_bytes())
    assert (call(triangle(2)), call(triangle(3))) == (50, 75)


def test_a_cache_that_cannot_be_made_or_trusted_is_not_used(folder):
    folder.write_text("in the way")
    assert call(triangle(2)) == 50
    folder.unlink(), folder.mkdir(), folder.chmod(0o777)
    assert call(triangle(2)) == 50 and files(folder) == []


def test_the_cache_is_private(folder):
    call(triangle(2))
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*")) if path.is_dir()} == {0}


def test_threads_may_compile_the_same_code(folder):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(call, [triangle(4)] * 8)) == [100] * 8


def test_a_full_cache_drops_what_was_used_longest_ago(folder):
    keys, image = [f"0000{n}" for n in range(5)], bytes(objects.FOLDER_BYTES // 5)
    for age, key in enumerate(keys[:4]):
        objects.keep(key, image)
        os.utime(objects._file(key), (age, age))
    objects.recall(keys[0])
    objects.keep(keys[4], image)
    assert [objects.recall(key) is not None for key in keys] == [True, False, True, True, True]


@pytest.mark.parametrize("length", [0, 1, 15, 16, 17, 100])
def test_a_ufunc_takes_any_layout(length):
    difference = llvm.ufunc(lambda a, b: a - b.resize("double"), ["double", "float"], "double")
    a, b = np.arange(6.0 * length).reshape(3, -1), np.arange(6 * length, dtype=np.float32).reshape(3, -1) ** 2
    for x, y in (a, b), (a[:, :1], b), (a, b[:, :1]), (a.T, b.T.copy()), (a[:, ::2], b[0, ::-2]):
        assert np.array_equal(difference(x, y), x - y)
