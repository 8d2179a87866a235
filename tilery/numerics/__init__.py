"""Formats and rounding on bare arrays."""
