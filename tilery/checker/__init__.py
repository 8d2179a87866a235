"""Checked mode and the trace: plugins that wrap the execute hook and observe memory."""

from tilery.checker.plugin import Checker

__all__ = ["Checker"]
