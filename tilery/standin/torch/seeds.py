"""Random numbers. The device draws from the CPU's generator, so a seed repeats but is not a GPU's stream."""

from __future__ import annotations

from typing import Any

import torch

from tilery.standin.torch import patching, placement

_CpuGenerator = torch.Generator


class _AnyGenerator(type(_CpuGenerator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _CpuGenerator)


class Generator(_CpuGenerator, metaclass=_AnyGenerator):  # type: ignore[misc,valid-type]
    def __new__(cls, device: Any = "cpu") -> Any:
        if placement.side_named(device) is placement.Side.DEVICE:
            return super().__new__(cls)
        return _CpuGenerator(device)

    @property
    def device(self) -> Any:
        return placement.CUDA if patching.called_by_program() else placement.CPU


def install() -> None:
    generator = torch.default_generator

    def manual_seed(seed: int) -> None:
        generator.manual_seed(int(seed))

    def seed() -> None:
        generator.seed()

    def set_rng_state(new_state: Any, device: Any = None) -> None:
        generator.set_state(new_state)

    replacements = {
        "get_rng_state": lambda device=None: generator.get_state(),
        "get_rng_state_all": lambda: [generator.get_state()],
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
