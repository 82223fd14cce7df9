"""The rows that train, and the rows that test."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from evalcore.core.arrays import Array, digest


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in a Dataset. Training rows may repeat, as they do in a bootstrap."""

    test: Array
    # An int stands for every row below it that is not tested, which keeps leave-one-out small.
    training: Array | int
    repeat: int = 0
    tuning: Split | None = None  # where to tune, in place of inner folds

    @property
    def train(self) -> Array:
        if isinstance(self.training, int):
            return np.delete(np.arange(self.training), self.test)
        return self.training

    @property
    def fingerprint(self) -> str:
        return digest(self.test, self.training, self.tuning and self.tuning.fingerprint)
