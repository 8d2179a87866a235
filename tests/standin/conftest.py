import os
import shutil
import subprocess
import sys
import textwrap
from functools import partial
from pathlib import Path

import pytest


@pytest.fixture
def python(tmp_path):
    """Runs Python in a scratch folder that has `files` and a copy of the folder `inside`.

    The stand-in cannot be taken out of a process again, so it is tested in others.
    """
    shutil.copytree(Path(__file__).with_name("inside"), tmp_path, dirs_exist_ok=True)

    def run(*arguments, files=None, environment=None, **options):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text))
        ours = {name: value for name, value in os.environ.items() if not name.startswith("TILERY_")}
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=ours | (environment or {}),
            capture_output=True,
            text=True,
            timeout=600,
            **options,
        )

    return run


@pytest.fixture
def tilery_python(python):
    return partial(python, "-m", "tilery", "python")
