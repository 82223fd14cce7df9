"""Is a blend flattered by its weights, and does it beat the baseline on noise?

Usage: python -m benchmarks.blend [--tables 100]

Each model's cross-validated score is set against its score on 2,000 fresh rows.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.inline import Inline
from evalcore.analysis.experiment import from_fits
from evalcore.api import spec_and_frames
from evalcore.pipeline import steps
from evalcore.results.summary import rank_experiment
from evalcore.statistics.leaderboard import rank_models

ROWS, FRESH = 150, 2_000
MODELS = {
    "linear": {},
    "knn": {"params": {"n_neighbors": 15}},
    "tree": {"params": {"min_samples_leaf": 15}},
    "blend": {},
}


def table(random: np.random.Generator, rows: int, signal: float) -> pd.DataFrame:
    x = random.normal(size=(rows, 5))
    odds = signal * (x[:, 0] + np.sign(x[:, 1]) + x[:, 2] * x[:, 3])
    return pd.DataFrame(x).add_prefix("x").assign(y=1 * (odds > random.logistic(size=rows)))


def contest(signal: float, seed: int) -> list[dict]:
    random = np.random.default_rng(seed)
    own, fresh = table(random, ROWS, signal), table(random, FRESH, signal)
    keys = {"target": "y", "test_data": fresh, "models": MODELS, "curves": False}
    spec, frames = spec_and_frames(own, keys | {"method": "kfold", "folds": 10, "seed": seed})
    plan = steps.split(spec, steps.load(spec, frames))
    fits = [fit for bundle in plan.bundles for fit in steps.train(plan, bundle, Inline(), None)]
    experiment = from_fits(plan, fits)
    tested, auc = rank_experiment(experiment, ranking_only=True), [plan.measures.named("roc_auc")]
    shown = rank_models(experiment.choosing, None, auc, auc, tested.complexity).against_baseline
    return [
        {
            "signal": signal,
            "model": name,
            "beats the baseline": name in shown.shown,
            "alone in that": shown.shown == [name],
            "fresh AUC": tested.reported.values[name],
            "flattered by": tested.choosing.values[name] - tested.reported.values[name],
        }
        for name in MODELS
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="with a signal, and without")
    cases = product((0.0, 1.0), range(parser.parse_args().tables))
    found = pd.DataFrame([row for case in cases for row in contest(*case)])
    by_model = found.groupby(["signal", "model"])
    print(by_model.mean().assign(se=by_model["flattered by"].sem()).round(4).to_string())


if __name__ == "__main__":
    main()
