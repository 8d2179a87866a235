"""Which blocks run together, when, and on which thread."""
