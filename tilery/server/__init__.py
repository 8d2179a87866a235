"""Runs kernels for another process over standard input and output. docs/rust.md has the protocol."""

from __future__ import annotations

import os
import sys
from typing import BinaryIO

from tilery.server.channel import Channel, ProtocolError
from tilery.server.session import serve

__all__ = ["main"]


def main(options: object = None) -> int:
    """Serve until standard input ends, and return the exit status. There are no options."""
    try:
        with _claim_stdout() as replies:
            serve(Channel(sys.stdin.buffer, replies))
    except ProtocolError as error:
        print(f"tilery serve: {error}", file=sys.stderr)
        return 2
    except OSError:  # the client has gone
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _claim_stdout() -> BinaryIO:
    """Keep the pipe for replies. Whatever else writes to standard output, even from C, goes to stderr."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return replies
