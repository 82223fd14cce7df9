"""Memory that was freed goes back to the system."""

import ctypes
import sys
from contextlib import suppress

MANY_ROWS = 100_000  # with fewer, there is too little to be worth fetching again


def trim_heap() -> None:
    """glibc keeps freed arrays of up to 32 MB, such as the columns of a large table."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)
