import io
import sys
from typing import NamedTuple

import pytest

from tilery.cli import main

# Adds `amount` to a vector, four elements to a block. Arrays come as pointer, extent and stride.
ADD = """\
entry @add(%a: tile<ptr<f32>>, %n: tile<i32>, %s: tile<i32>,
           %b: tile<ptr<f32>>, %m: tile<i32>, %t: tile<i32>, %amount: tile<f32>) {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %va = make_tensor_view %a, shape = [%n], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %vb = make_tensor_view %b, shape = [%m], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %pa = make_partition_view %va : partition_view<tile=(4), tensor_view<?xf32, strides=[1]>>
  %pb = make_partition_view %vb : partition_view<tile=(4), tensor_view<?xf32, strides=[1]>>
  %v, %loaded = load_view_tko weak %pa[%x]
    : partition_view<tile=(4), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<4xf32>, token
  %one = reshape %amount : tile<f32> -> tile<1xf32>
  %all = broadcast %one : tile<1xf32> -> tile<4xf32>
  %sum = addf %v, %all : tile<4xf32>
  %stored = store_view_tko weak %sum, %pb[%x]
    : tile<4xf32>, partition_view<tile=(4), tensor_view<?xf32, strides=[1]>>, tile<i32> -> token
  return
}
"""


class Outcome(NamedTuple):
    status: int
    out: bytes
    err: str

    def text(self):
        assert (self.status, self.err) == (0, "")
        return self.out.decode().replace("\r\n", "\n")

    def error(self):
        assert self.status in (1, 2)
        assert "Traceback" not in self.err and "internal error" not in self.err
        return self.err


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working directory, with add.mlir in it."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "add.mlir").write_text(ADD)
    return tmp_path


@pytest.fixture
def tilery(capsysbinary, monkeypatch):
    """Runs a command line in this process."""

    def run(line, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(line.split())
        except SystemExit as exit:
            status = exit.code
        out, err = capsysbinary.readouterr()
        return Outcome(status, out, err.decode())

    return run
