"""What becomes of findings: `sink` decides, `ledger` keeps them, and `review` reports them when the run ends.

`ledger` and `review` are loaded as Python starts, so they import no NumPy.
"""
