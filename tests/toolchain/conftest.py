import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import suppress

import pytest

from tilery import cache

# It goes by words in the bytecode, and logs each kernel. `late` answers once the file `go` exists.
FAKE = """#!/bin/sh
here=$(dirname "$0")
[ "$1" = --version ] && { echo "release 13.5, V13.5.$FAKE_BUILD"; exit; }
echo "$@" >>"$here/log"
[ -n "$FAKE_BROKEN" ] && { echo "error: failed to compile Tile IR program" >&2; exit 5; }
if grep -q late "$1"; then while [ ! -e "$here/go" ]; do sleep 0.02; done; sleep 0.2; fi
if grep -q killed "$1"; then kill -9 $$; fi
if grep -q bare "$1"; then echo "error: failed to compile Tile IR program" >&2; exit 5; fi
if grep -q wrong "$1"; then echo 'loc("<text>":3:8): error: no good' >&2; exit 5; fi
: >"$3"
"""
KERNELS = """
import pathlib
import tilery

def launch(name):
    text = f"cuda_tile.module @m {{\\n entry @{name}() {{\\n  %i = iota : tile<4xi32>\\n  return }} }}"
    tilery.launch(text, (1,), [])

def go():
    pathlib.Path("go").touch()
"""
NO_WHEEL = "from tilery.toolchain import installation; installation._from_wheel = lambda: None\n"


@pytest.fixture
def python(tmp_path):
    """Runs Python in strict mode with the fake tileiras, and with `source` as program.py."""
    if os.name != "posix":
        pytest.skip("the fake tileiras is a shell script")
    (tmp_path / "tileiras").write_text(FAKE)
    (tmp_path / "tileiras").chmod(0o755)
    (tmp_path / "kernels.py").write_text(NO_WHEEL + KERNELS)
    (tmp_path / "log").touch()
    (tmp_path / "scratch").mkdir()
    (tmp_path / "cache" / "tilery").mkdir(parents=True)
    with suppress(OSError):  # only to save time
        for tables in cache.folder().glob("grammar-*"):
            shutil.copy(tables, tmp_path / "cache" / "tilery")

    def run(source, *arguments, **variables):
        (tmp_path / "program.py").write_text("from kernels import *\n" + textwrap.dedent(source))
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TILERY_")}
        environment |= {
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
            "TMPDIR": str(tmp_path / "scratch"),
            "TILERY_STRICT": "1",
        }
        command = [sys.executable, *(arguments or ["program.py"])]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment | variables, capture_output=True, text=True, timeout=300
        )
        assert not list((tmp_path / "scratch").glob("tilery-tileiras-*"))
        return done

    return run
