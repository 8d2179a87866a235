"""Coverage-guided fuzzing of a reader, and of the verifier, printer, writer and runtime behind it.

    python -m parity.fuzz bytecode WORK_FOLDER --seconds 300
    python -m parity.fuzz text WORK_FOLDER --seconds 300 --seeds FOLDER

Any input must load or raise a `tilery.Error`. The shortest input for each other outcome is kept in
WORK_FOLDER/findings with its traceback, and fuzzing goes on. Needs `pip install atheris`.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import sys
import traceback
from pathlib import Path

try:
    import atheris
except ImportError:
    sys.exit(f"{__doc__}\natheris is not installed.")

ROOT = Path(__file__).resolve().parent.parent
LONGEST_INPUT = 8192
SECONDS_FOR_ONE_INPUT = 20

sys.path.insert(0, str(ROOT / "tests"))
with atheris.instrument_imports(include=["tilery"]):
    from support.any_input import exercise

    import tilery.launching
    import tilery.text
    import tilery.tools.check
    import tilery.verifier
    from tilery import bytecode, ir
    from tilery.bytecode.writer import module as _writer  # noqa: F401


def seed(corpus: Path, folders: list[Path], as_text: bool) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    for path in (path for folder in folders for path in sorted(folder.rglob("*.mlir"))):
        with contextlib.suppress(tilery.Error):
            module = tilery.load(path)
            for data in [str(module).encode()] if as_text else [bytes(module), *bare_encoding(module)]:
                if len(data) <= LONGEST_INPUT:
                    (corpus / hashlib.sha1(data).hexdigest()).write_bytes(data)


def bare_encoding(module: tilery.Module) -> list[bytes]:
    """In the oldest version that will do, and without the debug section, where most mutations would land."""
    for op in ir.Region(ops=module.body.ops).walk():
        op.location = None
    for version in bytecode.VERSIONS:
        with contextlib.suppress(tilery.Unsupported):
            return [bytecode.write(module.body, module.registry, version)]
    return []


def record(findings: Path, data: bytes, error: Exception) -> None:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    path = findings / f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
    if not path.exists() or len(data) < path.stat().st_size:
        findings.mkdir(exist_ok=True)
        path.write_bytes(data)
        path.with_suffix(".txt").write_text("".join(traceback.format_exception(error)), errors="replace")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("reader", choices=["bytecode", "text"])
    parser.add_argument("folder", type=Path, help="for the corpus and the findings")
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument(
        "--seeds", type=Path, action="append", default=[], help="more .mlir files to start from"
    )
    options = parser.parse_args()
    corpus = options.folder / options.reader
    if not corpus.exists():
        seed(corpus, [ROOT / "tests", ROOT / "optests", *options.seeds], options.reader == "text")

    def test_one(data: bytes) -> None:
        try:
            exercise(data)
        except Exception as error:
            record(options.folder / "findings", data, error)

    flags = {
        "max_total_time": options.seconds,
        "max_len": LONGEST_INPUT,
        "timeout": SECONDS_FOR_ONE_INPUT,
        "artifact_prefix": f"{options.folder}/",
        "print_final_stats": 1,
    }
    atheris.Setup(
        [sys.argv[0], str(corpus), *(f"-{name}={value}" for name, value in flags.items())], test_one
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
