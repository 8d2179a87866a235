"""`torch.cuda` and `torch.accelerator`: the device and its properties."""

from __future__ import annotations

import sys
import types
from functools import partial
from typing import Any

import torch

from tilery import card
from tilery.standin.answers import constant, nothing_to_do
from tilery.standin.torch import allocations, patching, streams
from tilery.standin.torch.placement import DeviceContext, Side, require_device, side_of


def _properties(device: Any = None) -> card.Properties:
    require_device(device)
    return card.properties()


def _free_and_total_memory(device: Any = None) -> tuple[int, int]:
    total = _properties(device).total_memory
    return max(total - torch.cuda.memory_reserved(), 0), total


def _profile_on_the_host(start: Any, self: Any, *args: Any, **kwargs: Any) -> None:
    """The device's work is done by the host, and the profiler refuses to record nothing."""
    kinds = torch.profiler.ProfilerActivity
    if kinds.CUDA in (activities := list(kwargs.get("activities") or ())):
        kwargs["activities"] = {kinds.CPU, *activities}
    start(self, *args, **kwargs)


def _capturable_devices(truth: Any, *args: Any, **kwargs: Any) -> list[str]:
    return [*truth(*args, **kwargs), "cpu"]


def _device_module(truth: Any, device: Any = None) -> Any:
    return torch.cuda if device is None else truth(device)


def _device_of(obj: Any) -> DeviceContext:
    context = DeviceContext(None)
    context.idx = -1 if isinstance(obj, torch.Tensor) and side_of(obj) is Side.HOST else 0
    return context


def _architecture() -> str:
    return f"sm_{_properties().major}{_properties().minor}"


# torch itself must go on seeing no GPU.
_PRESENCE = {"is_available": True, "is_initialized": True, "device_count": 1}

_WITH_NOTHING_TO_DO = "_sleep init ipc_collect set_per_process_memory_fraction set_sync_debug_mode".split()  # noqa: SIM905
_NOT_MEASURED = ("memory_usage", "utilization", "get_sync_debug_mode")

_REPLACEMENTS: dict[str, Any] = {
    **allocations.REPLACEMENTS,
    **streams.REPLACEMENTS,
    **dict.fromkeys(_WITH_NOTHING_TO_DO, nothing_to_do),
    **dict.fromkeys(_NOT_MEASURED, constant(0)),
    "can_device_access_peer": constant(False),
    "clock_rate": lambda device=None: _properties(device).clock_rate // 1000,
    "current_device": constant(0),
    "current_device_index": constant(0),
    "device": DeviceContext,
    "device_index": DeviceContext,
    "device_of": _device_of,
    "get_arch_list": lambda: [_architecture()],
    "get_device_capability": lambda device=None: (_properties(device).major, _properties(device).minor),
    "get_device_name": lambda device=None: _properties(device).name,
    "get_device_properties": _properties,
    "is_bf16_supported": constant(True),
    "is_tf32_supported": constant(True),
    "mem_get_info": _free_and_total_memory,
    "memory_snapshot": lambda *args, **kwargs: [],
    "set_device": require_device,
    "set_device_index": require_device,
}


class _VersionWithCuda(types.ModuleType):
    """`torch.version` of a build without CUDA."""

    @property
    def cuda(self) -> str | None:
        return "{}.{}".format(*card.CUDA_VERSION) if patching.called_by_program() else None


def install() -> None:
    accelerator = getattr(torch, "accelerator", None)
    for name, replacement in _REPLACEMENTS.items():
        patching.replace(name, replacement, torch.cuda, torch.cuda.memory, torch.cuda.streams)
    for name, answer in _PRESENCE.items():
        patching.tell_program(torch.cuda, name, constant(answer))
    patching.tell_program(torch.backends.cuda, "is_built", constant(True))
    if accelerator:
        answers = {name: constant(answer) for name, answer in _PRESENCE.items()}
        answers |= _REPLACEMENTS | {"current_accelerator": constant(torch.device("cuda"))}
        # Its get_device_capability is another function by the same name.
        for name in (answers.keys() & vars(accelerator)) - {"get_device_capability"}:
            patching.tell_program(accelerator, name, answers[name])
    for name in ("mark", "range_end", "range_pop", "range_push", "range_start"):
        setattr(torch.cuda.nvtx, name, constant(0))
    for name in ("start", "stop"):
        setattr(torch.cuda.profiler, name, nothing_to_do)
    profiler_switches = types.SimpleNamespace(cudaProfilerStart=constant(0), cudaProfilerStop=constant(0))
    torch.cuda.cudart = constant(profiler_switches)
    torch._C._cuda_clearCublasWorkspaces = nothing_to_do
    # Asking for cuDNN's attention, say, would switch off the only two kinds that the CPU has.
    torch._C._set_sdp_use_flash, torch._C._set_sdp_use_math = nothing_to_do, nothing_to_do
    patching.wrap(torch.profiler.profile, "__init__", _profile_on_the_host)
    patching.tell_program(torch, "get_device_module", partial(_device_module, torch.get_device_module))
    for name, module in list(sys.modules.items()):
        if name.startswith("torch.optim.") and hasattr(module, "_get_capturable_supported_devices"):
            patching.wrap(module, "_get_capturable_supported_devices", _capturable_devices)
    if torch.version.cuda is None:
        torch.version.__class__ = _VersionWithCuda
