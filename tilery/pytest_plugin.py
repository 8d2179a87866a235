"""The pytest integration."""
