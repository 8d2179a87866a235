"""Compiling one specialisation of a kernel, and again with waypoints when a tool asks for its source."""

from __future__ import annotations

import warnings
from functools import cache, partial
from typing import Any

import tilery
from tilery.cutile import frontend, machine, release, signature, source
from tilery.cutile.parameters import Facts
from tilery.cutile.patching import Patches
from tilery.plugin import Needs
from tilery.program import Origin
from tilery.tools import debug


def compile_kernel(kernel: Any, facts: tuple[Facts, ...]) -> tilery.Module:
    """Hold the compiler's lock."""

    @cache
    def annotated(with_variables: bool) -> tilery.Module | None:
        if is_covered and not with_variables:
            return first.module
        try:
            with frontend.compiler_lock, Patches() as patches:
                frontend.dump_nothing(patches)
                again = source.load_annotated(kernel, write, with_variables)
            if again.bytecode == first.bytecode:
                again.module.origin = first.module.origin
                return again.module
            cause = "what it reads from outside has changed since it was compiled"
        except Exception as error:
            cause = f"cuda-tile {release.VERSION} failed with {type(error).__name__}: {error}"
        warnings.warn(f"tilery cannot follow the statements of '{name}': {cause}", stacklevel=1)
        return None

    with release.blaming_untested_release(sparing=frontend.CompileError):
        name = frontend.kernel_name(kernel)
        wanted = signature.signature(facts, name)
        write = partial(frontend.compile_to_bytecode, kernel, wanted, *machine.target())
        covered = _for_coverage(kernel, write)
        first, is_covered = covered or source.load(kernel, cache(write)), covered is not None
    levels, error = frontend.optimization_levels(kernel), frontend.compiler_error
    first.module.origin = Origin(first.bytecode, levels, error, annotated, first.has_breakpoint)
    return first.module


def _for_coverage(kernel: Any, write: Any) -> source.Compiled | None:
    """Under coverage every launch needs waypoints, and one compilation gives both versions."""
    if not any(tool.needs is Needs.STATEMENTS for tool in debug.attached()):
        return None
    try:
        return source.load_annotated(kernel, write, with_variables=False)
    except Exception:  # the plain compilation raises it again, if it is the kernel's own
        return None
