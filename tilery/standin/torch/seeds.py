"""Random numbers. A seed repeats, but not with a GPU's numbers.

Outside strict mode the device draws from the host's generator. In strict mode it has its own.
"""

from __future__ import annotations

import contextlib
import operator
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch

from tilery import settings
from tilery.standin.torch import patching, placement
from tilery.standin.torch.placement import Side

_CpuGenerator = torch.Generator
# One seed gives host and device different numbers.
_SEED_OFFSET = 0x9E3779B9 if settings.strict() else 0
_DEVICE_STATE = "_tilery_device_state"


class _AnyGenerator(type(_CpuGenerator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _CpuGenerator)


class Generator(_CpuGenerator, metaclass=_AnyGenerator):  # type: ignore[misc,valid-type]
    def __new__(cls, device: Any = "cpu") -> Any:
        if placement.side_named(device) is Side.DEVICE:
            return super().__new__(cls)
        return _CpuGenerator(device)

    @property
    def device(self) -> Any:
        return placement.CUDA if patching.called_by_program() else placement.CPU

    def manual_seed(self, seed: int) -> Any:
        return super().manual_seed(operator.index(seed) ^ _SEED_OFFSET)

    def initial_seed(self) -> int:
        return int(super().initial_seed()) ^ _SEED_OFFSET

    def seed(self) -> int:
        return int(super().seed()) ^ _SEED_OFFSET

    def clone_state(self) -> Any:
        return _with_state(self.get_state())

    def __reduce__(self) -> Any:
        return _with_state, (self.get_state(),)


def _with_state(state: Any) -> Any:
    return Generator("cuda").set_state(state)


_default = Generator("cuda") if settings.strict() else torch.default_generator
_drawing = threading.RLock()


def require_side(generator: Any, side: Side | None) -> None:
    found = Side.DEVICE if Generator in type(generator).__mro__ else Side.HOST
    if side and side is not found:
        wanted, given = placement.DEVICES[side].type, placement.DEVICES[found].type
        raise RuntimeError(f"Expected a '{wanted}' device type for generator but found '{given}'")


@contextlib.contextmanager
def drawing_on(side: Side | None) -> Iterator[None]:
    """Many ops take no generator, so the host's is lent the device's state."""
    host = torch.default_generator
    with _drawing:
        if side is Side.HOST:
            yield
            return
        kept = host.get_state()
        host.set_state(_default.get_state())
        try:
            yield
        finally:
            _default.set_state(host.get_state())
            host.set_state(kept)


def _get_both_states(get: Callable[[], Any]) -> Any:
    """Checkpointing and `fork_rng` see no device, and would save the host's state alone."""
    state = get()
    placement.mark(state, Side.HOST)
    if not patching.called_by_program(2):
        setattr(state, _DEVICE_STATE, _default.get_state())
    return state


def _set_both_states(set_state: Callable[[Any], None], new_state: Any) -> None:
    set_state(new_state)
    if hasattr(new_state, _DEVICE_STATE):
        _default.set_state(getattr(new_state, _DEVICE_STATE))


def _state_of_device(device: Any = None) -> Any:
    placement.mark(state := _default.get_state(), Side.HOST)
    return state


def install() -> None:
    generator = _default

    def manual_seed(seed: int) -> None:
        generator.manual_seed(int(seed))

    def seed() -> None:
        generator.seed()

    def set_rng_state(new_state: Any, device: Any = None) -> None:
        generator.set_state(new_state)

    replacements = {
        "get_rng_state": _state_of_device,
        "get_rng_state_all": lambda: [_state_of_device()],
        "initial_seed": generator.initial_seed,
        "manual_seed": manual_seed,
        "manual_seed_all": manual_seed,
        "seed": seed,
        "seed_all": seed,
        "set_rng_state": set_rng_state,
        "set_rng_state_all": lambda new_states: set_rng_state(*new_states),
    }
    for name, replacement in replacements.items():
        patching.replace(name, replacement, torch.cuda, torch.cuda.random)
    torch.cuda.default_generators = (generator,)
    torch.Generator = Generator
    if settings.strict():
        for module in (torch, torch.random):
            patching.wrap(module, "get_rng_state", _get_both_states)
            patching.wrap(module, "set_rng_state", _set_both_states)
