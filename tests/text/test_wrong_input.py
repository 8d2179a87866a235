"""What `load` says when it is given something other than a program, or a program in the wrong form."""

from pathlib import Path

import pytest
from support.snippets import kernel, refusal

import tilery


@pytest.mark.parametrize(
    "name", ["kernel.mlir", "/no/such/kernel.tileirbc", r"C:\my kernels\k.mlir", "saved"]
)
def test_a_file_name_as_a_str(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("saved").write_text(kernel(""))
    assert f"pass pathlib.Path({name!r})" in str(refusal(name))


def test_text_that_ends_like_a_file_name():
    assert "%z is not defined" in str(refusal("entry @k() { negf %z } // k.mlir"))


def test_text_as_bytes():
    error = refusal(kernel("").encode())
    assert "pass text as a str" in error.message
    assert error.offset == 0


def test_a_path_that_no_file_can_have():
    assert "cannot read" in str(refusal(Path("a\0b")))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "the file is empty"),
        (b"\x93NUMPY\1\0v\0", "binary data"),
        (b"ML\xefR\x0d\0\0", "binary data"),
        (b"\0asm\1\0\0\0", "binary data"),
    ],
)
def test_a_file_of_neither_format(contents, message, tmp_path):
    (tmp_path / "k").write_bytes(contents)
    assert message in str(refusal(tmp_path / "k"))


@pytest.mark.parametrize(
    ("line", "kind"), [("some prose", tilery.Unsupported), ("1,2", tilery.InvalidProgram)]
)
def test_other_text_is_refused_before_its_end_is_read(line, kind):
    assert refusal(f"{line}\n" * 1000 + "`", kind).location.line == 1
