"""Report for each op whether upstream has it, and whether tilery parses it, executes it and tests it.

    python -m parity.formats.op_coverage [PATH/TO/cuda-tile]  # the report, with a checkout's Ops.td
    python -m parity.formats.op_coverage --docs               # rewrite docs/ops.md

The run fails if an op of Ops.td or of the installed cuda-tile's released bytecode is not registered, has
another opcode, is not executed by an optest, or lacks a GPU golden without a case that says why.
"""

from __future__ import annotations

import argparse
import inspect
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import tilery
from tilery import bytecode, ops
from tilery.bytecode.format import spell
from tilery.optests.case import find_cases
from tilery.optests.running import executed_ops
from tilery.plugin import OpSpec

ROOT = Path(__file__).resolve().parents[2]
OPS_PAGE = ROOT / "docs" / "ops.md"
OPS_TD = "include/cuda_tile/Dialect/CudaTile/IR/Ops.td"

INTRODUCTION = """\
# Ops

Every built-in op, by family. `tilery ops NAME` prints an op's syntax, operands and attributes, and
[numerics.md](numerics.md) says how exact its results are.

*Since* is the first bytecode version that has the op. *GPU* says whether an [optest](optests.md) that
executes it has its expectations from a GPU, and if none has, why not.

`python -m parity.formats.op_coverage --docs` generates this page from the registry and the optests.
"""


@dataclass
class Row:
    spec: OpSpec
    family: str
    parsed: bool = False
    """Whether a case has the op, and reads back from its printed text."""
    optests: int = 0
    """How many cases were seen to execute it."""
    goldens: int = 0
    why_no_golden: str | None = None


def survey(folder: Path = ROOT / "optests") -> dict[str, Row]:
    rows = {spec.name: Row(spec, family.name) for family in ops.FAMILIES for spec in family.tilery_ops()}
    for case in find_cases(folder):
        # Whatever the harness replaces on the way to a GPU has no golden from this case.
        on_gpu = executed_ops(case, as_on_gpu=True) if case.setting("gpu") else set()
        for name in executed_ops(case):
            rows[name].optests += 1
            rows[name].goldens += name in on_gpu
            rows[name].why_no_golden = rows[name].why_no_golden or case.setting("no-gpu")
        body = tilery.load(str(tilery.load(case.source))).body
        nested = (op for top in body.ops for region in top.regions for op in region.walk())
        for name in {"module", *(op.name for op in (*body.ops, *nested))}:
            rows[name].parsed = True
    return rows


def mnemonics_in(ops_td: str) -> set[str]:
    return set(re.findall(r'^def\s+\w+\s*:\s*CudaTile\w*Op\w*\s*<\s*"(\w+)"', ops_td, re.MULTILINE))


def released_encoders() -> dict[int, str]:
    """The names of the installed cuda-tile's encoders by opcode, without previews and unreleased ops."""
    from cuda.tile._bytecode import encodings

    found = {}
    for name, function in vars(encodings).items():
        if re.fullmatch(r"encode_(?!Preview)\w+Op", name):
            source = inspect.getsource(function)
            since = re.search(r"# since (\d+)\.(\d+)", source.partition("\n")[0])
            opcode = re.search(r"# Opcode\s+encode_varint\((\d+)", source)
            if opcode and (not since or (int(since[1]), int(since[2])) <= bytecode.VERSIONS[-1]):
                found[int(opcode[1])] = name
    return found


def gaps(rows: dict[str, Row], mnemonics: Iterable[str], encoders: dict[int, str]) -> Iterator[str]:
    spellings = {name for row in rows.values() for name in (row.spec.name, *row.spec.aliases)}
    for name in sorted(set(mnemonics) - spellings):
        yield f"{name} of Ops.td is not registered"
    names_by_opcode = {row.spec.opcode: (row.spec.name, *row.spec.aliases) for row in rows.values()}
    for opcode, encoder in encoders.items():
        # encode_LoadPtrTkoOp is load_ptr_tko, and encode_PrintOp an earlier name of print_tko.
        if encoder.lower() not in (f"encode_{n.replace('_', '')}op" for n in names_by_opcode.get(opcode, ())):
            yield f"opcode {opcode} is not registered as cuda-tile's {encoder}"
    for name, row in rows.items():
        if not (row.parsed and row.optests):
            yield f"no optest executes {name}"
        elif not (row.goldens or row.why_no_golden):
            yield f"{name} has no GPU golden, and no case says why"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def report(rows: dict[str, Row], mnemonics: set[str] | None, encoders: dict[int, str]) -> str:
    def cells(row: Row) -> Sequence[object]:
        spec = row.spec
        in_td = "?" if mnemonics is None else _yes(not mnemonics.isdisjoint((spec.name, *spec.aliases)))
        upstream = (in_td, _yes(spec.opcode in encoders))
        return spec.name, *upstream, _yes(row.parsed), _yes(row.optests > 0), row.optests, row.goldens

    header = ("op", "Ops.td", "cuda-tile", "parses", "executes", "optests", "GPU goldens")
    return table(header, (cells(rows[name]) for name in sorted(rows)))


def ops_page(rows: dict[str, Row]) -> str:
    def cells(row: Row) -> Sequence[object]:
        spec = row.spec
        names = " or ".join(f"`{name}`" for name in (spec.name, *spec.aliases))
        golden = "yes" if row.goldens else f"no: {row.why_no_golden}"
        return names, spec.opcode, spell(spec.since), spec.summary.replace("|", "\\|"), golden

    sections = [INTRODUCTION]
    for family in sorted({row.family for row in rows.values()}):
        members = (cells(row) for _, row in sorted(rows.items()) if row.family == family)
        sections.append(f"## {family}\n\n{table(('Op', 'Opcode', 'Since', 'What it does', 'GPU'), members)}")
    return "\n".join(sections)


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", nargs="?", type=Path, help="of github.com/NVIDIA/cuda-tile")
    parser.add_argument("--docs", action="store_true", help="rewrite docs/ops.md")
    options = parser.parse_args()
    if options.docs:
        OPS_PAGE.write_text(ops_page(survey()), encoding="utf-8", newline="\n")
        return 0
    try:
        encoders = released_encoders()
        mnemonics = mnemonics_in((options.checkout / OPS_TD).read_text("utf-8")) if options.checkout else None
    except (ImportError, OSError) as error:
        parser.error(str(error))
    if not encoders or mnemonics == set():
        parser.error("no ops were found upstream, so its layout must have changed")
    rows = survey()
    found = list(gaps(rows, mnemonics or (), encoders))
    print(report(rows, mnemonics, encoders), *found, sep="\n")
    print(
        f"{len(rows)} ops are registered: {sum(row.optests > 0 for row in rows.values())} have an optest and "
        f"{sum(row.goldens > 0 for row in rows.values())} a GPU golden. cuda-tile writes {len(encoders)}"
        + (f" and Ops.td has {len(mnemonics)}." if mnemonics else ".")
    )
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
