"""The cuTile adapter, and the only importer of `cuda.tile`. Importing it switches it on."""

from tilery.imports import without_collecting

with without_collecting():
    import tilery.launching  # noqa: F401  (the first launch would, at more cost)
    from tilery.cutile.switch import disable, enable

    enable()

__all__ = ["disable", "enable"]
