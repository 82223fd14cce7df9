"""How often is one of two models of pure noise said to beat the baseline?"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.scenarios import noise
from benchmarks.trial import Trial

ROWS = 150
FAMILIES = {
    "binary": {
        "ranks": ("roc_auc", "average_precision"),
        "labels": ("accuracy", "f1", "mcc"),
        "probabilities": ("log_loss",),
    },
    "skewed": {"squared errors": ("rmse",), "absolute errors": ("mae", "mape")},
}


def false_wins(method: str, groups: int, kind: str, tables: int) -> pd.DataFrame:
    rng, rows = np.random.default_rng(groups), []
    for seed in range(tables):
        trial = Trial(noise(kind, groups, rng, ROWS), method, "linear+tree", seed)
        rows += [
            {"family": family, "metric": name, "won": trial.rank_models([name]).choice is not None}
            for family, names in FAMILIES[kind].items()
            for name in names
        ]
    return pd.DataFrame(rows).assign(method=f"{method}, {groups} groups" if groups else method)


def noise_study(pool: Parallel, methods: Sequence[str], tables: int) -> pd.DataFrame:
    designs = [*((method, 0) for method in methods), ("auto", 4), ("auto", 15)]
    cells = product(designs, FAMILIES)
    runs = pd.concat(pool(delayed(false_wins)(*design, kind, tables) for design, kind in cells))
    print((100 * runs.pivot_table("won", "method", "family", sort=False)).round(1).to_string())
    return (100 * runs.groupby(["method", "metric"], sort=False).won.mean()).reset_index()
