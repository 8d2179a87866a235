"""Checked mode and the trace: plugins that wrap the execute hook and observe memory."""

from tilery.checker.plugin import Checker
from tilery.checker.tracing import TraceStep, trace

__all__ = ["Checker", "TraceStep", "trace"]
