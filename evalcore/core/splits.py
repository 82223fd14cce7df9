"""The rows that train, and the rows that test."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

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
    context: Mapping[str, Array] = field(default_factory=dict)  # of test rows, in this split alone

    @property
    def train(self) -> Array:
        if isinstance(self.training, int):
            return np.delete(np.arange(self.training), self.test)
        return self.training

    @property
    def fingerprint(self) -> str:
        tuning = self.tuning and self.tuning.fingerprint
        return digest(self.test, self.training, tuning, *self.context.values())
