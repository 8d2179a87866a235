"""Follows docs/debugging.md as a reader would: saves its files, makes its edits, and types its commands."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "debugging.md"
BLOCK = re.compile(r'^```(python title="(.*?)"|diff|console)\n(.*?)^```', re.MULTILINE | re.DOTALL)


def check_command(session, folder):
    """What the page shows is in the output, where `...` is any text."""
    command, _, shown = session.partition("\n")
    typed = "".join(re.findall(r"^\(Pdb\) (.*\n)", shown, re.MULTILINE))
    module = f"{shlex.quote(sys.executable)} -m "
    done = subprocess.run(
        re.sub(r"\b(?=(tilery|pytest) )", module, command, count=1),
        shell=True,
        cwd=folder,
        env={name: value for name, value in os.environ.items() if not name.startswith(("TILERY_", "COV"))},
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=200,
    )
    output = done.stdout.replace(f"{folder.resolve()}{os.sep}", "").replace("(Pdb) ", "")
    parts = re.split(r"\.\.\.\n?", re.sub(r"^\(Pdb\) .*\n", "", shown, flags=re.MULTILINE))
    assert re.search(".*".join(map(re.escape, parts)), output, re.DOTALL), f"{command}\n{output}"
    assert done.returncode == ("note: " in shown), f"{command}\n{output}"


@pytest.mark.skipif(os.name != "posix", reason="the commands are a POSIX shell's")
def test_the_walk_from_a_wrong_output_to_its_causes(tmp_path):
    pytest.importorskip("cuda.tile")
    blocks = BLOCK.findall(PAGE.read_text(encoding="utf-8"))
    script = tmp_path / blocks[0][1]
    for kind, name, text in blocks:
        if name:
            (tmp_path / name).write_text(text)
        elif kind == "diff":
            old, new = (line[1:] for line in text.splitlines())
            assert old in script.read_text()
            script.write_text(script.read_text().replace(old, new))
        else:
            for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                check_command(session, tmp_path)
