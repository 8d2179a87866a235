"""The GPU that tilery stands in for: a typical one of the chosen architecture."""

from __future__ import annotations

from dataclasses import dataclass

from tilery import settings

CUDA_VERSION = (13, 2)
_KIB = 1 << 10
_GIB = 1 << 30

# Multiprocessors, threads on each, shared memory on each in KiB, L2 cache in MiB and memory in GiB, of the
# A100, A10, L40S, H100, B200 and RTX 5090. Programs size their grids and choose their tiles from these.
_TYPICAL = {
    (8, 0): (108, 2048, 164, 40, 80),
    (8, 6): (72, 1536, 100, 6, 24),
    (8, 9): (142, 1536, 100, 96, 48),
    (9, 0): (132, 2048, 228, 50, 80),
    (10, 0): (148, 2048, 228, 126, 180),
    (12, 0): (170, 1536, 100, 96, 32),
}


@dataclass(frozen=True)
class Properties:
    """The fields have torch's names."""

    name: str
    major: int
    minor: int
    multi_processor_count: int
    max_threads_per_multi_processor: int
    shared_memory_per_multiprocessor: int
    shared_memory_per_block_optin: int
    L2_cache_size: int
    total_memory: int
    shared_memory_per_block: int = 48 * _KIB
    max_threads_per_block: int = 1024
    regs_per_multiprocessor: int = 65536
    warp_size: int = 32
    clock_rate: int = 1_500_000
    memory_clock_rate: int = 2_000_000
    memory_bus_width: int = 4096
    is_integrated: int = 0
    is_multi_gpu_board: int = 0
    pci_bus_id: int = 0
    pci_device_id: int = 0
    pci_domain_id: int = 0
    uuid: str = "00000000-0000-0000-0000-000000000000"

    @property
    def gcnArchName(self) -> str:
        return self.name


def properties() -> Properties:
    major, minor = settings.compute_capability()
    nearest = max((known for known in _TYPICAL if known <= (major, minor)), default=min(_TYPICAL))
    processors, threads, shared, cache, memory = _TYPICAL[nearest]
    return Properties(
        name=f"tilery stand-in for {settings.architecture()}",
        major=major,
        minor=minor,
        multi_processor_count=processors,
        max_threads_per_multi_processor=threads,
        shared_memory_per_multiprocessor=shared * _KIB,
        shared_memory_per_block_optin=(shared - 1) * _KIB,
        L2_cache_size=cache * _KIB * _KIB,
        total_memory=memory * _GIB,
    )


def require_ordinal(index: int | None) -> None:
    """Refuse every device but the one there is. None and -1 mean the current device."""
    if index is not None and index > 0:
        raise RuntimeError(f"CUDA error: invalid device ordinal {index}: tilery stands in for one device")
