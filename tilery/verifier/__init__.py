"""Checks a module against the declarations of its ops."""

from tilery.verifier.walk import verify

__all__ = ["verify"]
