import importlib
import re
import runpy

import numpy as np
import pytest
from support.checking import reported

import tilery
from tilery.plugin import hookimpl

PROGRAM = """entry @k(%flag: tile<ptr<i32>>, %out: tile<ptr<i32>>) {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %t = store_ptr_tko weak %flag, %x : tile<ptr<i32>>, tile<i32> -> token RACE
  %q = divi %x, %x signed : tile<i32> DIVISION
  %p = offset %out, %x : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
  %u = store_ptr_tko weak %p, %q : tile<ptr<i32>>, tile<i32> -> token STORE
  return
}"""
BOTH = '["data-race", "undefined-behavior"]'


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Runs project/vendor/deep/k.mlir from the folder `project`."""
    (folder := tmp_path / "project/vendor/deep").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")

    def launch(settings=None, blocks=2, **comments):
        if settings is not None:
            (tmp_path / "project/pyproject.toml").write_bytes(settings.encode())
        text = re.sub("RACE|DIVISION|STORE", lambda mark: comments.get(mark[0].lower(), ""), PROGRAM)
        (folder / "k.mlir").write_text(text)
        out = np.zeros(2, np.int32)
        tilery.launch(tilery.load(folder / "k.mlir"), (blocks,), [out[:1].copy(), out], check=True)
        return out[1]

    return launch


@pytest.mark.parametrize("line", ["division", "store"])
@pytest.mark.parametrize("form", ["// tilery: ignore[{}]", "// why //Tilery:IGNORE [ assertion, {} , ] more"])
def test_a_comment_on_any_named_line_waives_its_kinds_and_hides_nothing_else(launch, line, form):
    race = form.format("Data-Race")
    reported("data-race", launch, **{line: race})
    reported("undefined-behavior", launch, **{"race": race, line: race})
    assert launch(**{"race": race, line: form.format("undefined-behavior")}) == 1


@pytest.mark.parametrize(
    "pattern", ["vendor/*.mlir", "k.mlir", "./vendor/", "vendor/deep/**/*.mlir", "vendor\\deep\\k.mlir"]
)
def test_patterns(launch, pattern):
    assert launch(f"\ufeff[tool.tilery]\r\nignore = {{ '{pattern}' = {BOTH} }}\r\n") == 1


@pytest.mark.parametrize("pattern", ["deep/k.mlir", "vend", "*.py", "**/ir"])
def test_patterns_that_do_not_match(launch, pattern):
    reported("data-race", launch, f"[tool.tilery.ignore]\n'{pattern}' = {BOTH}")


def test_the_settings_are_found_from_the_file_and_from_the_working_folder(launch, tmp_path, monkeypatch):
    (tmp_path / "project/vendor/pyproject.toml").write_text('[project]\ndependencies = ["tilery"]')
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    reported("undefined-behavior", launch, '[tool.tilery.ignore]\n"vendor" = ["data-race"]')
    (tmp_path / "other/pyproject.toml").write_text(f'[tool.tilery.ignore]\n"*/vendor/*" = {BOTH}')
    assert launch() == 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"race": "// tilery: ignore[race]"}, r"k\.mlir:3:\d+: unknown kind 'race'"),
        ({"race": "// tilery: ignore"}, r"k\.mlir:3:\d+: a waiver must name its kinds"),
        ({"settings": '# racy\n[tool.tilery.ignore]\n"a" = [\n"racy"]'}, "toml:4:2: unknown kind 'racy'"),
        ({"settings": '[tool.tilery]\nignore = ["data-race"]'}, "toml:2:1: expected ignore = {"),
        ({"settings": '[tool.tilery]\nignore = {a = "data-race"}'}, r"toml:2:\d+: expected ignore = {"),
        ({"settings": "[tool.tilery]\nignores = {}"}, "toml:2:1: unknown setting 'ignores'"),
        ({"settings": "[tool.tilery]\nignore = {"}, r"pyproject\.toml: "),
    ],
)
def test_a_mistake_names_its_place_before_anything_is_found(launch, mistake, message):
    with pytest.raises(tilery.InvalidProgram, match=message):
        launch(blocks=1, division="// tilery: ignore[undefined-behavior]", **mistake)


def test_settings_in_utf_16_are_refused(launch, tmp_path):
    (tmp_path / "project/pyproject.toml").write_text(f"[tool.tilery.ignore]\nvendor = {BOTH}", "utf-16")
    with pytest.raises(tilery.InvalidProgram, match=r"pyproject\.toml: it is saved as UTF-16"):
        launch()


def test_a_comment_that_a_formatter_moved_behind_the_call_waives_that_call_alone(monkeypatch):
    ct = pytest.importorskip("cuda.tile")
    importlib.import_module("tilery.cpu").enable()
    monkeypatch.setenv("TILERY_CHECK", "1")

    @ct.kernel
    def kernel(x, y, TWICE: ct.Constant[bool]):
        if TWICE:
            ct.scatter(
                y,
                0,
                1,
            )
        ct.scatter(
            x,
            0,
            1,
        )  # tilery: ignore[data-race]

    x, y = np.zeros((2, 1), np.int32)
    ct.launch(None, (2,), kernel, (x, y, False))
    assert x[0] == 1
    assert reported("data-race", ct.launch, None, (2,), kernel, (x, y, True)).argument == "y"


KERNEL = """import cuda.tile as ct
EXAMPLE = "# tilery: ignore[in a string]"
@ct.kernel  # 1
def kernel(x, y):
    unused = 3  # 2
    ct.scatter(y, len(("(",)),  # 3 (
               1)  # 4
    ct.scatter(
        x, 0, 1  # 5
    )
"""


@pytest.fixture
def launch_commented(tmp_path, monkeypatch):
    ct = pytest.importorskip("cuda.tile")
    importlib.import_module("tilery.cpu").enable()
    monkeypatch.setenv("TILERY_CHECK", "1")

    def launch(kind, *marks):
        source = re.sub(f"# [{''.join(marks)}]", f"# tilery: ignore[{kind}]", KERNEL)
        (file := tmp_path / "kernel.py").write_text(source)
        x, y = np.zeros((2, 2), np.int32)
        ct.launch(None, (2,), runpy.run_path(str(file))["kernel"], (x, y))
        return x[0], y[1]

    return launch


def test_a_comment_within_a_wrapped_call_waives_it(launch_commented):
    assert launch_commented("data-race", "4", "5") == (1, 1)


@pytest.mark.parametrize(("mark", "left"), [("3", "x"), ("4", "x"), ("5", "y"), ("2", "y")])
def test_it_waives_no_other_call(launch_commented, mark, left):
    assert reported("data-race", launch_commented, "data-race", mark).argument == left


@pytest.mark.parametrize(("mark", "line"), [("1", 3), ("2", 5), ("4", 7)])
def test_an_unknown_kind_is_refused_on_a_line_without_ops_too(launch_commented, mark, line):
    with pytest.raises(tilery.InvalidProgram, match=rf"kernel\.py:{line}:\d+: unknown kind 'race'"):
        launch_commented("race", mark)


class Listener(list):
    @hookimpl
    def tilery_outcome(self, finding, outcome):
        self.append((finding.kind, outcome, finding.argument, finding.index))


def test_a_tool_hears_every_outcome_and_a_fatal_fault_is_raised_though_waived(launch):
    waiver = "// tilery: ignore[data-race, out-of-bounds]"
    with tilery.using(heard := Listener()):
        reported("undefined-behavior", launch, race=waiver)
        fault = reported("out-of-bounds", launch, blocks=3, race=waiver, store=waiver)
    assert "cannot go on" in fault.__notes__[0]
    race = "data-race", "waived", 0, (0,)
    division, stray = ("undefined-behavior", "raised", 1, (0,)), ("out-of-bounds", "raised", 1, (2,))
    assert heard == [race, division, race, stray]
