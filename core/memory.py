"""How much memory there is, and refusing work that would not fit."""

import contextlib
import os
from pathlib import Path

import psutil

from .errors import InputError

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_PROGRAM = 350e6  # what the dashboard and its libraries take before any work


def host_bytes() -> int:
    """`NEARSIGHT_MEMORY` in megabytes, or else what the machine and its container allow."""
    if setting := os.environ.get("NEARSIGHT_MEMORY"):
        if not setting.isdecimal() or int(setting) < 400:
            raise InputError(f"NEARSIGHT_MEMORY must be 400 or more megabytes, not {setting!r}.")
        return int(setting) * 10**6
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # no container, or "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)


def spare_bytes() -> int:
    return int(max(host_bytes() - _PROGRAM, 50e6))


def require_room(work: str, count: int, bytes_each: float, things: str = "images") -> None:
    """Refuse work that would take over half of the spare memory, and say how much would fit."""
    room = spare_bytes() / 2
    if count * bytes_each > room:
        raise InputError(
            f"{work} would take {count * bytes_each / 1e6:,.0f} MB, and this machine has room for "
            f"{room / 1e6:,.0f} MB. Up to {int(room / bytes_each):,} {things} would fit."
        )
