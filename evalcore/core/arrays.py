"""The type of an array, and fingerprints."""

import hashlib
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def digest(*parts: object) -> str:
    """A fingerprint of numeric arrays, bytes, and values whose repr is stable."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode())
            hasher.update(np.ascontiguousarray(part).data)
        else:
            hasher.update(part if isinstance(part, bytes) else repr(part).encode())
        hasher.update(b"\0")
    return hasher.hexdigest()[:32]


def evenly(total: int, most: int) -> Array:
    """At most `most` positions, spread over `total`."""
    return np.linspace(0, total - 1, min(total, most)).round().astype(int)


def is_copy(values: Array, original: Array) -> Array:
    """Cell by cell, allowing for the digits that an export may have rounded away."""
    if original.dtype.kind != "f":
        return np.asarray(values == original)
    found = np.zeros(original.shape, bool)
    for form in chain([original], map(original.round, range(9))):
        found |= np.abs(values - form) <= 2e-7 * np.abs(form)  # as far as float32 can be out
    return found
