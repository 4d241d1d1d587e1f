"""Keeps a process that runs for weeks from growing. Only glibc's allocator needs telling."""

import ctypes
import sys

_ARENAS_AT_MOST = -8  # M_ARENA_MAX


def share_between_threads() -> None:
    """Otherwise each thread has a heap of its own, which stays as large as it has ever been."""
    _ask_glibc("mallopt", _ARENAS_AT_MOST, 1)


def give_back() -> None:
    """Returns to the system what has been freed."""
    _ask_glibc("malloc_trim", 0)


def _ask_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
