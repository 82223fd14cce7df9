"""Held-out predictions, with one line for each tested row."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions, Threshold


def out_of_fold(each: Predictions, index: pd.Index, threshold: Threshold | None) -> pd.DataFrame:
    """`each.rows` are places in the `index`."""
    rows, first, row_of = np.unique(each.rows, return_index=True, return_inverse=True)
    mean = each.take(first)
    if len(rows) < len(each):
        mean = replace(mean, outputs={n: _merged(own, row_of) for n, own in each.outputs.items()})
    if (columns := each.target.kind.examining.out_of_fold(mean, each, threshold)) is None:
        raise InputError(
            say(
                "In this kind of problem, a row has no single held-out prediction. Call "
                "predictions(), which has a line for each."
            )
        )
    table = pd.DataFrame(columns).set_axis(index[rows])
    return table.loc[:, table.notna().any() | (table.columns == "prediction")]


def _merged(values: Array, row_of: Array) -> Array:
    """The mean of floats, and the commonest of anything else."""

    def mean(numbers: Array) -> Array:
        means = pd.DataFrame(numbers.reshape(len(numbers), -1)).groupby(row_of).mean(skipna=False)
        return means.to_numpy().reshape(-1, *numbers.shape[1:])

    if values.dtype.kind == "f":
        return mean(values)
    distinct = np.unique(values)
    return distinct[np.argmax([mean(values == own) for own in distinct], axis=0)]
