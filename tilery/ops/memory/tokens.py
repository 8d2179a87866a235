"""Tokens. A block runs its ops in program order, which meets every order that tokens can ask for."""

from __future__ import annotations

from tilery.ops.common import INPUT_TOKEN, RESULT_TOKEN
from tilery.ops.memory.family import family
from tilery.plugin import TOKEN, Op, Operand, Result, Run


def token(op: Op) -> Run:
    return lambda context, *tokens: None


family.declare(
    "make_token",
    [Result("result", TOKEN)],
    opcode=68,
    syntax=": type($result)",
    execute=token,
    summary="A token that depends on nothing.",
)
family.declare(
    "join_tokens",
    [Operand("tokens", TOKEN, variadic=True), Result("result", TOKEN)],
    opcode=60,
    syntax="$tokens : type($result)",
    rules=[lambda op: "expected two or more tokens" if len(op.inputs()) < 2 else None],
    execute=token,
    summary="A token that depends on several.",
)
family.declare(
    "memory_fence_alias_tko",
    [Operand("token", TOKEN), RESULT_TOKEN],
    opcode=122,
    since=(13, 4),
    syntax="$token",
    execute=token,
    summary="Order accesses through aliases of one location, which are one address here.",
)
# Each launch ends before the next begins, so there is never a grid to wait for or to release early.
family.declare(
    "gdc_launch_dependents_tko",
    [INPUT_TOKEN, RESULT_TOKEN],
    opcode=119,
    since=(13, 4),
    syntax="(token = $token)? -> type($result_token)",
    execute=token,
    summary="Let dependent grids start.",
)
family.declare(
    "gdc_wait_tko",
    [INPUT_TOKEN, RESULT_TOKEN],
    opcode=120,
    since=(13, 4),
    syntax="(token = $token)? -> type($result_token)",
    execute=token,
    summary="Wait for the grids that this one depends on.",
)
