"""Refuses, before it starts, work that this machine's memory cannot hold."""

import ctypes
import platform
from pathlib import Path

import psutil

from multiorder.errors import InputError

CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def capacity() -> int:
    """The bytes that this process may use: the machine's, or less under a container's limit or ``ulimit``."""
    limits = [psutil.virtual_memory().total]
    limits += [
        int(text) for path in map(Path, CONTAINER_LIMITS) if path.exists() if (text := path.read_text())[0].isdigit()
    ]
    if hasattr(psutil, "RLIMIT_AS"):
        limits += [psutil.Process().rlimit(kind)[0] for kind in (psutil.RLIMIT_AS, psutil.RLIMIT_DATA)]
    return int(min(limit for limit in limits if limit > 0))


def require_memory(size: float, work: str, remedy: str) -> None:
    """Refuse ``work`` that needs ``size`` bytes, if there are not that many."""
    if size > capacity():
        raise InputError(
            f"{work} needs about {size / 1e9:.1f} GB of memory, and there are {capacity() / 1e9:.1f}; {remedy}"
        )


def release_freed() -> None:
    """Give the gaps in the heap back to the system. glibc would keep them, and along a video they add up."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
