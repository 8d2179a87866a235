"""Depend on the checkout of tilery that this folder stands in, if it stands in one.

tilery is not on PyPI, so a requirement by name would find nothing there, or a stranger's package.
"""

from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        checkout = Path(self.root).resolve().parent.parent
        metadata["dependencies"] = ["numpy>=2.0"]
        if (checkout / "pyproject.toml").is_file() and (checkout / "tilery" / "plugin").is_dir():
            metadata["dependencies"].append(f"tilery @ {checkout.as_uri()}")
