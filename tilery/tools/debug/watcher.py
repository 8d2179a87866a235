"""What the three tools share: each goes round a launch, and follows its waypoints."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextvars import ContextVar

from tilery.plugin import Follower, Launch, Needs, follow, hookimpl


class Watcher(ABC):
    needs: Needs

    def __init__(self) -> None:
        self._follower: ContextVar[Follower] = ContextVar("tilery.follower")

    @abstractmethod
    def run(self, launch: Callable[[], None]) -> None:
        """Make the launch, and show it in Python frames."""

    def followed(self, launch: Callable[[], None], follower: Follower) -> None:
        token = self._follower.set(follower)
        try:
            launch()
        finally:
            self._follower.reset(token)

    @hookimpl
    def tilery_needs(self) -> Needs:
        return self.needs

    @hookimpl
    def tilery_observe(self, launch: Launch) -> None:
        follow(launch, self._follower.get())
