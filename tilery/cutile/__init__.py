"""The cuTile adapter, and the only importer of `cuda.tile`. Importing it switches it on."""

from tilery.collector import collector_paused

with collector_paused():
    import tilery.launching  # noqa: F401  (the first launch would, at more cost)
    from tilery.cutile.switch import disable, enable

    enable()

__all__ = ["disable", "enable"]
