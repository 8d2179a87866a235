"""Runs the samples of a checkout of github.com/NVIDIA/cutile-python, with their correctness checks.

Needs torch. A sample passes if it launches a kernel, says that its check passed and exits with status 0.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from parity.suites import suite
from tilery.standin.tally import Tally

EXCLUSIONS = {"AllGatherMatmul.py": "needs several GPUs, with NCCL and symmetric memory between them"}
_QUICKSTART = "quickstart"


def find(checkout: Path) -> list[Path]:
    folder = checkout / "samples"
    scripts = [*folder.glob("*.py"), *folder.glob(f"{_QUICKSTART}/*.py")]
    return sorted(path for path in scripts if not path.name.startswith(("_", "test_")))


def run(script: Path, options: argparse.Namespace) -> suite.Record:
    if script.name in EXCLUSIONS:
        return {"outcome": "excluded", "launches": 0, "detail": EXCLUSIONS[script.name]}
    modes = ["--check"] * options.check + ["--strict"] * options.strict
    command = [sys.executable, "-m", "tilery", "python", *modes, str(script)]
    if script.parent.name != _QUICKSTART:  # That one always checks.
        command.append("--correctness-check")
    environment = {"PYTHONIOENCODING": "utf-8"}
    with Tally() as tally:
        environment |= suite.default_environment(options.checkout)
        try:
            result = subprocess.run(
                command, env=environment, capture_output=True, encoding="utf-8", timeout=options.timeout
            )
        except subprocess.TimeoutExpired:
            return {"outcome": "failed", "launches": 0, "detail": f"took more than {options.timeout:g} s"}
        launches = tally.count()
    output = result.stdout + result.stderr
    complaints = [
        line for line in output.splitlines() if "check failed" in line or "unexpected error" in line
    ]
    if result.returncode:
        complaints.append(f"exit status {result.returncode}")
    elif not launches or "passed" not in result.stdout:
        complaints.append("no kernel's result was checked")
    if complaints:
        print(output[-4000:], file=sys.stderr)
    return {
        "outcome": "failed" if complaints else "passed",
        "launches": launches,
        "detail": "; ".join(complaints),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of cutile-python")
    parser.add_argument("names", nargs="*", help="run only these, such as MatMul")
    parser.add_argument("--check", action="store_true", help="run in checked mode")
    parser.add_argument("--strict", action="store_true", help="run in strict mode")
    parser.add_argument("--timeout", type=float, default=3600, help="seconds for one sample (default: 3600)")
    options = parser.parse_args()
    scripts = {script.stem: script for script in find(options.checkout)}
    if not scripts:
        parser.error(f"{options.checkout} has no samples: is it a checkout of cutile-python?")
    if unknown := set(options.names) - set(scripts):
        parser.error(f"no sample {', '.join(sorted(unknown))}; there are {', '.join(scripts)}")
    records = {}
    for name in options.names or scripts:
        print(f"{name}: ", end="", flush=True)
        start = time.monotonic()
        record = records[name] = {"id": name, **run(scripts[name], options)}
        print(f"{record['outcome']}, {record['launches']} launches, {time.monotonic() - start:.0f} s")
    return suite.report(suite.Suite("cutile-python's samples", ["samples"], required=1), records)


if __name__ == "__main__":
    sys.exit(main())
