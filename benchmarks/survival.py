"""How often do the intervals of concordance cover, and how fast is it beside scikit-survival's?

Usage: python -m benchmarks.survival one_set | folds | speed [--tables 2000]

`speed` needs scikit-survival, which is no dependency.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import Predictions
from evalcore.core.splits import Split
from evalcore.core.target import Target
from evalcore.metrics.scoring import measure
from evalcore.problems.survival.metrics.declared import CONCORDANCE
from evalcore.problems.survival.models.asking import EventCoding
from evalcore.problems.survival.models.estimators import CoxRegression
from evalcore.problems.survival.outcomes import FollowUp, risk_outputs
from evalcore.statistics.comparisons import compare
from evalcore.statistics.estimates import estimate
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions
from evalcore.statistics.intervals import to_score

TARGET = Target("time", "survival", own=FollowUp("event", None, (1.0,), np.inf))
EFFECTS = np.array([0.6, 0.6, 0.3, 0, 0])
CENSORING = {"30%": 0.37, "80%": 5.1}  # the rate of leaving that gives it


def draw(rows: int, censored: str, seed: int) -> Dataset:
    random = np.random.default_rng([rows, int(censored[:2]), seed])
    x = random.normal(size=(rows, len(EFFECTS)))
    due = random.exponential(np.exp(-x @ EFFECTS))
    left = random.exponential(1 / CENSORING[censored], rows)
    y = np.column_stack([np.minimum(due, left), due <= left])
    return Dataset(TARGET, y, pd.DataFrame(x), {}, np.arange(rows), "")


def risks(table: Dataset, effects: Array, rows: Array | None = None, fit: int = 0) -> Predictions:
    truths = table.truths(rows)
    risk = table.features.to_numpy()[truths.rows] @ effects
    return replace(truths, outputs=risk_outputs(risk, fit=np.full(len(risk), fit)))


def concordance(predictions: Predictions) -> float:
    return float(measure([CONCORDANCE], predictions)[0, 0])


def covers(held_out: HeldOutSet, model: str, truth: float) -> bool:
    score = to_score(held_out, model, estimate(held_out, model, [CONCORDANCE])["concordance"])
    return bool(score.low <= truth <= score.high)


def one_set(tables: int) -> None:
    """Also how often one of two equally good models is called the better."""
    equals = {"a": EFFECTS * [1, 0, 1, 0, 0], "b": EFFECTS * [0, 1, 1, 0, 0]}
    for censored in CENSORING:
        truth = concordance(risks(everyone := draw(1_000_000, censored, 0), EFFECTS))
        for rows in (200, 1_000):
            covered, differ = [], []
            for table in (draw(rows, censored, seed) for seed in range(tables)):
                named = {"true": EFFECTS, **equals}
                models = {
                    name: SplitPredictions([risks(table, own)]) for name, own in named.items()
                }
                held_out = HeldOutSet(table, "rows", [Split(table.rows, table.rows[:0])], models, 0)
                covered.append(covers(held_out, "true", truth))
                found = {n: estimate(held_out, n, [CONCORDANCE])["concordance"] for n in equals}
                differ.append(compare(held_out, found, "a", "b").p_value < 0.05)
            share = 1 - everyone.y[:, 1].mean()
            print(f"{share:.0%} censored, {rows} rows: {np.mean(covered):.1%} covered")
            print(f"  equal models differ in {np.mean(differ):.1%}")


def folds(tables: int) -> None:
    """The truth is the score, on new rows, of Cox regression fitted on the whole table."""

    def fitted(table: Dataset, rows: Array) -> Array:
        y = EventCoding(written=False).for_fit(TARGET, table.y[rows], rows)
        return CoxRegression().fit(table.features.to_numpy()[rows], y).regressor_.coef_

    for censored, rows in product(CENSORING, [500]):
        new, covered = draw(50_000, censored, 0), []
        for seed in range(tables):
            table = draw(rows, censored, seed)
            cv = RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=seed)
            pairs = enumerate(cv.split(table.y, table.y[:, 1]))
            splits = [Split(test, train, at // 10) for at, (train, test) in pairs]
            parts = [
                risks(table, fitted(table, s.train), s.test, at) for at, s in enumerate(splits)
            ]
            held_out = HeldOutSet(table, "folds", splits, {"cox": SplitPredictions(parts)}, seed)
            covered.append(
                covers(held_out, "cox", concordance(risks(new, fitted(table, table.rows))))
            )
        print(f"{censored} censored, {rows} rows: {np.mean(covered):.1%} covered")


def speed(tables: int) -> None:
    from sksurv.metrics import concordance_index_censored

    def timed(work: Callable[..., float], *arguments: object) -> tuple[float, float]:
        started = time.process_time()
        return work(*arguments), time.process_time() - started

    def with_its_error(predictions: Predictions) -> float:
        CONCORDANCE.own_se(predictions)
        return concordance(predictions)

    for rows in (10_000, 100_000, 1_000_000):
        own = risks(draw(rows, "30%", 0), EFFECTS)
        value, seconds = timed(with_its_error, own)
        print(f"{rows:,} rows: {value:.8f} in {seconds:.3f} s, with its standard error")
        if rows == 100_000:
            columns = own.truth[:, 1] > 0, own.truth[:, 0], own.scores
            theirs, slower = timed(concordance_index_censored, *columns)
            print(f"  scikit-survival: {theirs[0]:.8f}, {slower / seconds:.0f} times as long")


if __name__ == "__main__":
    studies = {study.__name__: study for study in (one_set, folds, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--tables", type=int, default=2_000)
    arguments = parser.parse_args()
    studies[arguments.study](arguments.tables)
