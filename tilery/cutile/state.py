"""All that the backend remembers between calls. It can be set while cuda.tile is still being imported."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tilery.cutile.patching import Patches


@dataclass(slots=True)
class Backend:
    enabled: bool = False
    exclusive: bool = False
    """Whether a real GPU is ignored."""
    interceptor: Callable[[Any, Any], None] | None = None
    """Is given each stream and prepared launch, and decides when the launch runs."""
    synchronize: Callable[[Any], None] | None = None
    """Waits for the stream of a launch that is timed."""
    is_on_device: Callable[[Any], bool] | None = None
    """Tells the side of a NumPy array or a tensor. With it, a launch takes only what it would on a GPU."""
    patches: Patches = field(default_factory=Patches)
    originals: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """NVIDIA's own function for each hook that has been diverted."""


backend = Backend()
