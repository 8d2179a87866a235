"""`cupy.cuda.runtime`: the questions that programs ask about the device."""

from __future__ import annotations

from typing import Any

from tilery import card
from tilery.errors import Unsupported
from tilery.standin import streams
from tilery.standin.answers import constant

is_hip = False
getDevice = constant(0)
getDeviceCount = constant(1)
driverGetVersion = runtimeGetVersion = constant(1000 * card.CUDA_VERSION[0] + 10 * card.CUDA_VERSION[1])
deviceSynchronize, streamSynchronize = streams.synchronize_device, streams.synchronize

# For each of our properties, its name in cudaDeviceProp and as a device attribute.
_NAMES = {
    "major": ("major", "ComputeCapabilityMajor"),
    "minor": ("minor", "ComputeCapabilityMinor"),
    "multi_processor_count": ("multiProcessorCount", "MultiProcessorCount"),
    "max_threads_per_block": ("maxThreadsPerBlock", "MaxThreadsPerBlock"),
    "max_threads_per_multi_processor": ("maxThreadsPerMultiProcessor", "MaxThreadsPerMultiProcessor"),
    "shared_memory_per_block": ("sharedMemPerBlock", "MaxSharedMemoryPerBlock"),
    "shared_memory_per_block_optin": ("sharedMemPerBlockOptin", "MaxSharedMemoryPerBlockOptin"),
    "shared_memory_per_multiprocessor": ("sharedMemPerMultiprocessor", "MaxSharedMemoryPerMultiprocessor"),
    "regs_per_multiprocessor": ("regsPerMultiprocessor", "MaxRegistersPerMultiprocessor"),
    "L2_cache_size": ("l2CacheSize", "L2CacheSize"),
    "warp_size": ("warpSize", "WarpSize"),
    "clock_rate": ("clockRate", "ClockRate"),
    "memory_clock_rate": ("memoryClockRate", "MemoryClockRate"),
    "memory_bus_width": ("memoryBusWidth", "GlobalMemoryBusWidth"),
}
# The attributes' numbers in CUDA's `cudaDeviceAttr`.
_NUMBERS = {
    "MaxThreadsPerBlock": 1, "MaxSharedMemoryPerBlock": 8, "WarpSize": 10, "ClockRate": 13,
    "MultiProcessorCount": 16, "MemoryClockRate": 36, "GlobalMemoryBusWidth": 37, "L2CacheSize": 38,
    "MaxThreadsPerMultiProcessor": 39, "ComputeCapabilityMajor": 75, "ComputeCapabilityMinor": 76,
    "MaxSharedMemoryPerMultiprocessor": 81, "MaxRegistersPerMultiprocessor": 82,
    "MaxSharedMemoryPerBlockOptin": 97,
}  # fmt: skip
globals().update({f"cudaDevAttr{name}": number for name, number in _NUMBERS.items()})


class CUDARuntimeError(RuntimeError):
    pass


def getDeviceProperties(device: int) -> dict[str, Any]:
    card.require_ordinal(int(device))
    properties = card.properties()
    fields = {field: getattr(properties, ours) for ours, (field, _) in _NAMES.items()}
    return {"name": properties.name.encode(), "totalGlobalMem": properties.total_memory, **fields}


def attributes() -> dict[str, int]:
    return {attribute: getattr(card.properties(), ours) for ours, (_, attribute) in _NAMES.items()}


def deviceGetAttribute(attrib: int, device: int) -> int:
    card.require_ordinal(int(device))
    known = {_NUMBERS[name]: value for name, value in attributes().items()}
    if attrib not in known:
        raise Unsupported(f"tilery's stand-in device has no attribute number {attrib}")
    return known[attrib]


def setDevice(device: int) -> None:
    card.require_ordinal(device)


def memGetInfo() -> tuple[int, int]:
    total = card.properties().total_memory
    return total, total
