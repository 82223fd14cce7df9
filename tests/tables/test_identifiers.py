"""Identifiers with gaps, against measurements whose values also never repeat."""

import numpy as np
import pandas as pd
import pytest


def counted(dice, rows, widest_gap):
    return 100_000 + dice.integers(1, widest_gap, rows).cumsum()


IDENTIFIERS = {
    "in order": lambda dice: counted(dice, 400, 40),
    "shuffled": lambda dice: dice.permutation(counted(dice, 800, 40)),
    "wide gaps": lambda dice: counted(dice, 200, 3000),
    "in blocks": lambda dice: counted(dice, 400, 30) + 500_000 * (np.arange(400) >= 170),
    "a sample from one up": lambda dice: dice.choice(20_000, 1000, replace=False),
}
MEASUREMENTS = {
    "sorted, bell-shaped": lambda dice: np.unique(dice.normal(5e5, 5e4, 400).astype(int)),
    "sorted, with a long tail": lambda dice: np.unique(dice.lognormal(12, 1, 400).astype(int)),
    "evenly spread": lambda dice: dice.integers(100_000, 900_000, 400),
    "evenly spread, with repeats": lambda dice: dice.integers(100_000, 108_000, 800),
    "round": lambda dice: dice.integers(1000, 9000, 100) * 100,
    "a grid": lambda dice: 100_000 + 50 * np.arange(400),
    "growth": lambda dice: (1e5 * np.exp(dice.uniform(0, 0.01, 400).cumsum())).astype(int),
    "seconds since 1970": lambda dice: 1_700_000_000 + counted(dice, 400, 40),
}


@pytest.mark.parametrize("shape", [*IDENTIFIERS, *MEASUREMENTS])
def test_the_shape_tells_them_apart(load, shape):
    for seed in range(5):
        values = (IDENTIFIERS | MEASUREMENTS)[shape](np.random.default_rng(seed))
        dataset = load({"a": values, "b": values % 3 / 2, "y": np.arange(len(values)) % 2})
        assert ("a" in dataset.notes.dropped) == (shape in IDENTIFIERS), seed


def test_tickets_in_a_table_sorted_by_class_predict_nothing(run):
    dice = np.random.default_rng(0)
    frame = pd.DataFrame({"ticket": counted(dice, 400, 40), "x": dice.normal(size=400)})
    result = run(frame.assign(y=np.arange(400) >= 190), folds=3, repeats=1).result
    assert result.data.dropped == {"ticket": "identifier"}
    assert result.models["linear"].metrics["roc_auc"].value < 0.6
