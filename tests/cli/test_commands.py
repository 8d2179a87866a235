import os
import re
import signal
import subprocess
import sys

import pytest

from tilery import __version__, bytecode
from tilery.program import default_registry

COMMAND = [sys.executable, "-m", "tilery"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")


def test_version(tilery):
    assert tilery("--version").text() == f"tilery {__version__}\n"


@pytest.mark.parametrize("command", ["", "run", "dis", "asm", "verify", "ops", "python"])
def test_help_has_examples(tilery, command):
    assert f"examples:\n  tilery {command}" in tilery(f"{command} --help").text()


def test_help_does_not_wait_for_numpy():
    code = "import sys, tilery.cli; tilery.cli.usage.parse(['ops']); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_unknown_command(tilery):
    assert "invalid choice" in tilery("frobnicate").error()


def test_asm_and_dis_are_inverses(tilery, folder):
    tilery("asm add.mlir -o add.bc --target 13.2").text()
    data = (folder / "add.bc").read_bytes()
    assert data.startswith(bytecode.MAGIC + bytes([13, 2]))
    text = tilery("dis -", stdin=data).text()
    assert "entry @add(" in text and text.endswith("\n")
    assert tilery("dis -", stdin=tilery("asm -", stdin=text.encode()).out).text() == text


def test_dis_shows_what_the_interpreter_runs(tilery):
    source = b"entry @k(%n: tile<i32>) { %unused = addi %n, %n : tile<i32> }"
    assert "addi" in tilery("dis -", stdin=source).text()
    assert (
        tilery("dis - --optimized", stdin=source).text()
        == tilery("dis -", stdin=b"entry @k(%n: tile<i32>) {}").text()
    )


def test_locations_lead_back_to_the_text(tilery):
    data = tilery("asm add.mlir").out
    assert "add.mlir" not in tilery("dis -", stdin=data).text()
    assert re.search(r'add.mlir":12:\d+', tilery("dis -g -", stdin=data).text())


def test_asm_refuses_an_unknown_version(tilery, folder):
    assert "version 13.9" in tilery("asm add.mlir --target 13.9 -o add.bc").error()
    assert os.listdir(folder) == ["add.mlir"]


@pytest.mark.parametrize("command", ["asm", "dis"])
def test_the_input_is_not_written_over(tilery, folder, command):
    before = (folder / "add.mlir").read_text()
    assert "--force" in tilery(f"{command} add.mlir -o ./add.mlir").error()
    assert (folder / "add.mlir").read_text() == before


def test_nor_is_a_file_that_comes_through_standard_input():
    with open("add.mlir") as file:
        done = subprocess.run([*COMMAND, "asm", "-", "-o", "add.mlir"], stdin=file, capture_output=True)
    assert done.returncode == 1 and b"--force" in done.stderr


def test_no_standard_output_at_all(tilery, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert tilery("dis add.mlir").text() == ""
    sys.stdout.close()


@posix_only
def test_links_devices_and_modes_survive_a_write(tilery, folder):
    (folder / "real").touch(0o600)
    (folder / "link").symlink_to("real")
    tilery("dis add.mlir -o link").text()
    assert (folder / "link").is_symlink() and "entry" in (folder / "real").read_text()
    assert (folder / "real").stat().st_mode & 0o777 == 0o600
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    tilery("dis add.mlir -o pipe").text()
    assert b"entry" in os.read(reader, 1 << 16) and (folder / "pipe").is_fifo()
    os.close(reader)


def test_verify_reports_every_file(tilery, folder):
    (folder / "typo.mlir").write_text((folder / "add.mlir").read_text().replace("addf", "adf"))
    (folder / "cut.bc").write_bytes(tilery("asm add.mlir").out[:100])
    outcome = tilery("verify typo.mlir cut.bc missing . add.mlir")
    assert outcome.out.decode().splitlines() == ["add.mlir: ok"]
    for message in (r"typo.mlir:12:\d+: unsupported op", "cut.bc: byte offset", "read missing", r"read \."):
        assert re.search(message, outcome.error())


def test_ops_lists_every_op_by_family_and_plugin(tilery):
    listed = re.findall(r"^  (\S+)", tilery("ops").text(), re.MULTILINE)
    assert sorted(listed) == sorted(default_registry().specs)
    assert tilery("ops --family mma").text().startswith("mma (plugin tilery.ops.mma)\n  mmaf ")
    assert tilery("ops --plugin tilery.ops.mma") == tilery("ops --family mma")
    assert "did you mean 'mma'" in tilery("ops --family mmas").error()


def test_ops_describes_an_op(tilery):
    assert re.search(r"opcode +2, since 13.1", tilery("ops addf").text())
    assert "did you mean 'mmaf'" in tilery("ops mmmaf").error()


def test_python_hands_over_its_arguments_and_status():
    code = "import os, sys; print(sys.argv[1:], os.environ['TILERY_CHECK']); sys.exit(3)"
    done = subprocess.run(
        [*COMMAND, "python", "--check", "-c", code, "--help"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (3, "['--help'] 1\n")


@posix_only
@pytest.mark.parametrize("line", ["ops", "dis add.mlir", "run add.mlir 4xf32 4xf32 1"])
def test_a_closed_pipe_is_quiet(line):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *line.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@posix_only
def test_ctrl_c_is_quiet(folder):
    (folder / "forever.mlir").write_text("""
        entry @forever() {
          %zero = constant <i64: 0> : tile<i64>
          %one = constant <i64: 1> : tile<i64>
          %end = constant <i64: 1000000000000000> : tile<i64>
          for %i in (%zero to %end, step %one) : tile<i64> {
            %printed = print_tko "running\\n" -> token
          }
          return
        }""")
    with subprocess.Popen(
        [*COMMAND, "run", "forever.mlir"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"running\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == 130


def test_ops_takes_the_dialect_prefix(tilery):
    assert tilery("ops cuda_tile.addf").text() == tilery("ops addf").text()


def test_a_name_that_the_terminal_cannot_show(folder):
    (folder / "add.mlir").rename("\xe9.mlir")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "verify", "\xe9.mlir"], env=environment, capture_output=True)
    assert (done.returncode, done.stdout.strip()) == (0, rb"\xe9.mlir: ok")


def test_errors_stay_off_standard_output_without_standard_error(tilery, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", None)
        outcome = tilery("verify missing.mlir")
        sys.stderr.close()
    assert (outcome.status, outcome.out) == (1, b"")
