"""`tilery dis`, `tilery asm` and `tilery verify`."""

from __future__ import annotations

import sys
from argparse import Namespace

from tilery import bytecode, outputs
from tilery.cli import files
from tilery.cli.usage import CommandError, report
from tilery.errors import InvalidProgram, Unsupported
from tilery.launching import optimized


def disassemble(options: Namespace) -> int:
    outputs.check_outputs([options.output], [options.file], options.force)
    from tilery.text import render  # Lark is slow to import, and bytecode alone does not need it

    module = files.load_program(options.file)
    body, registry = optimized(module) if options.optimized else (module.body, module.registry)
    text = render(body, registry, locations=options.locations)
    outputs.write_outputs({options.output: text.encode(errors="surrogateescape")})
    return 0


def assemble(options: Namespace) -> int:
    if options.output == outputs.STANDARD_STREAM and sys.stdout.isatty():
        raise CommandError("bytecode is not for a terminal; pass -o PATH or redirect the output")
    outputs.check_outputs([options.output], [options.file], options.force)
    module = files.load_program(options.file)
    with files.errors_in(options.file):
        data = bytecode.write(module.body, module.registry, options.target)
    outputs.write_outputs({options.output: data})
    return 0


def verify(options: Namespace) -> int:
    status = 0
    for path in options.files:
        try:
            files.load_program(path)
        except (InvalidProgram, Unsupported, CommandError, outputs.FileError) as error:
            report(str(error))
            status = 1
        else:
            if not options.quiet:
                print(f"{files.display_name(path)}: ok", flush=True)
    return status
