"""Tokens. A block runs its ops in program order, which meets every order that tokens can ask for."""

from __future__ import annotations

from typing import Any

from tilery.ops.common import RESULT_TOKEN, token_ordered
from tilery.ops.memory.family import family
from tilery.plugin import TOKEN, Operand, Result


def no_value(context: object, *tokens: object) -> None:
    return None


TOKEN_ONLY: dict[str, Any] = {"execute": lambda op: no_value, "lower": no_value}

family.declare(
    "make_token",
    [Result("result", TOKEN)],
    opcode=68,
    syntax=": type($result)",
    **TOKEN_ONLY,
    summary="A token that depends on nothing.",
)
family.declare(
    "join_tokens",
    [Operand("tokens", TOKEN, variadic=True), Result("result", TOKEN)],
    opcode=60,
    syntax="$tokens : type($result)",
    rules=[lambda op: "expected two or more tokens" if len(op.inputs()) < 2 else None],
    **TOKEN_ONLY,
    summary="A token that depends on several.",
)
family.declare(
    "memory_fence_alias_tko",
    [Operand("token", TOKEN), RESULT_TOKEN],
    opcode=122,
    since=(13, 4),
    syntax="$token",
    **TOKEN_ONLY,
    summary="Order accesses through aliases of one location, which are one address here.",
)


def grid_dependency(name: str, opcode: int, summary: str) -> None:
    """Each launch ends before the next begins, so there is never a grid to wait for or to release early."""
    syntax = "(token = $token)? -> type($result_token)"
    family.declare(
        name, token_ordered(), opcode=opcode, since=(13, 4), syntax=syntax, summary=summary, **TOKEN_ONLY
    )


grid_dependency("gdc_launch_dependents_tko", 119, "Let dependent grids start.")
grid_dependency("gdc_wait_tko", 120, "Wait for the grids that this one depends on.")
