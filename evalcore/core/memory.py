"""Memory that was freed goes back to the system."""

import ctypes
import sys
from contextlib import suppress

MANY_ROWS = 100_000  # with fewer, there is too little to be worth fetching again
_M_ARENA_MAX = -8


def trim_heap() -> None:
    """glibc keeps freed arrays of up to 32 MB, such as the columns of a large table."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)


def use_one_heap() -> None:
    """glibc gives each new thread a heap of its own, whose free end `trim_heap` cannot reach."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
