"""Show that NVIDIA's disassembler prints the same for bytecode that has been through tilery.

Each .tileirbc file is loaded, printed as text, loaded again and written as bytecode.

    python -m parity.formats.roundtrip FOLDER_OR_ZIP [--target 13.3]

Needs `tileirdisasm`, which `pip install "cuda-tile[tileiras]"` provides.
"""

from __future__ import annotations

import argparse
import difflib
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import tilery
from parity.gpu import bundles
from tilery import bytecode

SUFFIX = ".tileirbc"


def disassemble(disassembler: str, data: bytes) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "module" + SUFFIX)
        path.write_bytes(data)
        return subprocess.run([disassembler, path], capture_output=True, text=True, check=True).stdout


def programs(source: Path) -> Iterator[tuple[str, bytes]]:
    if source.is_dir():
        for path in sorted(source.rglob("*" + SUFFIX)):
            yield str(path.relative_to(source)), path.read_bytes()
    else:
        with zipfile.ZipFile(source) as archive:
            yield from (
                (name, archive.read(name)) for name in sorted(archive.namelist()) if name.endswith(SUFFIX)
            )


def difference(disassembler: str, original: bytes, target: tuple[int, int] | None) -> str:
    try:
        module = tilery.load(str(tilery.load(original)))
        written = bytecode.write(module.body, module.registry, target)
        before, after = (disassemble(disassembler, data).splitlines(True) for data in (original, written))
    except tilery.Error as error:
        return f"{type(error).__name__}: {error}"
    except subprocess.CalledProcessError as error:
        return f"tileirdisasm failed: {error.stderr}"
    return "".join(difflib.unified_diff(before, after, "original", "written", n=0))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("source", type=Path, help=f"a folder or zip file with {SUFFIX} files")
    versions = {f"{major}.{minor}": (major, minor) for major, minor in bytecode.VERSIONS}
    parser.add_argument("--target", choices=versions, help="the version to write (default: the newest)")
    options = parser.parse_args()
    if not (options.source.is_dir() or zipfile.is_zipfile(options.source)):
        parser.error(f"{options.source} is neither a folder nor a zip file")
    try:
        disassembler = str(bundles.find_tool("tileirdisasm"))
    except bundles.Unavailable as missing:
        parser.error(str(missing))
    same = failed = 0
    for name, original in programs(options.source):
        if problem := difference(disassembler, original, versions.get(options.target)):
            print(f"{name}:\n{problem}")
        same, failed = same + (not problem), failed + bool(problem)
    print(f"{same} the same, {failed} failed")
    return 0 if same and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
