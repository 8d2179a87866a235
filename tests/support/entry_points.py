"""Making a plugin look installed to a child process, without installing it."""

import os


def environment_with(folder, name, target):
    """An environment in which `name = target` is an entry point of tilery, and `folder` is importable."""
    metadata = folder / f"{name.replace('-', '_')}-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[tilery]\n{name} = {target}\n")
    entries = [str(folder), os.environ.get("PYTHONPATH")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, entries))}
