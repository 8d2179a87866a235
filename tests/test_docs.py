"""The manual's examples run and print what it says, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)


def examples():
    for page in PAGES:
        for number, match in enumerate(EXAMPLE.finditer(page.read_text(encoding="utf-8")), 1):
            yield pytest.param(*match.groups(), id=f"{page.stem}-{number}")


def output_of(script, folder):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TILERY_")}
    done = subprocess.run(
        [sys.executable, script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("code", "printed"), list(examples()))
def test_an_example(code, printed, tmp_path):
    for package in re.findall(r"^import (cuda|torch|jax)", code, re.MULTILINE):
        if not find_spec(package):
            pytest.skip(f"needs {package}")
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    output = output_of("example.py", tmp_path)
    if printed is not None:
        assert output.replace(f"{tmp_path.resolve()}{os.sep}", "") == printed


def test_the_minimal_example(tmp_path):
    pytest.importorskip("cuda.tile")
    numbers = output_of(ROOT / "examples" / "minimal.py", tmp_path).strip("[]\n").split()
    assert list(map(float, numbers)) == pytest.approx(
        [0.0320586, 0.08714432, 0.23688284, 0.6439143], rel=3e-7
    )


def test_the_report_in_the_readme():
    pytest.importorskip("cuda.tile")
    readme = PAGES[0].read_text(encoding="utf-8")
    command, report = re.search(r"^\$ (.*?)\n\.\.\.\n(.*?)^```", readme, re.MULTILINE | re.DOTALL).groups()
    done = subprocess.run([sys.executable, "-m", *command.split()], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.replace(f"{ROOT}{os.sep}", "").endswith(report)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        file = page.parent / target if target else page
        assert file.exists()
        assert not anchor or anchor in anchors(file)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
