"""What the command line accepts, its help, and how it reports errors."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Sequence

from tilery.version import __version__

_EXAMPLES = """\
examples:
  tilery run add.mlir --grid 4 a.npy b.npy 256xf32     run a kernel and print what it wrote
  tilery dis kernel.tileirbc                           bytecode to text
  tilery asm kernel.mlir -o kernel.tileirbc            text to bytecode
  tilery verify *.mlir                                 check without running
  tilery ops --family mma                              list ops
  tilery python train.py                               run a cuTile program without a GPU

`tilery COMMAND --help` says more. A FILE is text or bytecode, and `-` is standard input."""

_RUN_HELP = """\
arguments:
  3  -0.5  0xff  true  inf    a scalar, converted to the parameter's type
  x.npy                       an array from a NumPy file, which is only read
  [1,2,3]  [[1,2],[3,4]]      an array of the type that the parameter points to
  4x8xf32                     an array of zeros with this shape and element type
  4x8xf32=1.5                 ... filled with one number
  4xi32=1,2,3,4               ... with these numbers
  4x8xf32=iota                ... counting from 0
  4x8xf32=random              ... with random numbers, the same on every run
  tensor:ARRAY                any of these arrays as pointer, extents and strides

An array is one pointer. If the entry takes exactly as many parameters as `tensor:` on every array
would give, as a cuTile kernel does, `tensor:` can be left out.

Arguments are numbered from 0. Without --print or --save, the arrays that the kernel changed and those
given by shape alone are printed.

examples:
  tilery run add.mlir --grid 4 a.npy b.npy 256xf32
  tilery run add.mlir --grid 4 a.npy b.npy 256xf32 --save 2=sum.npy
  tilery run scale.tileirbc --grid 2,2 --check 64x64xf16=random 0.5"""

_PYTHON_HELP = """\
Everything after these options goes to Python as it is.

examples:
  tilery python train.py --epochs 1
  tilery python --check -m pytest tests
  tilery python -c "import torch; print(torch.ones(2, device='cuda'))\""""

_PYTHON_FLAGS = ("--check", "--strict", "--nan", "--keep-going", "--trace", "--help", "-h")
_PYTHON_VALUE_OPTIONS = ("--report", "--view", "--trace-block")

_FILE_HELP = "text or bytecode, or - for standard input"
_STRICT_HELP = "like --check, and refuse whatever else would fail on a GPU or pass there only by luck"
_CHECK_HELP = "report races, undefined values and undefined behavior"
_VIEW_HELP = "write what each launch read and wrote to this file, as one HTML page"
_FORCE_HELP = "allow writing over an input file"


class CommandError(Exception):
    """A mistake in what the user asked for."""


def report(message: str) -> None:
    print(f"tilery: error: {message}", file=sys.stderr)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """The options, with the `handler` of the command as "module:function" within tilery."""
    parser, commands = _parsers()
    if not argv or argv[0] not in commands:
        return parser.parse_args(argv or ["--help"])
    command, rest = commands[argv[0]], list(argv[1:])
    if argv[0] == "python":
        return _parse_python(command, rest)
    if argv[0] == "run":
        # argparse takes `-1e3` and `-inf` for options, unless they contain a space.
        rest = [f"{word} " if re.match(r"-([\d.]|inf$|nan$)", word) else word for word in rest]
    return command.parse_intermixed_args(rest)


def _parse_python(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    own = 0
    while own < len(words) and words[own].partition("=")[0] in (*_PYTHON_FLAGS, *_PYTHON_VALUE_OPTIONS):
        own += 2 if words[own] in _PYTHON_VALUE_OPTIONS else 1
    options = parser.parse_args(words[:own])
    options.argv = words[own:]
    return options


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        "tilery",
        description="Run, check and convert CUDA Tile IR on a CPU.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"tilery {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, handler: str, summary: str, epilog: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        added.set_defaults(handler=handler)
        return added

    run = command("run", "cli.run:run", "launch a kernel", _RUN_HELP)
    run.add_argument("file", metavar="FILE", help=_FILE_HELP)
    run.add_argument("arguments", metavar="ARGUMENT", nargs="*", default=[], help="see below")
    run.add_argument("--grid", type=_xyz, default=(1,), metavar="X[,Y[,Z]]", help="blocks (default: 1)")
    run.add_argument("--entry", metavar="NAME", help="the kernel, if the module has several")
    run.add_argument("--check", action="store_true", default=None, help=_CHECK_HELP)
    run.add_argument("--strict", action="store_true", help=_STRICT_HELP)
    _add_findings(run)
    run.add_argument("--view", metavar="FILE", help=_VIEW_HELP)
    _add_trace(run)
    run.add_argument(
        "--print", type=int, action="append", default=[], metavar="N", help="print all of argument N"
    )
    run.add_argument(
        "--save", type=_save, action="append", default=[], metavar="N=PATH", help="save argument N as .npy"
    )
    run.add_argument("--force", action="store_true", help=_FORCE_HELP)
    run.add_argument("-q", "--quiet", action="store_true", help="print no array unless --print names it")

    examples = _examples("dis kernel.tileirbc", "dis - -o kernel.mlir < kernel.tileirbc")
    dis = command("dis", "cli.programs:disassemble", "print a module as text", examples)
    _add_conversion(dis)
    dis.add_argument("-g", "--locations", action="store_true", help="show where each op came from")
    dis.add_argument("--optimized", action="store_true", help="show the kernels as the interpreter runs them")

    examples = _examples("asm kernel.mlir -o kernel.tileirbc", "asm kernel.mlir --target 13.2 > old.tileirbc")
    asm = command("asm", "cli.programs:assemble", "write a module as bytecode", examples)
    _add_conversion(asm)
    asm.add_argument(
        "--target",
        type=_version,
        metavar="VERSION",
        help="bytecode version, such as 13.2 (default: that of bytecode input, or else the newest)",
    )

    examples = _examples("verify kernel.mlir", "verify --quiet build/*.tileirbc")
    verify = command("verify", "cli.programs:verify", "check modules without running them", examples)
    verify.add_argument("files", metavar="FILE", nargs="+", help=_FILE_HELP)
    verify.add_argument("-q", "--quiet", action="store_true", help="report errors only")

    examples = _examples("ops", "ops --family mma", "ops addf for")
    ops = command("ops", "cli.ops:list_ops", "list the ops, by family and plugin", examples)
    ops.add_argument("names", metavar="OP", nargs="*", default=[], help="describe these ops in full")
    ops.add_argument("--family", metavar="NAME", help="list only this family")
    ops.add_argument("--plugin", metavar="NAME", help="list only this plugin's ops")

    python = command(
        "python", "cli.python:run_python", "run a Python program with a stand-in for the GPU", _PYTHON_HELP
    )
    python.usage = "tilery python [OPTION ...] [SCRIPT | -m MODULE | -c CODE] [ARGUMENT ...]"
    python.add_argument("--check", action="store_true", help=_CHECK_HELP)
    python.add_argument("--strict", action="store_true", help=_STRICT_HELP)
    _add_trace(python)
    _add_findings(python)
    python.add_argument("--view", metavar="FILE", help=_VIEW_HELP)

    epilog = "Clients in other languages start this themselves, and talk to it on standard input and output."
    command("serve", "server:main", "launch kernels for another process", epilog)
    return parser, dict(commands.choices)


def _examples(*lines: str) -> str:
    return "\n  tilery ".join(["examples:", *lines])


def _add_trace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trace", action="store_true", help="show each line that block 0 runs, with its tiles"
    )
    parser.add_argument(
        "--trace-block", type=_xyz, action="append", default=[], metavar="X[,Y[,Z]]", help="trace this block"
    )


def _add_findings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nan", action="store_true", help="like --check, and trace a stored NaN or infinity")
    parser.add_argument(
        "--keep-going", action="store_true", help="collect findings, and fail with a summary at the end"
    )
    parser.add_argument("--report", metavar="FILE", help="write the findings to this file as SARIF")


def _add_conversion(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=_FILE_HELP)
    parser.add_argument("-o", "--output", metavar="PATH", default="-", help="default: standard output")
    parser.add_argument("--force", action="store_true", help=_FORCE_HELP)


def _xyz(word: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d+([,x] ?\d+){0,2}", word):
        raise argparse.ArgumentTypeError(f"expected one to three numbers, as in 8,4, not '{word.strip()}'")
    return tuple(map(int, re.split("[,x]", word)))


def _save(word: str) -> tuple[int, str]:
    number, _, path = word.partition("=")
    if not number.isdecimal() or not path:
        raise argparse.ArgumentTypeError(
            f"expected an argument's number and a path, as in 2=out.npy, not '{word}'"
        )
    return int(number), path


def _version(word: str) -> tuple[int, int]:
    if match := re.fullmatch(r"(\d+)\.(\d+)", word):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError(f"expected a version such as 13.2, not '{word}'")
