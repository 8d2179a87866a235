"""What the three tools share: each goes round a launch."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextvars import ContextVar

from tilery.plugin import Follower, Launch, Needs, Op, follow, hookimpl


class Watcher(ABC):
    needs: Needs

    @abstractmethod
    def run(self, entry: Op, launch: Callable[[], None]) -> None:
        """Make the launch, and show it in Python frames."""

    @hookimpl
    def tilery_needs(self) -> Needs:
        return self.needs


class FollowingWatcher(Watcher):
    def __init__(self) -> None:
        self._follower: ContextVar[Follower] = ContextVar("tilery.follower")

    def followed(self, launch: Callable[[], None], follower: Follower) -> None:
        token = self._follower.set(follower)
        try:
            launch()
        finally:
            self._follower.reset(token)

    @hookimpl
    def tilery_observe(self, launch: Launch) -> None:
        follow(launch, self._follower.get())
