import os

import ml_dtypes
import numpy as np
import pytest
from support.pages import launches_in


def copier(folder, element):
    """Writes copy.mlir, which copies one element between two bare pointers."""
    pointer = f"tile<ptr<{element}>>"
    (folder / "copy.mlir").write_text(f"""
        entry @copy(%from: {pointer}, %to: {pointer}) {{
          %value, %loaded = load_ptr_tko weak %from : {pointer} -> tile<{element}>, token
          %stored = store_ptr_tko weak %to, %value : {pointer}, tile<{element}> -> token
          return
        }}""")


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("4xf32=iota 4xf32 10", "[10. 11. 12. 13.]"),
        ("4xf32=1.5 4xf32 -1e1", "[-8.5 -8.5 -8.5 -8.5]"),
        ("4xf32=1,2,3,4 4xf32 -inf", "[-inf -inf -inf -inf]"),
        ("[1,2,3,inf] 4xf32 0x10", "[17. 18. 19. inf]"),
        ("tensor:4xf32=0 4xf32 4 1 0", "[0. 0. 0. 0.]"),
    ],
)
def test_arguments(tilery, arguments, printed):
    assert tilery(f"run add.mlir {arguments}").text() == f"argument 1 (4xf32):\n{printed}\n"


def test_a_grid_from_npy_to_npy(tilery, folder):
    np.save("a.npy", np.arange(8, dtype=">f4"))
    before = (folder / "a.npy").read_bytes()
    assert tilery("run add.mlir a.npy --grid 2 8xf32 0.5 --save 1=b.npy").text() == ""
    assert np.load("b.npy").tolist() == [n + 0.5 for n in range(8)]
    assert (folder / "a.npy").read_bytes() == before


def test_a_changed_input_is_printed_and_its_file_is_left_alone(tilery):
    np.save("b.npy", np.zeros(4, np.float32))
    assert tilery("run add.mlir 4xf32=1 b.npy 1").text() == "argument 1 (b.npy):\n[2. 2. 2. 2.]\n"
    assert not np.load("b.npy").any()


def test_bytecode_from_standard_input(tilery):
    data = tilery("asm add.mlir").out
    assert "[2. 2. 2. 2.]" in tilery("run - 4xf32=1 4xf32 1", stdin=data).text()


def test_random_arrays_repeat(tilery):
    first, second = (tilery("run add.mlir 4xf32=random 4xf32 0").text() for _ in range(2))
    assert first == second and "0. 0." not in first


def test_print_shows_all_of_an_array_and_quiet_nothing(tilery):
    line = "run add.mlir 2000xf32=iota 2000xf32 0"
    assert "..." in tilery(line).text()
    assert "..." not in tilery(f"{line} --print 1").text()
    assert tilery(f"{line} --quiet").text() == ""


@pytest.mark.parametrize(
    ("element", "dtype"), [("bf16", ml_dtypes.bfloat16), ("f8E5M2", ml_dtypes.float8_e5m2)]
)
def test_narrow_floats_go_through_npy_files(tilery, folder, element, dtype):
    copier(folder, element)
    tilery(f"run copy.mlir [1.5] 1x{element} --save 1=x.npy").text()
    assert np.load("x.npy").view(dtype).tolist() == [1.5]
    assert tilery(f"run copy.mlir x.npy 1x{element}").text().endswith("[1.5]\n")


def test_integers_keep_all_their_bits(tilery, folder):
    copier(folder, "i64")
    assert str(2**62 + 1) in tilery(f"run copy.mlir [{2**62 + 1}] 1xi64").text()
    assert "[-1]" in tilery(f"run copy.mlir 1xi64={2**64 - 1} 1xi64").text()
    assert "is not an i64" in tilery(f"run copy.mlir [{2**64}] 1xi64").error()
    assert "1.5 is not an i64" in tilery("run copy.mlir [1.5] 1xi64").error()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "takes 7 parameters"),
        ("4xf32 4xf32", "give 2, or 6 with each array as a tensor"),
        ("4xf33 4xf32 1", "argument 0 (4xf33): the element types are i1, "),
        ("banana 4xf32 1", "argument 0 (banana): expected a number"),
        ("4xf32=1,2 4xf32 1", "2 numbers do not fill 4 elements"),
        ("4xf32=x 4xf32 1", "'x' is not a number"),
        ("[[1],[2,3]] 4xf32 1", "lists of one length"),
        ("99999999999x99999999999xf32 4xf32 1", "argument 0"),
        ("missing.npy 4xf32 1", "argument 0 (missing.npy): No such file"),
        ("4xf64 4xf32 1", "f32"),
        ("4xf32 4xf32 f32", "an array cannot be passed as tile<f32>"),
        ("4xf32 4xf32 1 --grid 1,2,3,4", "one to three numbers"),
        ("4xf32 4xf32 1 --grid 2 --trace-block 1,1", "block (1, 1) is outside the grid (2,)"),
        ("4xf32 4xf32 1 --grid 99999999999", "grid"),
        ("4xf32 4xf32 1 --entry sub", "no entry 'sub', only 'add'"),
        ("4xf32 4xf32 1 --print 3", "there is no argument 3"),
        ("4xf32 4xf32 1 --save 2=x.npy", "is not an array"),
        ("4xf32 4xf32 1 --save 1=- --print 1", "cannot share standard output"),
        ("4xf32 4xf32 1 --save x.npy", "as in 2=out.npy"),
        ("4xf32 4xf32 1 --save 1=nowhere/x.npy", "directory does not exist"),
        ("4xf32 4xf32 1 --save 1=.", "is a directory"),
        ("4xf32 4xf32 1 --save 0=x.npy --save 1=./x.npy", "two results"),
        ("4xf32 4xf32 1 --save 1=add.mlir", "is an input"),
    ],
)
def test_mistakes(tilery, folder, arguments, message):
    assert message in tilery(f"run add.mlir {arguments}").error()
    assert os.listdir(folder) == ["add.mlir"]


def test_bad_npy_files(tilery, folder):
    np.save("objects.npy", np.array([{}]), allow_pickle=True)
    np.save("records.npy", np.zeros(4, "f2,f2"))
    np.save("cut.npy", np.zeros(1000, np.float32))
    os.truncate("cut.npy", 200)
    (folder / "empty.npy").touch()
    for name, shape in {"huge": (10**10, 10**10), "negative": (-4,)}.items():
        with open(f"{name}.npy", "wb") as file:
            np.lib.format.write_array_header_1_0(
                file, {"descr": "<f4", "fortran_order": False, "shape": shape}
            )
    for name, message in {
        "objects": "elements of type object",
        "records": "not real numbers",
        "cut": "72 bytes of data do not make a float32 array of shape (1000,)",
        "empty": "not a .npy file of numbers",
        "huge": "0 bytes of data",
        "negative": "shape (-4,)",
    }.items():
        (line,) = tilery(f"run add.mlir {name}.npy 4xf32 1").error().splitlines()
        assert message in line


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_a_npy_file_in_any_layout_arrives_row_major(tilery, version):
    with open("a.npy", "wb") as file:
        np.lib.format.write_array(file, np.array([[1, 2], [3, 4]], ">f4", order="F"), version)
    assert tilery("run add.mlir a.npy 4 1 tensor:4xf32 0").text().endswith("[1. 2. 3. 4.]\n")


def test_a_hex_number_that_spells_a_type(tilery):
    assert tilery("run add.mlir 1xf32=0 1xf32 0xf32").text().endswith("[3890.]\n")


def test_an_input_is_written_over_only_when_asked(tilery):
    np.save("b.npy", np.zeros(4, np.float32))
    os.link("b.npy", "alias.npy")
    for name in ("b.npy", "alias.npy"):
        assert "--force" in tilery(f"run add.mlir 4xf32=1 b.npy 1 --save 1={name}").error()
    assert not np.load("b.npy").any()
    tilery("run add.mlir 4xf32=1 b.npy 1 --save 1=b.npy --force").text()
    assert np.load("b.npy").tolist() == [2] * 4


def test_a_fault_names_the_line_and_saves_nothing(tilery, folder):
    error = tilery("run add.mlir 2xf32 400 1 tensor:8xf32 1 --save 3=x.npy").error()
    assert "out-of-bounds" in error and "add.mlir:8" in error
    assert not (folder / "x.npy").exists()


def test_check_finds_a_race(tilery, folder):
    (folder / "race.mlir").write_text((folder / "add.mlir").read_text().replace("%pa[%x]", "%pa[%y]"))
    line = "run race.mlir 8xf32=iota 4xf32 1 --grid 1,2"
    tilery(line).text()
    assert "data-race" in tilery(f"{line} --check").error()


def test_a_trace_goes_to_standard_error(tilery):
    line = "run add.mlir 8xf32=iota 8xf32 10 --grid 2"
    for option, block, sums in ("--trace", 0, "[10.0 11.0"), ("--trace-block 1", 1, "[14.0 15.0"):
        status, out, err = tilery(f"{line} {option}")
        assert (status, out) == (0, tilery(line).out)
        assert f"add ({block}, 0, 0) add.mlir:12: %sum = addf" in err and sums in err
        assert f"add ({1 - block}, 0, 0)" not in err


def test_a_failed_write_leaves_every_target_as_it_was(tilery, folder, monkeypatch):
    (folder / "a.npy").write_text("old")
    calls = []

    def disk_fills(descriptor):
        calls.append(descriptor)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_fills)
    error = tilery("run add.mlir 4xf32 4xf32 1 --save 0=a.npy --save 1=b.npy").error()
    assert "cannot write b.npy: No space left" in error
    assert sorted(os.listdir(folder)) == ["a.npy", "add.mlir"]
    assert (folder / "a.npy").read_text() == "old"


def test_the_view_has_the_launch_even_after_a_fault(tilery, folder):
    tilery("run add.mlir --grid 2 8xf32 12xf32 1 --view run.html").text()
    [launch] = launches_in(folder / "run.html")[1]
    assert launch["arrays"][1]["elements"]["unwritten"] == 4
    assert launch["traffic"][0] == ["add.mlir", 8, 32, 0, 0]
    assert "load_view_tko" in launch["source"][0]["lines"][7]
    tilery("run add.mlir --grid 3 --check 8xf32 8xf32 1 --view run.html").error()
    assert launches_in(folder / "run.html")[1][0]["findings"][0]["kind"] == "out-of-bounds"
    assert "is an input" in tilery("run add.mlir 8xf32 8xf32 1 --view add.mlir").error()
