"""Small generated tables whose target is `y`."""

from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[1]


def classes(rows=200, shares=(0.6, 0.4), gap=1.5, seed=0, labels=None, columns=4):
    rng = np.random.default_rng(seed)
    y = rng.permutation(
        np.repeat(range(len(shares)), np.round(np.array(shares) * rows).astype(int))
    )
    x = rng.normal(size=(len(y), columns)) + np.eye(columns)[y % columns] * gap / np.sqrt(2)
    labels = labels or (["no", "yes"] if len(shares) == 2 else list("abcdefgh"))
    return pd.DataFrame(x).add_prefix("x").assign(y=np.array(labels)[y])


def numbers(rows=200, noise=1.0, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3))
    return (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(y=10 + x @ [2, -1, 0] + noise * rng.normal(size=rows))
    )


def findings(evaluation):
    return {finding.code: finding for finding in evaluation.result.findings}
