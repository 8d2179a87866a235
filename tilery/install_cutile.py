"""`python -m tilery.install_cutile`: install NVIDIA's cuTile front end where it has no wheel, as on macOS.

The front end is Python apart from one extension module. This takes a Linux wheel and puts tilery's
pure-Python stand-in where that module was.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata, util
from pathlib import Path

_REQUIREMENT = "cuda-tile==1.5.0"
# Read as a file: importing tilery.cpu needs the very package that is missing.
_STAND_IN = Path(__file__).parent / "cutile" / "extension.py"


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tilery.install_cutile", description=__doc__)
    parser.add_argument("--target", type=Path, help="a folder to install into instead of this environment")
    target = parser.parse_args(argv).target
    if target is None and (installed := next(iter(metadata.distributions(name="cuda-tile")), None)):
        print(f"cuda-tile {installed.version} is installed already; uninstall it first to replace it")
        return 0
    target = target or Path(sysconfig.get_path("purelib"))
    try:
        with tempfile.TemporaryDirectory() as scratch:
            _download(Path(scratch))
            replace_extension(Path(scratch))
            for folder in Path(scratch).glob("cuda*"):
                shutil.copytree(folder, target / folder.name, dirs_exist_ok=True)
    except OSError as error:
        print(f"cannot install {_REQUIREMENT}: {error}", file=sys.stderr)
        return 1
    print(f"installed {_REQUIREMENT} in {target}, for use with tilery.cpu")
    return 0


def replace_extension(root: Path) -> None:
    """Make an unpacked wheel pure Python, and keep its records true so that pip can uninstall it."""
    package = root / "cuda" / "tile"
    [binary] = package.glob("_cext*.so")
    binary.unlink()
    shutil.copyfile(_STAND_IN, package / "_cext.py")
    [records] = root.glob("cuda_tile-*.dist-info")
    _rewrite(records / "WHEEL", r"(^Tag: .*\n)+", "Tag: py3-none-any\n")
    _rewrite(records / "RECORD", rf"{re.escape(binary.name)},.*", "_cext.py,,")
    _rewrite(records / "RECORD", r"/WHEEL,.*", "/WHEEL,,")


def _rewrite(path: Path, pattern: str, replacement: str) -> None:
    path.write_text(re.sub(pattern, replacement, path.read_text("utf-8"), flags=re.MULTILINE), "utf-8")


def _download(folder: Path) -> None:
    if util.find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install", "--no-compile"]
        platform = "--platform=manylinux2014_x86_64"
    elif uv := shutil.which("uv"):
        installer = [uv, "pip", "install", f"--python={sys.executable}", "--link-mode=copy"]
        platform = "--python-platform=x86_64-manylinux2014"
    else:
        raise OSError("neither pip nor uv was found")
    # The Python files are the same in every wheel, so any that exists will do.
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.11", f"--target={folder}"]
    if subprocess.run([*installer, platform, *options, _REQUIREMENT]).returncode:
        raise OSError("the download failed")


if __name__ == "__main__":
    sys.exit(main())
