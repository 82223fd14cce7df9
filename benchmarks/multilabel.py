"""How often do the intervals of several labels cover the truth?

Usage: python -m benchmarks.multilabel [--tables 150]

The truth is the score, on 30,000 new rows, of the model that is fitted on the whole table.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalcore
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.metrics.scoring import measure

METRICS = ("roc_auc", "f1", "f1_micro", "hamming_loss", "subset_accuracy", "lrap")
SLOPES = np.random.default_rng(0).normal(0, 0.7, (5, 4))


def table(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Four labels, which share some of their noise."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 5))
    odds = x @ SLOPES + [0, -1, -2, -3] + random.normal(size=(rows, 1))
    return x, (random.random(odds.shape) < expit(odds)).astype(np.int8)


def covered(seed: int, new_x: np.ndarray, new_y: np.ndarray) -> dict[str, bool]:
    x, y = table(300, seed)
    keys = {"models": "linear", "folds": 5, "repeats": 1, "curves": False, "jobs": 1}
    scores = evalcore.evaluate(x, y, **keys).result.models["linear"].metrics
    model = make_pipeline(StandardScaler(), MultiOutputClassifier(LogisticRegression())).fit(x, y)
    outputs = outputs_of(None, np.array(model.predict_proba(new_x))[:, :, 1].T, probabilistic=True)
    target = Target("y", "multilabel", tuple("abcd"))
    new = Predictions(target, np.arange(len(new_y)), new_y, outputs).at_threshold(0.5)
    truths = measure([target.kind.scoring.metrics[name] for name in METRICS], new)[:, 0]
    return {n: scores[n].low <= t <= scores[n].high for n, t in zip(METRICS, truths, strict=True)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=150)
    population = table(30_000, 0)
    seeds = range(1, parser.parse_args().tables + 1)
    print(pd.DataFrame([covered(seed, *population) for seed in seeds]).mean().round(3).to_string())
