"""Refuse work that cannot fit in memory, before anything is allocated."""

import os
from functools import cache
from pathlib import Path

from graphfield.errors import InputError

_ASSUMED = 16 * 2**30
"""The budget where the platform does not report its memory."""


@cache
def memory_limit() -> int:
    """The bytes that one job may plan to use: 80% of the machine's, or of the container's."""
    total = _ASSUMED
    if hasattr(os, "sysconf"):
        total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdigit():
        total = min(total, int(limit))
    return int(0.8 * total)


def check_memory(needed: float, what: str, remedy: str) -> None:
    """Raise `InputError` if `what` needs more bytes than there are."""
    if needed > memory_limit():
        raise InputError(
            f"{what} needs about {needed / 1e9:,.0f} GB of memory, and "
            f"{memory_limit() / 1e9:,.0f} GB are available. {remedy}"
        )
